// The buttons that save a drawing as SVG or PNG.

import { element } from "app/dom.js";
import { saveFile } from "app/files.js";
import { icon } from "app/icons.js";

// Sharp on a slide or in print.
const PNG_SCALE = 2;

/** @param {SVGSVGElement} svg */
function asSvgFile(svg) {
  // Text that a learner typed may hold characters that XML forbids.
  const markup = new XMLSerializer().serializeToString(svg).replace(/\p{Cc}|\p{Cs}/gu, " ");
  return new Blob([markup], { type: "image/svg+xml" });
}

/**
 * @param {SVGSVGElement} svg
 * @returns {Promise<Blob>}
 */
async function asPngFile(svg) {
  const image = element("img", { src: URL.createObjectURL(asSvgFile(svg)) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const [width, height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob((png) => png && resolve(png)));
}

/**
 * @param {string} name The file's, less its ending.
 * @param {() => SVGSVGElement} picture See `standalone` in standalone.js.
 * @returns {HTMLButtonElement[]}
 */
export function saveButtons(name, picture) {
  return Object.entries({ svg: asSvgFile, png: asPngFile }).map(([ending, asFile]) => {
    const format = ending.toUpperCase(), label = `Save as ${format}`;
    const click = async () => saveFile(`${name}.${ending}`, await asFile(picture()));
    const attributes = { type: "button", class: "tool", title: label, "aria-label": label, click };
    const action = { "data-action": `save-${ending}` };
    return element("button", { ...attributes, ...action }, icon("save"), format);
  });
}

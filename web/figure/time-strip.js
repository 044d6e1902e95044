// A stretch of time drawn to scale, in labelled parts.

import { colour, tint } from "figure/colours.js";
import { firstThatFits, textWidth } from "figure/labels.js";
import { group, hatched, path, rect, text } from "figure/svg.js";

/** @typedef {{seconds: number, tone: Tone, name: string, time: string}} TimePart */

const LABEL = { size: 12, bold: true, anchor: /** @type {const} */ ("middle") };

/**
 * @param {TimePart[]} parts
 * @param {{x: number, y: number, height: number}} place
 * @param {number} perSecond Pixels.
 * @returns {Shape}
 */
export function timeStrip(parts, { x, y, height }, perSecond) {
  let elapsed = 0;
  return group(
    { x, y },
    parts.map(({ seconds, tone, name, time }, i) => {
      const box = { x: elapsed * perSecond, y: 0, width: seconds * perSecond, height };
      elapsed += seconds;
      const words = firstThatFits([`${name} ${time}`, time], box.width - 14, LABEL);
      const isLost = tone === "stall", centre = box.x + box.width / 2;
      const backing = textWidth(words, LABEL) + 8;
      return group(
        { key: i },
        isLost
          ? hatched({ ...box, x: box.x + 1, width: box.width - 2 }, {
            stroke: tint(colour.stall, 0.7),
          })
          : rect({ ...box, rx: 2, fill: colour[tone] }),
        isLost && !!words &&
          rect({
            x: centre - backing / 2,
            y: height / 2 - 9,
            width: backing,
            height: 18,
            rx: 3,
            fill: colour.stage,
          }),
        text(words, centre, height / 2, { ...LABEL, fill: isLost ? colour.stall : colour.stage }),
      );
    }),
  );
}

/**
 * "What real systems get", wherever a figure marks it.
 * @param {number} x
 * @param {number} y
 * @param {string} [key]
 * @returns {Shape}
 */
export const realMarker = (x, y, key) =>
  group(
    { key, x, y },
    path("M0 -6L6 0L0 6L-6 0Z", { fill: colour.stage, stroke: colour.ink, strokeWidth: 2 }),
  );

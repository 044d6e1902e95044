// On a kitchen page: makes its words tappable, gives labels both names, and adds the switch
// that shows the real terms alone. Text that arrives later, such as a caption, is treated alike.

import { element } from "app/dom.js";
import { cutAtWords, inRealTerms, namesOf, wording } from "app/kitchen-words.js";

const KEY = "inferlab-real-terms";
const LEFT_ALONE = "svg, code, pre, textarea, cite, .word, .kitchen-only, [data-keep-words]";
const LABEL = ".control-label, .switch, .readouts dt, .legend [data-tone], option";
const NOT_TAPPABLE = "a, button, summary, form, h1, h2, h3, h4, th, nav, .kicker, .term, .echo, " +
  ".readouts, .legend, .guess-slide, [data-no-terms]";

/** @type {WeakMap<Text, {kitchen: string, real: string}>} */
const wordings = new WeakMap();

/** @type {(kitchen: string, real: string) => Text} */
function textWithTwoWordings(kitchen, real) {
  const text = new Text(wording.isReal ? real : kitchen);
  wordings.set(text, { kitchen, real });
  return text;
}

/** @param {string} gloss */
const kitchenOnly = (gloss) => gloss && element("span", { class: "kitchen-only" }, gloss);

/** @param {Node} root */
function textsIn(root) {
  const texts = root instanceof Text ? [root] : [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  return texts;
}

/**
 * Only a word's first use in a paragraph is underlined, and only its first in a part of the page
 * is a stop for Tab.
 * @param {string} word
 * @param {HTMLElement} parent
 */
function tappable(word, parent) {
  /** @type {(within: string, state?: string) => boolean} */
  const isMarked = (within, state = "") =>
    Boolean(parent.closest(within)?.querySelector(`[data-word="${word}"]${state}`));
  if (isMarked("p, li, td, dd")) return {};
  const tabindex = isMarked(".page > *", '[tabindex="0"]') ? -1 : 0;
  return { "data-word": word, role: "button", tabindex };
}

/** @param {Text} text */
function mark(text) {
  const parent = text.parentElement;
  if (!parent || wordings.has(text) || parent.closest(LEFT_ALONE)) return;
  const pieces = cutAtWords(text.data);
  if (pieces.length === 1) return;
  if (parent.matches(LABEL)) {
    const { gloss, real } = namesOf(text.data);
    if (parent.matches("option")) text.replaceWith(textWithTwoWordings(text.data + gloss, real));
    else {
      const name = element("span", {}, textWithTwoWordings(text.data, real));
      text.replaceWith(element("span", {}, name, kitchenOnly(gloss)));
    }
  } else if (parent.closest(NOT_TAPPABLE)) {
    text.replaceWith(textWithTwoWordings(text.data, inRealTerms(text.data)));
  } else {
    for (const piece of pieces) {
      if (typeof piece === "string") text.before(piece);
      else {
        const attributes = { class: "word", ...tappable(piece.word, parent) };
        const word = element("span", attributes, textWithTwoWordings(piece.kitchen, piece.real));
        text.before(word, kitchenOnly(piece.gloss));
      }
    }
    text.remove();
  }
}

/** @param {HTMLElement} article */
function realTermsSwitch(article) {
  const box = element("input", { type: "checkbox", role: "switch", checked: wording.isReal });
  box.addEventListener("change", () => {
    wording.isReal = article.toggleAttribute("data-real-terms", box.checked);
    for (const text of textsIn(article)) {
      text.data = wordings.get(text)?.[wording.isReal ? "real" : "kitchen"] ?? text.data;
    }
    wording.dispatchEvent(new Event("change"));
    try {
      localStorage.setItem(KEY, String(wording.isReal));
    } catch { /* Where storage is blocked, the choice lasts for this visit. */ }
  });
  return element("label", { class: "switch real-terms" }, box, "Real terms only");
}

/**
 * Call it for every page, before anything is drawn.
 * @param {HTMLElement} article
 * @param {Lesson} lesson
 * @param {AbortSignal} signal
 */
export function followKitchenWords(article, lesson, signal) {
  wording.isInKitchen = lesson.id.startsWith("kitchen_");
  if (!wording.isInKitchen) return;
  try {
    wording.isReal = localStorage.getItem(KEY) === "true";
  } catch { /* as above */ }
  article.classList.add("kitchen");
  article.toggleAttribute("data-real-terms", wording.isReal);
  const heading = article.querySelector(".page-heading");
  heading?.classList.toggle("over-figure", heading.nextElementSibling?.tagName === "FIGURE");
  heading?.append(realTermsSwitch(article));
  textsIn(article).forEach(mark);
  const changes = new MutationObserver((records) => {
    for (const { target, addedNodes } of records) {
      if (!(target instanceof SVGElement)) [...addedNodes].flatMap(textsIn).forEach(mark);
    }
    changes.takeRecords(); // our own
  });
  changes.observe(article, { childList: true, subtree: true });
  signal.addEventListener("abort", () => changes.disconnect());
}

// Where on a page the reader is: so far into one of its parts. Unlike a count of pixels from the
// top, that stays true while the figures and answers above it are still taking their size.

import { findAll } from "app/dom.js";

/** @typedef {{part: number, offset: number}} Place */

const TARGET_GAP_PX = 12;
const TAB_STOPS = 'a[href], button, input:not([type="radio"]), input:checked, select, textarea, ' +
  'summary, [tabindex="0"]';

/** @param {Element} part From below the contents bar, on a page that has one. */
const topOf = (part) =>
  part.getBoundingClientRect().top -
  (parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || 0);

/** @param {HTMLElement} heading */
export const headingWords = (heading) => (heading.textContent ?? "").replace(/\s+/g, " ").trim();

/**
 * @param {HTMLElement} main
 * @param {string | null} name A figure's, or the words of a heading or a glossary term. A heading
 *   keeps its released words in `data-was`, for the links that hold them.
 * @returns {HTMLElement | undefined}
 */
export function findTarget(main, name) {
  /** @param {HTMLElement} each */
  const isNamed = (each) =>
    (each.dataset.figure ?? headingWords(each)) === name || each.dataset.was === name;
  return ["[data-figure]", "h2", "dt"].flatMap((kind) => findAll(main, kind)).find(isNamed);
}

/** @param {HTMLElement} target Takes the focus, and is outlined for a moment, or until it is used. */
export function pointOut(target) {
  target.closest("details")?.setAttribute("open", "");
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  scrollBy(0, topOf(target) - TARGET_GAP_PX);
  target.classList.add("pointed-out");
  // The fading paints all of a figure again in each frame, which would slow the reader's first drag.
  const end = () => target.classList.remove("pointed-out");
  for (const type of ["animationend", "input", "change"]) {
    target.addEventListener(type, end, { once: true, capture: true });
  }
}

/**
 * After Back or a reload no control has the focus, and Tab would go to the top of the page.
 * @param {HTMLElement} main
 * @param {KeyboardEvent} event
 */
function tabFromWhatIsInView(main, event) {
  const isAdrift = event.target === main || event.target === document.body;
  if (event.key !== "Tab" || event.shiftKey || !isAdrift || !scrollY) return;
  for (const stop of findAll(main, TAB_STOPS).filter((each) => topOf(each) > 0)) {
    stop.focus();
    if (stop === document.activeElement) return event.preventDefault();
  }
}

export class PlaceKeeper {
  /** @type {Place | undefined} */
  #held;
  #holding = new AbortController();

  /**
   * @param {HTMLElement} main With its page in it.
   * @param {AbortSignal} signal
   */
  constructor(main, signal) {
    this.main = main;
    // Not what the reader can open and close, so that a part has the same number on every visit.
    this.parts = findAll(main, "article.page > :not([data-opened])");
    signal.addEventListener("abort", () => this.#holding.abort());
    addEventListener("keydown", (event) => tabFromWhatIsInView(main, event), { signal });
  }

  /** @returns {Place | undefined} Nothing at the top of the page. */
  get place() {
    if (this.#held || !scrollY) return this.#held;
    const isPassed = (/** @type {Element} */ each) =>
      each.clientHeight && topOf(each) <= TARGET_GAP_PX + 1;
    const part = Math.max(0, this.parts.findLastIndex(isPassed));
    return { part, offset: -topOf(this.parts[part]) };
  }

  /** @param {Place | undefined} place Kept in view until the reader does something. */
  hold(place) {
    this.#holding.abort();
    const part = place && this.parts[place.part];
    if (!part) return scrollTo(0, 0);
    this.#keepInView(part, place.offset);
    this.#held = place;
  }

  /** @param {HTMLElement} target What a link points at. */
  holdTarget(target) {
    this.#keepInView(target, -TARGET_GAP_PX);
  }

  /**
   * @param {HTMLElement} part
   * @param {number} offset
   */
  #keepInView(part, offset) {
    const { signal } = this.#holding = new AbortController(), { style } = document.documentElement;
    let scrolledTo = 0;
    const restore = () => {
      scrollBy(0, topOf(part) + offset);
      scrolledTo = scrollY;
    };
    const resizes = new ResizeObserver(restore), release = () => this.#holding.abort();
    resizes.observe(this.main);
    // The browser's own corrections would pass for the reader's scrolling.
    style.overflowAnchor = "none";
    restore();
    addEventListener("scroll", () => scrollY === scrolledTo || release(), {
      signal,
      capture: true,
    });
    for (const type of ["pointerdown", "keydown", "click"]) {
      addEventListener(type, release, { signal, capture: true });
    }
    signal.addEventListener("abort", () => {
      resizes.disconnect();
      style.overflowAnchor = "";
      this.#held = undefined;
    });
  }
}

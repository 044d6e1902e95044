// One figure as a slide: laid out on a board of a fixed area, which is scaled to the screen.

import { element, find } from "app/dom.js";

/**
 * @import { Player } from "figure/player.js"
 * @import { Viewport } from "figure/viewport.js"
 * @typedef {object} SlideParts
 * @property {HTMLElement} host
 * @property {Player} player
 * @property {Viewport} viewport
 * @property {() => Frame[]} frames
 */

// styles/presenter.css is written for a board of this area, whatever its shape.
const BOARD_AREA = 1280 * 720;
const SMALLEST_FIT = 0.6, FIT_STEP = 0.04;

/** @param {HTMLElement} box */
const overflows = (box) => box.scrollHeight > box.clientHeight + 1;

export class Slide {
  #changes = new MutationObserver(() => this.#shrinkWords());

  /** @param {SlideParts} parts */
  constructor(parts) {
    const { host, player, viewport } = this.parts = parts;
    host.classList.add("slide");
    // So that a click on its background leaves the keys with the figure.
    host.tabIndex = -1;
    player.repeats = false;
    viewport.element.focus({ preventScroll: true });
    this.fit();
    this.#changes.observe(find(host, ".caption"), { childList: true });
  }

  fit() {
    const { host, viewport, frames } = this.parts, isUpright = innerHeight >= innerWidth;
    const scale = isUpright ? 1 : Math.sqrt(innerWidth * innerHeight / BOARD_AREA);
    host.style.cssText = `--scale: ${scale}; --caption-fit: 1; --side-fit: 1`;
    // Sized for the longest caption, so that the type stays the same from step to step.
    const caption = find(host, ".caption"), shown = [...caption.childNodes];
    /** @param {"headline" | "caption"} part */
    const longest = (part) =>
      frames().map((frame) => frame[part]).sort((a, b) => b.length - a.length)[0];
    caption.replaceChildren(element("strong", {}, longest("headline")), longest("caption"));
    this.#shrinkWords();
    caption.replaceChildren(...shown);
    viewport.setSizing(isUpright ? "page" : "screen");
    if (!document.activeElement?.getClientRects().length) viewport.element.focus();
  }

  /** Never grows them again, or they would pulse as a loop plays. */
  #shrinkWords() {
    const { host } = this.parts;
    for (const [name, box] of [["--caption-fit", ".caption"], ["--side-fit", ".inputs"]]) {
      let fit = Number(host.style.getPropertyValue(name));
      while (fit > SMALLEST_FIT && overflows(find(host, box))) {
        host.style.setProperty(name, String(fit -= FIT_STEP));
      }
    }
  }

  close() {
    const { host, player, viewport } = this.parts;
    this.#changes.disconnect();
    host.classList.remove("slide");
    host.removeAttribute("style");
    player.repeats = true;
    viewport.setSizing("page");
  }
}

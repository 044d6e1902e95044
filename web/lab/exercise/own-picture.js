// The worked example's drawing again, this time of what the learner's code computed.

import { element } from "app/dom.js";
import { Narration } from "figure/narration.js";
import { Viewport } from "figure/viewport.js";

/** @typedef {(view: View<undefined, never>) => Picture} Drawing */

export class OwnPicture {
  element = element("div", { class: "own-picture", hidden: true });
  #narration = new Narration();
  #nothing = element(
    "p",
    {},
    "There is nothing to draw until it gives a result of the right shape.",
  );
  #drawn;
  #viewport;
  #draw;

  /**
   * @param {Drawing} draw
   * @param {HTMLElement} legend The worked example's.
   * @param {AbortSignal} signal
   */
  constructor(draw, legend, signal) {
    this.#draw = draw;
    this.#viewport = new Viewport(signal);
    const copy = /** @type {HTMLElement} */ (legend.cloneNode(true));
    copy.querySelector(".basis")?.remove();
    const stage = element("div", { class: "stage" }, this.#viewport.element, copy);
    this.#drawn = element("div", {}, stage, this.#narration.element);
    this.element.append(element("h3", {}, "Your code at work"), this.#nothing, this.#drawn);
  }

  clear() {
    this.element.hidden = true;
  }

  /** @param {Frame | null} frame */
  show(frame) {
    this.element.hidden = false;
    this.#drawn.hidden = !frame;
    this.#nothing.hidden = !!frame;
    if (!frame) return;
    const state = /** @type {never} */ (frame.state);
    this.#narration.show(frame, false);
    this.#viewport.show(
      (size) => this.#draw({ ...size, scene: undefined, state }),
      `${frame.headline} ${frame.caption}`,
    );
  }
}

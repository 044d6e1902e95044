// On a phone, a figure's caption may be two screens below its controls. After a change, this
// repeats the headline at the edge of the screen, and a tap goes on to the rest.

import { element } from "app/dom.js";
import { icon } from "app/icons.js";

const HEADLINE_PX = 48;
// A thumb on a slider moves the page a little without meaning to.
const SCROLL_SLACK_PX = 40;
// As in echo.css. Elsewhere nothing is measured, since that lays out the page an extra time.
const PHONE = matchMedia("(max-width: 720px)");

export class Echo {
  /** @type {Element | undefined} The control that was last used. */
  #control;
  #shownAt = 0;

  /**
   * @param {HTMLElement} inputs
   * @param {HTMLElement} caption
   * @param {AbortSignal} signal
   */
  constructor(inputs, caption, signal) {
    this.caption = caption;
    // A screen reader is already told the caption.
    this.element = element("div", {
      class: "echo",
      hidden: true,
      "aria-hidden": "true",
      click: () => (this.hide(), caption.scrollIntoView({ block: "center" })),
    });
    for (const type of ["input", "click"]) {
      inputs.addEventListener(type, ({ target }) => {
        if (target instanceof Element) this.#control = target;
      }, { capture: true });
    }
    addEventListener("scroll", () => {
      if (!this.element.hidden && Math.abs(scrollY - this.#shownAt) > SCROLL_SLACK_PX) this.hide();
    }, { signal });
  }

  /** @param {string} headline */
  show(headline) {
    if (!this.#control || !PHONE.matches) return this.hide();
    const { top } = this.#control.getBoundingClientRect();
    const isCaptionBelow = this.caption.getBoundingClientRect().top + HEADLINE_PX > innerHeight;
    if (!isCaptionBelow || top < 0 || top > innerHeight) return this.hide();
    this.element.dataset.edge = top > innerHeight * 0.7 ? "top" : "bottom";
    this.element.replaceChildren(headline, icon("next"));
    this.element.hidden = false;
    this.#shownAt = scrollY;
  }

  hide() {
    this.element.hidden = true;
  }
}

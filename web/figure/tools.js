// The right half of the control bar: show the math, reset, and copy a link.

import { shareLink } from "app/clipboard.js";
import { element } from "app/dom.js";
import { icon } from "app/icons.js";
import { MathPanel } from "figure/math-panel.js";
import { sourceLinks } from "lab/links.js";

/** @import { IconName } from "app/icons.js" */

/**
 * @param {IconName} action
 * @param {string} label
 * @param {() => void} click
 */
function toolButton(action, label, click) {
  const attributes = { type: "button", class: "tool", "data-action": action, click };
  return element("button", attributes, icon(action), label);
}

export class Tools {
  #math = new MathPanel();
  mathPanel = this.#math.element;
  linkPanel = element("label", { class: "link-panel", hidden: true });

  /** @param {{reset: () => void, link: () => string, python: () => void}} figure */
  constructor({ reset, link, python }) {
    this.element = element(
      "div",
      { class: "tools" },
      this.#math.button,
      toolButton("python", "Open in Python", python),
      toolButton("reset", "Reset", reset),
      toolButton("link", "Copy link", () => this.#share(link())),
    );
  }

  /** @param {Run} run */
  show(run) {
    this.linkPanel.hidden = true;
    this.#math.show(run.math, () => [
      element("p", { class: "kicker" }, "The same in Python"),
      element("pre", { tabindex: 0 }, element("code", {}, run.python)),
      sourceLinks(run.python),
    ]);
  }

  /** @param {string} link */
  #share(link) {
    this.linkPanel.hidden = false;
    shareLink(this.linkPanel, link, "restores these settings");
  }
}

// The right half of the control bar: show the math, reset, and copy a link.

import { shareLink } from "app/clipboard.js";
import { element } from "app/dom.js";
import { icon } from "app/icons.js";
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

/** @param {Working} working */
function workingRow({ title, formula, substituted, result }) {
  return element(
    "li",
    {},
    element("b", {}, title),
    element("span", {}, formula),
    element("span", {}, `= ${substituted} = `, element("strong", {}, result)),
  );
}

export class Tools {
  mathPanel = element("div", { class: "math", hidden: true });
  linkPanel = element("label", { class: "link-panel", hidden: true });
  #mathButton = toolButton("math", "Show the math", () => this.#toggleMath());
  /** @type {Run | undefined} */
  #run;

  /** @param {{reset: () => void, link: () => string, python: () => void}} figure */
  constructor({ reset, link, python }) {
    this.#mathButton.ariaExpanded = "false";
    this.element = element(
      "div",
      { class: "tools" },
      this.#mathButton,
      toolButton("python", "Open in Python", python),
      toolButton("reset", "Reset", reset),
      toolButton("link", "Copy link", () => this.#share(link())),
    );
  }

  /** @param {Run} run */
  show(run) {
    this.#run = run;
    this.linkPanel.hidden = true;
    if (this.mathPanel.hidden) return this.mathPanel.replaceChildren();
    this.mathPanel.replaceChildren(
      element("ol", {}, run.math.map(workingRow)),
      element("p", { class: "kicker" }, "The same in Python"),
      element("pre", { tabindex: 0 }, element("code", {}, run.python)),
      sourceLinks(run.python),
    );
  }

  #toggleMath() {
    this.mathPanel.hidden = !this.mathPanel.hidden;
    this.#mathButton.ariaExpanded = String(!this.mathPanel.hidden);
    if (this.#run) this.show(this.#run);
  }

  /** @param {string} link */
  #share(link) {
    this.linkPanel.hidden = false;
    shareLink(this.linkPanel, link, "restores these settings");
  }
}

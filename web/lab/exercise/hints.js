// Hints, shown one at a time.

import { element, findAll } from "app/dom.js";

/**
 * @param {HTMLElement} list
 * @returns {HTMLElement} The button that shows the next one.
 */
export function hintButton(list) {
  const hints = findAll(list, "li");
  let shown = 0;
  const button = element("button", { type: "button", class: "button", "data-do": "hint" });
  function update() {
    hints.forEach((hint, index) => hint.hidden = index >= shown);
    list.dataset.shown = String(shown);
    button.textContent = shown < hints.length
      ? `Hint ${shown + 1} of ${hints.length}`
      : "Hide the hints";
  }
  button.addEventListener("click", () => {
    shown = (shown + 1) % (hints.length + 1);
    update();
  });
  list.ariaLive = "polite";
  update();
  return button;
}

// The words around a drawing: its legend, the headline numbers and the caption.

import { element, find } from "app/dom.js";
import { withWholeQuantities } from "app/quantities.js";

/**
 * @param {FigureSpec} spec
 * @returns {HTMLElement}
 */
export function legend({ legend: meanings, basis }) {
  return element(
    "ul",
    { class: "legend" },
    Object.entries(meanings).map(([tone, meaning]) =>
      element("li", { "data-tone": tone }, meaning)
    ),
    basis && element("li", { class: "basis" }, basis),
  );
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Leaves words alone if they are the same: that is quicker, and one being pointed at stays in place.
 * @param {Element} holder
 * @param {unknown} words All that `make` depends on.
 * @param {() => (Node | string)[]} make
 */
function fill(holder, words, make) {
  const wanted = JSON.stringify(words);
  if (shown.get(holder) !== wanted) holder.replaceChildren(...make());
  shown.set(holder, wanted);
}

export class Narration {
  readouts = element("dl", { class: "readouts" });
  caption = element("p", { class: "caption" });
  links = element("p", { class: "caption-links" });
  element = element(
    "div",
    { class: "narration", "aria-atomic": "true" },
    this.caption,
    this.links,
    this.readouts,
  );

  /**
   * @param {Frame} frame
   * @param {boolean} isSpoken False while a loop plays, or a screen reader would never catch up.
   */
  show({ headline, caption, readouts, links }, isSpoken) {
    this.element.ariaLive = isSpoken ? "polite" : "off";
    fill(this.caption, [headline, caption], () => [
      element("strong", {}, withWholeQuantities(headline)),
      " ",
      ...withWholeQuantities(caption),
    ]);
    fill(
      this.links,
      links,
      () => links.map(({ label, route }) => element("a", { href: `#${route}` }, label)),
    );
    this.readouts.hidden = !readouts.length;
    const labels = readouts.map(({ label }) => label);
    fill(
      this.readouts,
      labels,
      () => labels.map((label) => element("div", {}, element("dt", {}, label), element("dd"))),
    );
    readouts.forEach(({ value, tone, note }, i) => {
      const row = this.readouts.children[i];
      // Nothing wasted is no cause for alarm.
      row.setAttribute("data-tone", tone === "stall" && /^0(?![.\d])/.test(value) ? "plain" : tone);
      fill(find(row, "dd"), [value, note], () => [
        element("b", {}, value),
        note ? element("small", {}, withWholeQuantities(note)) : "",
      ]);
    });
  }
}

// Shows shapes in an <svg>. Elements are kept from one picture to the next, and glide into place.

import { blend, INSTANT, prefersStillness } from "figure/tween.js";

/** @import { Motion } from "figure/tween.js" */

const SVG = "http://www.w3.org/2000/svg";
const FRAME_MS = 16;

/** @type {WeakMap<Element, Map<string, SVGElement>>} Each element's children, by key. */
const keyedChildren = new WeakMap();
/** @type {WeakMap<Element, Attributes>} What each element shows, unless it is on its way there. */
const settled = new WeakMap();
/** @type {Map<string, string>} */
const svgNames = new Map();

/**
 * @param {Attributes} attributes
 * @returns {Map<string, string>}
 */
function asSvgAttributes(attributes) {
  const values = new Map();
  for (const name in attributes) {
    const value = attributes[name];
    if (name === "key" || name === "from" || value === undefined || value === false) continue;
    if (!svgNames.has(name)) svgNames.set(name, name.replace(/[A-Z]/g, "-$&").toLowerCase());
    const rounded = typeof value === "number" ? Math.round(value * 1000) / 1000 : value;
    values.set(svgNames.get(name), String(rounded));
  }
  return values;
}

/**
 * @param {Attributes | undefined} old
 * @param {Attributes} wanted
 */
function isUnchanged(old, wanted) {
  if (!old) return false;
  for (const name in wanted) if (wanted[name] !== old[name]) return false;
  for (const name in old) if (!(name in wanted)) return false;
  return true;
}

/**
 * @param {Shapes} shapes
 * @param {Shape[]} into
 */
function flatten(shapes, into = []) {
  if (Array.isArray(shapes)) { for (const each of shapes) flatten(each, into); }
  else if (shapes) into.push(shapes);
  return into;
}

export class Stage {
  svg = document.createElementNS(SVG, "svg");
  /** @type {((share: number) => void)[]} */
  #moves = [];
  /** @type {Element[]} */
  #leaving = [];
  #animation = 0;

  /**
   * @param {Shapes} shapes
   * @param {{width: number, height: number}} size
   * @param {Motion} [motion]
   */
  show(shapes, { width, height }, motion = INSTANT) {
    this.halt();
    // Setting it, even to what it is, has every label laid out again.
    const viewBox = `0 0 ${width} ${height}`;
    if (this.svg.getAttribute("viewBox") !== viewBox) this.svg.setAttribute("viewBox", viewBox);
    const glides = motion.milliseconds > 0 && !prefersStillness();
    this.#patchChildren(this.svg, shapes, glides);
    if (this.#moves.length > (motion.mostMoves ?? Infinity)) {
      for (const move of this.#moves) move(1);
      this.halt();
    }
    if (!this.#moves.length) return;
    // Begun one frame ago, so that the very next paint already moves.
    const began = performance.now() - FRAME_MS;
    const tick = () => {
      const share = Math.min(1, (performance.now() - began) / motion.milliseconds);
      for (const move of this.#moves) move(share < 1 ? motion.ease(share) : 1);
      if (share < 1) this.#animation = requestAnimationFrame(tick);
      else this.halt();
    };
    this.#animation = requestAnimationFrame(tick);
  }

  /** Stops where it is. The next picture glides on from there. */
  halt() {
    cancelAnimationFrame(this.#animation);
    for (const element of this.#leaving) element.remove();
    [this.#moves, this.#leaving] = [[], []];
  }

  /**
   * @param {Element} parent
   * @param {Shapes} shapes
   * @param {boolean} glides
   */
  #patchChildren(parent, shapes, glides) {
    const old = keyedChildren.get(parent) ?? new Map(), kept = new Map(), counts = new Map();
    for (const shape of flatten(shapes)) {
      // Shapes without a key, or with the same one, are matched in their order.
      const name = `${shape.tag} ${shape.attributes.key ?? ""}`, count = counts.get(name) ?? 0;
      const key = `${name} ${count}`;
      counts.set(name, count + 1);
      const known = old.get(key), element = known ?? document.createElementNS(SVG, shape.tag);
      old.delete(key);
      kept.set(key, element);
      if (known) this.#patch(element, shape, glides, glides);
      else this.#enter(element, shape, glides);
    }
    const gone = new Set(old.values());
    for (const element of gone) this.#leave(element, glides);
    let cursor = parent.firstChild;
    for (const element of kept.values()) {
      while (gone.has(cursor)) cursor = cursor?.nextSibling ?? null;
      if (element === cursor) cursor = element.nextSibling;
      else parent.insertBefore(element, cursor);
    }
    keyedChildren.set(parent, kept);
  }

  /**
   * @param {SVGElement} element
   * @param {Shape} shape
   * @param {boolean} glides
   */
  #enter(element, shape, glides) {
    if (glides) {
      const start = asSvgAttributes({ ...shape.attributes, opacity: 0, ...shape.attributes.from });
      for (const [name, value] of start) element.setAttribute(name, value);
    }
    this.#patch(element, shape, glides, false);
  }

  /**
   * @param {SVGElement} element
   * @param {boolean} glides
   */
  #leave(element, glides) {
    if (!glides) return element.remove();
    const opacity = Number(element.getAttribute("opacity") ?? 1);
    this.#leaving.push(element);
    this.#moves.push((share) =>
      element.setAttribute("opacity", String(opacity * (1 - share) ** 2))
    );
  }

  /**
   * @param {SVGElement} element
   * @param {Shape} shape
   * @param {boolean} glides
   * @param {boolean} childrenGlide
   */
  #patch(element, shape, glides, childrenGlide) {
    if (!isUnchanged(settled.get(element), shape.attributes)) {
      const moves = this.#moves.length;
      this.#patchAttributes(element, asSvgAttributes(shape.attributes), glides);
      if (this.#moves.length === moves) settled.set(element, shape.attributes);
      else settled.delete(element);
    }
    if (shape.text === undefined) {
      if (shape.children) this.#patchChildren(element, shape.children, childrenGlide);
    } else if (element.textContent !== shape.text) element.textContent = shape.text;
  }

  /**
   * @param {SVGElement} element
   * @param {Map<string, string>} wanted
   * @param {boolean} glides
   */
  #patchAttributes(element, wanted, glides) {
    if (element.hasAttribute("opacity") && !wanted.has("opacity")) wanted.set("opacity", "1");
    for (const name of element.getAttributeNames()) {
      if (!wanted.has(name)) element.removeAttribute(name);
    }
    for (const [name, value] of wanted) {
      const current = element.getAttribute(name) ?? (name === "opacity" ? "1" : null);
      if (current === value) continue;
      const mayGlide = glides && (name === "opacity" || !wanted.has("data-still"));
      const between = mayGlide && current !== null && blend(name, current, value);
      if (between) this.#moves.push((share) => element.setAttribute(name, between(share)));
      else element.setAttribute(name, value);
    }
  }
}

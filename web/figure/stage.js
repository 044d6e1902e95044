// Shows shapes in an <svg>. Elements are kept from one picture to the next, and glide into place.

import { blend, INSTANT, isBlended, prefersStillness } from "figure/tween.js";

/**
 * @import { Motion } from "figure/tween.js"
 *
 * @typedef {object} Shown What an element was last given. Asking the element itself is slower.
 * @property {SVGElement} element
 * @property {Attributes} attributes
 * @property {boolean} isMoving If so, it may still be short of those.
 * @property {string} [text]
 * @property {Map<string, Shown[]>} [children] By tag and key.
 *
 * @typedef {{shown: Shown, name: string, from: string, to: string}} Change One that may glide.
 */

const SVG = "http://www.w3.org/2000/svg";
const FRAME_MS = 16;

/** @type {Map<string, string>} */
const svgNames = new Map();

/** @param {string} name */
function svgName(name) {
  let found = svgNames.get(name);
  if (!found) svgNames.set(name, found = name.replace(/[A-Z]/g, "-$&").toLowerCase());
  return found;
}

/** @type {(name: string, value: unknown) => boolean} */
const isWritten = (name, value) =>
  value !== undefined && value !== false && name !== "key" && name !== "from";

/** @param {unknown} value */
const written = (value) =>
  String(typeof value === "number" ? Math.round(value * 1000) / 1000 : value);

/** @type {(element: SVGElement) => Shown} */
const blank = (element) => ({
  element,
  attributes: {},
  isMoving: false,
  text: undefined,
  children: undefined,
});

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
  #root = blank(this.svg);
  /** @type {Change[]} */
  #changes = [];
  /** @type {{element: Element, opacity: number}[]} */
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
    this.#patchChildren(this.#root, shapes, motion.milliseconds > 0 && !prefersStillness());
    const moves = this.#moves(motion.mostMoves ?? Infinity);
    if (!moves.length) return this.#finish();
    // Begun one frame ago, so that the very next paint already moves.
    const began = performance.now() - FRAME_MS;
    const tick = () => {
      const share = (performance.now() - began) / motion.milliseconds;
      if (share >= 1) return this.#finish();
      const eased = motion.ease(share);
      for (const move of moves) move(eased);
      this.#animation = requestAnimationFrame(tick);
    };
    this.#animation = requestAnimationFrame(tick);
  }

  /** Stops where it is. The next picture glides on from there. */
  halt() {
    cancelAnimationFrame(this.#animation);
    for (const { element } of this.#leaving) element.remove();
    [this.#changes, this.#leaving] = [[], []];
  }

  #finish() {
    for (const { shown, name, to } of this.#changes) {
      shown.element.setAttribute(name, to);
      shown.isMoving = false;
    }
    this.halt();
  }

  /**
   * @param {number} most
   * @returns {((share: number) => void)[]} None, if there would be more than that.
   */
  #moves(most) {
    const moves = this.#leaving.map(({ element, opacity }) => (/** @type {number} */ share) =>
      element.setAttribute("opacity", written(opacity * (1 - share) ** 2))
    );
    for (const { shown: { element }, name, from, to } of this.#changes) {
      if (moves.length > most) break;
      const between = blend(from, to);
      if (between) moves.push((share) => element.setAttribute(name, between(share)));
      else element.setAttribute(name, to);
    }
    return moves.length > most ? [] : moves;
  }

  /**
   * @param {Shown} parent
   * @param {Shapes} shapes
   * @param {boolean} glides
   */
  #patchChildren(parent, shapes, glides) {
    const old = parent.children, inOrder = [];
    /** @type {Map<string, Shown[]>} */
    const kept = parent.children = new Map();
    for (const shape of flatten(shapes)) {
      // Shapes without a key, or with the same one, are matched in their order.
      const { key = "" } = shape.attributes, name = key === "" ? shape.tag : `${shape.tag} ${key}`;
      const alike = kept.get(name), known = old?.get(name)?.[alike?.length ?? 0];
      const shown = known ?? blank(document.createElementNS(SVG, shape.tag));
      if (!known && glides) {
        this.#patchAttributes(shown, { ...shape.attributes, opacity: 0, ...shape.attributes.from });
      }
      this.#patchAttributes(shown, shape.attributes, glides);
      if (shape.text !== undefined) this.#patchText(shown, shape.text);
      else if (shape.children) this.#patchChildren(shown, shape.children, glides && !!known);
      if (alike) alike.push(shown);
      else kept.set(name, [shown]);
      inOrder.push(shown.element);
    }
    /** @type {Set<Node> | undefined} */
    let gone;
    old?.forEach((alike, name) => {
      for (let i = kept.get(name)?.length ?? 0; i < alike.length; i++) {
        (gone ??= new Set()).add(alike[i].element);
        this.#leave(alike[i].element, glides);
      }
    });
    let cursor = parent.element.firstChild;
    for (const element of inOrder) {
      while (cursor && gone?.has(cursor)) cursor = cursor.nextSibling;
      if (element === cursor) cursor = element.nextSibling;
      else parent.element.insertBefore(element, cursor);
    }
  }

  /**
   * @param {SVGElement} element
   * @param {boolean} glides
   */
  #leave(element, glides) {
    if (!glides) return element.remove();
    this.#leaving.push({ element, opacity: Number(element.getAttribute("opacity") ?? 1) });
  }

  /**
   * @param {Shown} shown
   * @param {string} text
   */
  #patchText(shown, text) {
    if (shown.text === text) return;
    const { firstChild } = shown.element;
    if (firstChild) firstChild.nodeValue = text;
    else shown.element.textContent = text;
    shown.text = text;
  }

  /**
   * @param {Shown} shown
   * @param {Attributes} wanted
   */
  #patchAttributes(shown, wanted, glides = false) {
    const { element, attributes: old, isMoving } = shown;
    shown.attributes = wanted;
    shown.isMoving = false;
    for (const name in old) {
      const isDropped = isWritten(name, old[name]) && !isWritten(name, wanted[name]);
      if (isDropped && name !== "opacity") element.removeAttribute(svgName(name));
    }
    const isStill = isWritten("data-still", wanted["data-still"]);
    for (const name in wanted) {
      const value = wanted[name];
      if (value === old[name] && !isMoving || !isWritten(name, value)) continue;
      this.#change(
        shown,
        svgName(name),
        written(value),
        glides && (name === "opacity" || !isStill),
      );
    }
    const mayBeFaint = isMoving || isWritten("opacity", old.opacity);
    if (mayBeFaint && !isWritten("opacity", wanted.opacity)) {
      this.#change(shown, "opacity", "1", glides);
    }
  }

  /**
   * @param {Shown} shown
   * @param {string} name
   * @param {string} to
   * @param {boolean} glides
   */
  #change(shown, name, to, glides) {
    const from = shown.element.getAttribute(name) ?? (name === "opacity" ? "1" : null);
    if (from === to) return;
    if (!glides || from === null || !isBlended(name)) return shown.element.setAttribute(name, to);
    this.#changes.push({ shown, name, from, to });
    shown.isMoving = true;
  }
}

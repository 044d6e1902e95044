// Keeps a number on the same line as its unit, without changing the text that is copied or searched.

import { element } from "app/dom.js";

const QUANTITY = /(\d[\d,.]* (?:[kMGT]B|[mµμn]?s|h|min|k?W)(?![\w-]))/;

/**
 * @param {string} words
 * @returns {(Node | string)[]}
 */
export const withWholeQuantities = (words) =>
  words.split(QUANTITY).map((piece, i) =>
    i % 2 ? element("span", { class: "quantity" }, piece) : piece
  );

// A class code in an address: #/kitchen/quiz?v=1&class.code=OVEN42&class.numbers=own

import { LINK_VERSION } from "app/address.js";
import { find } from "app/dom.js";

/** @import { PageAddress } from "app/address.js" */

/** @param {PageAddress} address */
export function classInLink(address) {
  const { code = "", numbers = "" } = address.settingsOf("class");
  return { code: code.trim(), numbers: numbers.trim().toLowerCase() === "own" ? "own" : "same" };
}

/**
 * @param {string} code
 * @param {string} numbers
 */
export function linkToQuiz(code, numbers) {
  const query = new URLSearchParams({ "class.code": code, "class.numbers": numbers });
  return new URL(`#/kitchen/quiz?v=${LINK_VERSION}&${query}`, location.href).href;
}

/**
 * @param {HTMLElement} parent
 * @param {string} name
 */
export const fieldOf = (
  parent,
  name,
) => /** @type {HTMLInputElement} */ (find(parent, `[name=${name}]`));

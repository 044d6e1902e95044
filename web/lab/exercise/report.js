// Why a check failed: the input, the expected and the actual value, and the likely slip.

import { element } from "app/dom.js";

/**
 * @typedef {{label: string, text?: string, rows?: string[][], wrong?: boolean[][]}} Exhibit
 * @typedef {{
 *   message: string, slip: string, given: Exhibit[], exhibits: Exhibit[],
 *   traceback: string, line: number | null
 * }} Failure
 * @typedef {{passed: boolean, failure: Failure | null, printed: string}} Attempt
 */

/** @param {string} words With `backticks` around code. */
const prose = (words) =>
  words.split("`").map((part, index) => index % 2 ? element("code", {}, part) : part);

/**
 * @param {string} cell
 * @param {boolean} [isWrong]
 */
function gridCell(cell, isWrong) {
  if (!isWrong) return element("td", {}, cell);
  return element("td", { class: "wrong", "aria-label": `${cell}, wrong` }, cell);
}

/** @param {Exhibit} exhibit */
function shown({ label, text, rows, wrong }) {
  const grid = rows?.map((row, r) =>
    element("tr", {}, row.map((cell, c) => gridCell(cell, wrong?.[r][c])))
  );
  return element(
    "div",
    { class: "exhibit" },
    element("small", {}, label),
    grid
      ? element(
        "div",
        { tabindex: 0, role: "group", "aria-label": label },
        element("table", {}, grid),
      )
      : element("pre", {}, text),
  );
}

/** @param {Exhibit[]} exhibits */
const row = (exhibits) =>
  exhibits.length > 0 && element("div", { class: "exhibits" }, exhibits.map(shown));

/**
 * @param {string} title
 * @param {Omit<Attempt, "passed">} attempt
 * @param {(line: number) => void} goToLine
 * @returns {HTMLElement | string} Nothing, if it passed in silence.
 */
export function reportOn(title, { failure, printed }, goToLine) {
  if (!failure && !printed) return "";
  const { message, slip, given = [], exhibits = [], traceback, line } = failure ?? {};
  const jump = { type: "button", class: "button", click: () => goToLine(line ?? 1) };
  return element(
    "div",
    { class: `check-report${failure ? " failed" : ""}`, "data-literal": true },
    element("p", { class: "kicker" }, title),
    message && element("p", { class: "message" }, prose(message)),
    slip && element("p", { class: "slip" }, prose(slip)),
    row(given),
    row(exhibits),
    row(traceback ? [{ label: "What Python says", text: traceback }] : []),
    row(printed ? [{ label: "The last that it printed", text: printed }] : []),
    !!line && element("button", jump, `Go to line ${line}`),
  );
}

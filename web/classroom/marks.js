// Marks as small squares. Each state has a shape as well as a colour.

import { element } from "app/dom.js";

/**
 * The shapes that `inferlab.course.grading` returns.
 * @typedef {{key: string, part: string, lesson: string, name: string, label: string}} Item
 * @typedef {"right" | "wrong" | "unanswered" | "flagged" | "unchecked"} State
 * @typedef {{
 *   state: State, retried: boolean, unfinished: boolean, answers: string[], slips: string[],
 *   note: string, earned_by: {seed: number, text: string} | null
 * }} Mark
 * @typedef {Record<"out_of" | "right" | "first_try" | "flagged" | "unchecked", number>} Total
 * @typedef {{marks: Record<string, Mark>, totals: Record<string, Total>}} Marked
 * @typedef {State | "retried" | "unfinished"} Look
 */

/** @type {Record<Look, string>} */
export const WORDS = {
  right: "Right",
  retried: "Right after a miss",
  unfinished: "Cause found, still needs a fix",
  wrong: "Wrong",
  flagged: "Not the class's numbers",
  unchecked: "Code not checked",
  unanswered: "No answer",
};

/**
 * @param {Mark} mark
 * @returns {Look}
 */
export const lookOf = (mark) =>
  mark.retried ? "retried" : mark.unfinished ? "unfinished" : mark.state;

/**
 * @param {Look} look
 * @param {string} [title]
 */
export const square = (look, title) => element("i", { class: "mark", "data-look": look, title });

/**
 * @param {Item[]} items
 * @returns {Item[][]} In runs of one lesson's checks. Any other part is one run.
 */
export const runsOf = (items) =>
  items.reduce((runs, item, i) => {
    if (!i || (item.part === "checks" && item.lesson !== items[i - 1].lesson)) runs.push([]);
    runs[runs.length - 1].push(item);
    return runs;
  }, /** @type {Item[][]} */ ([]));

/**
 * @param {Item[]} items
 * @param {Record<string, Mark>} marks
 */
export function strip(items, marks) {
  /** @param {Item} item */
  const words = ({ key, label }) => `${label}. ${WORDS[lookOf(marks[key])]}.`;
  const right = items.filter(({ key }) => marks[key].state === "right").length;
  return element(
    "span",
    { class: "strip", role: "img", "aria-label": `${right} of ${items.length} right` },
    runsOf(items).map((run) =>
      element("span", {}, run.map((item) => square(lookOf(marks[item.key]), words(item))))
    ),
  );
}

/** @param {Look[]} looks */
export const key = (looks) =>
  element(
    "ul",
    { class: "mark-key" },
    looks.map((look) => element("li", {}, square(look), WORDS[look])),
  );

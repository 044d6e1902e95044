// Checks students' exercises: a fresh worker for each student, and a time limit for each exercise.

import { verdictOn } from "lab/exercise/marking.js";
import { Sandbox } from "lab/sandbox.js";

/**
 * @import { Item, Mark } from "classroom/marks.js"
 * @import { Student } from "pages/lab_grade/report.js"
 * @import { Verdict } from "lab/exercise/checklist.js"
 */

// A verdict comes from a worker in which a student's code has run, so it is only text, and short.
/** @param {unknown} text */
const short = (text) => String(text).slice(0, 200).toWellFormed();

/** @type {(state: Mark["state"], note: string, slips?: string[]) => Mark} */
const mark = (state, note, slips = []) => ({
  state,
  retried: false,
  unfinished: false,
  answers: [],
  slips,
  note,
  earned_by: null,
});

/** @param {Verdict} verdict */
function markOf({ passed, problem, checks }) {
  if (passed === true) return mark("right", `Passes all ${checks.length} checks.`);
  const failed = checks.filter((check) => !check.passed);
  const first = problem ?? failed[0].failure;
  const note = problem?.message ??
    `Fails ${failed.length} of ${checks.length} checks, first “${failed[0].title}”.`;
  return mark("wrong", short(note), first?.slip ? [short(first.slip)] : []);
}

/**
 * Right if any of the code that the student kept passes. If none does, the first says why.
 * @param {Sandbox} sandbox
 * @param {string} name
 * @param {string[]} sources
 * @param {number} timeLimitMs
 * @returns {Promise<Mark>}
 */
async function checkOne(sandbox, name, sources, timeLimitMs) {
  const marks = [];
  for (const text of sources) {
    const verdict = await verdictOn(sandbox, name, text, timeLimitMs);
    let found = mark(
      "wrong",
      typeof verdict === "string" ? short(verdict) : "It broke the checks.",
    );
    try {
      if (typeof verdict !== "string") found = markOf(verdict);
    } catch { /* Code that tampers with the checker can give its verdict any shape. */ }
    if (found.state === "right") return { ...found, earned_by: { seed: 0, text } };
    marks.push(found);
  }
  return marks[0];
}

/**
 * @param {Student} student
 * @param {Item[]} items Those of the student's that are to be run.
 * @param {{timeLimitMs: number, signal: AbortSignal}} limits
 * @param {(item: Item, mark: Mark) => void} onMark
 */
export async function checkStudent(student, items, { timeLimitMs, signal }, onMark) {
  signal.throwIfAborted();
  const sandbox = new Sandbox(), close = () => sandbox.close();
  signal.addEventListener("abort", close);
  try {
    for (const item of items) {
      onMark(item, await checkOne(sandbox, item.name, student.code[item.key], timeLimitMs));
    }
  } finally {
    signal.removeEventListener("abort", close);
    close();
  }
}

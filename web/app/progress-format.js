// The format of saved progress: the same in the browser's storage, an export and a hand-in.

/**
 * @typedef {{at: number, finished: boolean}} PageRecord
 * @typedef {{at: number, text: string}} TextRecord
 * @typedef {{at: number, seed: number, text: string}} Try
 *   What was typed, never a score: answers are graded again whenever they are shown.
 * @typedef {Try & {earlier?: Try[]}} AnswerRecord The latest try, and those before it.
 * @typedef {"name" | "studentId" | "classCode" | "numbers"} Detail
 * @typedef {{
 *   format: string, version: number,
 *   pages: Record<string, PageRecord>, answers: Record<string, AnswerRecord>,
 *   drafts: Record<string, TextRecord>, details: Record<string, TextRecord>
 * }} Progress
 */

const FORMAT = "inferlab-progress", VERSION = 2;
const HAND_IN_FORMAT = "inferlab-hand-in", HAND_IN_VERSION = 1;
/** Of more earlier tries than twice this, the first and the last are kept. */
const TRIES_AT_EACH_END = 15;
export const MAX_FILE_BYTES = 2_000_000;
/** So that all the drafts together fit in a file. */
export const MAX_DRAFT_CHARACTERS = 50_000;

/** @returns {Progress} */
export const emptyProgress = () => (
  { format: FORMAT, version: VERSION, pages: {}, answers: {}, drafts: {}, details: {} }
);

/** @typedef {Record<string, unknown>} Unchecked */

/** @param {Unchecked} record */
const isText = (record) => Number.isSafeInteger(record?.at) && typeof record.text === "string";
/** @param {Unchecked} record */
const isTry = (record) => isText(record) && Number.isSafeInteger(record.seed);
/** @param {Unchecked} record */
const isPage = (record) => Number.isSafeInteger(record?.at) && typeof record.finished === "boolean";
/** @param {Unchecked} record */
function isAnswer(record) {
  const earlier = record?.earlier ?? [];
  return isTry(record) && Array.isArray(earlier) && earlier.every(isTry);
}

/**
 * @param {unknown} records
 * @param {(record: Unchecked) => boolean} isSound
 */
function holdsOnly(records, isSound) {
  if (typeof records !== "object" || !records || Array.isArray(records)) return false;
  return Object.values(records).every(isSound);
}

/**
 * @param {string} text Progress of any version so far, or a hand-in.
 * @returns {Progress}
 * @throws {Error} Its message completes "The file …".
 */
export function parseProgress(text) {
  let data;
  try {
    data = JSON.parse(text);
  } catch {
    const isOurs = text.includes(FORMAT) || text.includes(HAND_IN_FORMAT);
    throw new Error(isOurs ? "is damaged or cut short" : "is not a progress file");
  }
  if (data?.format === HAND_IN_FORMAT) {
    if (data.version > HAND_IN_VERSION) throw new Error("was saved by a newer Inference Lab");
    data = data.progress;
    if (data?.format !== FORMAT) throw new Error("is damaged");
  }
  if (data?.format !== FORMAT) throw new Error("is not a progress file");
  if (data.version > VERSION) throw new Error("was saved by a newer Inference Lab");
  if (data.version === 1) data = { ...data, version: 2, drafts: {}, details: {} };
  const isWhole = data.version === VERSION && holdsOnly(data.pages, isPage) &&
    holdsOnly(data.answers, isAnswer) && holdsOnly(data.drafts, isText) &&
    holdsOnly(data.details, isText);
  if (!isWhole) throw new Error("is damaged");
  return data;
}

/**
 * The file for the teacher. `inferlab.course.grading` reads it.
 * @param {Progress} progress
 */
export const handInOf = (progress) => ({
  format: HAND_IN_FORMAT,
  version: HAND_IN_VERSION,
  name: progress.details.name?.text ?? "",
  studentId: progress.details.studentId?.text ?? "",
  savedAt: Date.now(),
  progress,
});

/**
 * @template Entry
 * @param {Record<string, Entry>} ours
 * @param {Record<string, Entry>} theirs
 * @param {(a: Entry, b: Entry) => Entry} settle
 */
function union(ours, theirs, settle) {
  const all = new Map(Object.entries(ours));
  for (const [key, entry] of Object.entries(theirs)) {
    const other = all.get(key);
    all.set(key, other ? settle(other, entry) : entry);
  }
  return Object.fromEntries(all);
}

/** @type {(a: TextRecord, b: TextRecord) => TextRecord} */
const later = (a, b) => a.at > b.at ? a : b;

/** @type {(a: AnswerRecord, b: AnswerRecord) => AnswerRecord} */
function withAllTries(a, b) {
  const all = [a, b].flatMap(({ earlier, ...latest }) => [...earlier ?? [], latest]);
  const distinct = new Map(all.map((each) => [`${each.at} ${each.seed} ${each.text}`, each]));
  const tries = [...distinct.values()].sort((one, other) => one.at - other.at);
  const latest = tries[tries.length - 1], earlier = tries.slice(0, -1).filter(({ text }) => text);
  earlier.splice(TRIES_AT_EACH_END, earlier.length - 2 * TRIES_AT_EACH_END);
  return earlier.length ? { ...latest, earlier } : latest;
}

/**
 * Everything in either. A finished page stays finished; of two answers or drafts, the later stands.
 * @param {Progress} ours
 * @param {Progress} theirs
 * @returns {Progress}
 */
export function mergeProgress(ours, theirs) {
  return {
    ...emptyProgress(),
    pages: union(ours.pages, theirs.pages, (a, b) => ({
      at: Math.max(a.at, b.at),
      finished: a.finished || b.finished,
    })),
    answers: union(ours.answers, theirs.answers, withAllTries),
    drafts: union(ours.drafts, theirs.drafts, later),
    details: union(ours.details, theirs.details, later),
  };
}

// The files that the teacher gave, marked by the course's Python, which never runs their code.

import { readBase64 } from "app/files.js";
import { MAX_FILE_BYTES } from "app/progress-format.js";
import { python } from "python/client.js";

/**
 * @import { GivenFile } from "app/files.js"
 * @import { Item, Mark } from "classroom/marks.js"
 * @import { Book, Skipped, Student } from "lessons/lab_grade/report.js"
 */

/** @param {File} file One byte past the limit is enough for Python to refuse it. */
const base64Of = (file) => readBase64(file.slice(0, MAX_FILE_BYTES + 1)).catch(() => null);

export class Folder {
  /** @type {Student[]} */
  #students = [];
  /** @type {Skipped[]} */
  #skipped = [];
  /** @type {Map<number, Record<string, Mark>>} Exercises' marks outlive a change of class code. */
  #ran = new Map();

  /** @param {GivenFile[]} files */
  constructor(files) {
    this.files = files;
  }

  /**
   * @param {{code: string, own_numbers: boolean}} classCode
   * @param {AbortSignal} signal
   * @param {(done: number) => void} onProgress
   */
  async mark(classCode, signal, onProgress) {
    const students = [], skipped = [];
    for (const [index, { path, file }] of this.files.entries()) {
      onProgress(index);
      const parameters = { path, base64: await base64Of(file), ...classCode };
      /** @type {Student | Skipped | Record<never, never>} Nothing, for a system's own clutter. */
      const entry = await python.call("mark_file", parameters);
      signal.throwIfAborted();
      if ("marks" in entry) students.push({ ...entry, index });
      else if ("cause" in entry) skipped.push(entry);
    }
    [this.#students, this.#skipped] = [students, skipped];
  }

  /** @type {(student: Student, item: Item, mark: Mark) => void} */
  record({ index }, { key }, mark) {
    this.#ran.set(index, { ...this.#ran.get(index), [key]: mark });
  }

  /** @returns {Promise<Book>} */
  book() {
    const students = this.#students
      .map((each) => ({ ...each, marks: { ...each.marks, ...this.#ran.get(each.index) } }));
    return python.call("gradebook", { students, skipped: this.#skipped });
  }
}

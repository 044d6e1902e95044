// What every exercise page shares: the editor, its saved draft, and running the checks.

import { element, find, messageOf } from "app/dom.js";
import { draftOf, recordVisit, saveDraft, watchDraft } from "app/progress.js";
import { mountEditor } from "lab/editor.js";
import { Checklist } from "lab/exercise/checklist.js";
import { hintButton } from "lab/exercise/hints.js";
import { OwnPicture } from "lab/exercise/own-picture.js";
import { Halted, Sandbox } from "lab/sandbox.js";

/**
 * @import { Page } from "app/router.js"
 * @import { Editor } from "lab/editor.js"
 * @import { Verdict } from "lab/exercise/checklist.js"
 * @import { Drawing } from "lab/exercise/own-picture.js"
 */

// Always the same, so that a failing input stays put while the learner works on it.
const SEED = 0;
// A right answer needs a few seconds at most, on a slow machine.
const TIME_LIMIT_MS = 30_000;
const PHASES = { starting: "Starting Python…", numpy: "Loading NumPy…", running: "Checking…" };

class Workbench {
  #sandbox = new Sandbox();
  #status = element("p", { class: "exercise-status", role: "status" });
  #runButton = this.#button("Run the checks", "run", () => this.#run());
  #stopButton = this.#button("Stop", "stop", () => this.#sandbox.stop());
  /** @type {Editor | undefined} */
  #editor;
  #isRunning = false;

  /**
   * @param {HTMLElement} article
   * @param {Page} page
   * @param {Drawing} draw
   */
  constructor(article, page, draw) {
    this.page = page;
    this.host = find(article, "[data-exercise]");
    this.name = this.host.dataset.exercise ?? "";
    this.starter = find(this.host, ".starter").textContent ?? "";
    const titles = find(this.host, ".check-titles").textContent?.split("\n") ?? [];
    this.checklist = new Checklist(titles, (line) => this.#editor?.goToLine(line));
    this.picture = new OwnPicture(draw, find(article, "[data-figure] .legend"), page.signal);
    const hints = find(this.host, ".hints");
    // Until the editor is here, and if it never comes, the code can still be read.
    const code = element("div", {}, element("pre", {}, draftOf(this.name) ?? this.starter));
    const reset = this.#button("Start again", "reset", () => this.#reset());
    const buttons = [this.#runButton, this.#stopButton, hintButton(hints), reset];
    this.#runButton.classList.add("primary");
    this.#stopButton.hidden = true;
    this.host.replaceChildren(
      element("div", { class: "exercise-code" }, code),
      element("div", { class: "exercise-bar" }, buttons, this.#status),
      hints,
      this.checklist.list,
      this.checklist.report,
      this.picture.element,
    );
    page.signal.addEventListener("abort", () => this.#sandbox.close());
    this.#openEditor(code);
  }

  /**
   * @param {string} label
   * @param {string} name
   * @param {() => void} click
   */
  #button(label, name, click) {
    return element("button", { type: "button", class: "button", "data-do": name, click }, label);
  }

  /** @param {HTMLElement} place */
  async #openEditor(place) {
    const { signal } = this.page;
    this.host.ariaBusy = "true";
    try {
      const editor = this.#editor = await mountEditor(place, {
        text: draftOf(this.name) ?? this.starter,
        label: "Your code",
        onChange: (text) => this.#edited(text),
        onRun: () => this.#run(),
        signal,
      });
      watchDraft(this.name, (text) => (editor.setText(text), this.checklist.age()), signal);
    } catch (error) {
      this.#runButton.disabled = true;
      this.#say(`The editor did not load. ${messageOf(error)}`, "failed");
    }
    this.host.ariaBusy = null;
  }

  /** @param {string} text */
  #edited(text) {
    saveDraft(this.name, text);
    // Only for one who writes: a reader should not pay for a second Python.
    this.#sandbox.warm();
    if (this.#isRunning || !this.host.dataset.outcome) return;
    this.checklist.age();
    this.#say("The code has changed since it was checked.");
  }

  #reset() {
    if (!this.#editor || this.#editor.getText() === this.starter) return;
    if (!confirm("Replace your code with the starter code? Undo will bring it back.")) return;
    this.#editor.setText(this.starter);
    this.#edited(this.starter);
  }

  /**
   * @param {string} words
   * @param {"passed" | "failed" | ""} [outcome]
   */
  #say(words, outcome = "") {
    this.#status.textContent = words;
    this.host.dataset.outcome = outcome;
  }

  /** @param {boolean} isRunning */
  #setRunning(isRunning) {
    const hadFocus = document.activeElement === this.#stopButton;
    this.#isRunning = isRunning;
    this.#runButton.ariaDisabled = this.host.ariaBusy = isRunning ? "true" : null;
    this.#stopButton.hidden = !isRunning;
    if (hadFocus) this.#runButton.focus();
  }

  async #run() {
    const editor = this.#editor;
    if (!editor || this.#isRunning) return;
    const source = editor.getText(), { checklist } = this;
    this.#setRunning(true);
    editor.markError(null);
    checklist.age();
    /** @type {string | undefined} */
    let underWay;
    try {
      /** @type {Verdict} */
      const verdict = await this.#sandbox.call(
        "check_exercise",
        { name: this.name, source, seed: SEED },
        {
          timeLimitMs: TIME_LIMIT_MS,
          onPhase: (phase) => this.#say(PHASES[phase]),
          onProgress: (share) => underWay = checklist.titleAt(share),
        },
      );
      this.#show(verdict, editor.getText() === source ? editor : undefined);
    } catch (error) {
      const where = underWay ? ` It was in the check “${underWay}”.` : "";
      const words = error instanceof Halted
        ? `${error.message}${where} Your code is as you left it.`
        : messageOf(error);
      checklist.clear();
      this.picture.clear();
      this.#say(words, "failed");
    }
    this.#setRunning(false);
  }

  /**
   * @param {Verdict} verdict
   * @param {Editor} [editor] Unless the code in it has changed meanwhile.
   */
  #show(verdict, editor) {
    const { passed, checks, problem, picture } = verdict;
    this.checklist.show(verdict, (line) => editor?.markError(line));
    this.picture.show(picture);
    const count = checks.filter((check) => check.passed).length;
    if (passed) {
      recordVisit(this.page.lesson.id, true);
      this.#say(`All ${count} checks pass. This exercise is done.`, "passed");
    } else if (!problem) this.#say(`${count} of ${checks.length} checks pass.`, "failed");
    else this.#say("No check could run.", "failed");
  }
}

/**
 * @param {Drawing} draw Draws the worked example, and the learner's own result too.
 * @returns {(article: HTMLElement, page: Page) => unknown} A page's script.
 */
export const exercisePage = (draw) => (article, page) => new Workbench(article, page, draw);

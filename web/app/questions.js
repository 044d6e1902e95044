// Predictions and graded checks. Python poses and grades them; only the raw answer is saved.

import { element } from "app/dom.js";
import { lastShown, recordShown, recordTry, triesOf, watchProgress } from "app/progress.js";
import { missChart } from "app/prediction-chart.js";
import { answerForm, Card } from "app/question-card.js";
import { underlineTermsIn } from "app/terms.js";
import { mountWhy } from "app/why-question.js";
import { earnedLine } from "classroom/own-marks.js";
import { makeControl } from "figure/controls.js";
import { presentButton } from "figure/presenter.js";

/**
 * @import { Page } from "app/router.js"
 * @import { Miss } from "app/prediction-chart.js"
 */

const MAX_ANSWER_CHARACTERS = 1000;

/**
 * @param {Card} card
 * @param {PredictionSpec} spec
 * @param {AbortSignal} signal
 */
function mountPrediction(card, spec, signal) {
  let guess = String(spec.guess.default);
  // Inside a figure, only the figure's own inputs have names.
  const name = card.host.closest("figure") ? "" : spec.guess.name;
  const slider = makeControl({ ...spec.guess, name }, (value) => guess = String(value));
  const button = element("button", { class: "button primary" }, "Lock in my guess");
  /** The first guess stands, even if another tab has locked it in. */
  const locked = () => triesOf(card.key)[0]?.text;
  /** @param {boolean} takesFocus */
  const reveal = async (takesFocus) => {
    const answer = locked() ?? guess;
    /** @type {Grade & Miss | undefined} */
    const grade = await card.call("grade", { seed: 0, answer });
    if (!grade || answer !== (locked() ?? answer)) return;
    form.hidden = true;
    if (!locked()) recordTry(card.key, 0, answer);
    card.show(grade, missChart(spec.guess.stops, grade));
    if (takesFocus) card.feedback.focus({ preventScroll: true });
  };
  const form = answerForm(() => reveal(true), slider.element, button);
  card.feedback.tabIndex = -1;
  slider.show(spec.guess.default);
  card.host.append(
    element("p", { class: "kicker" }, "Guess first"),
    element("p", { class: "prompt" }, spec.prompt),
    form,
    card.feedback,
    element(
      "div",
      { class: "corner-tools" },
      presentButton({ host: card.host, prompt: spec.prompt }, signal),
    ),
  );
  const revealIfLocked = () => !form.hidden && locked() && reveal(false);
  watchProgress(revealIfLocked, signal);
  revealIfLocked();
}

/**
 * @param {Card} card
 * @param {CheckSpec} first The question with seed 0, posed by the build.
 * @param {AbortSignal} signal
 */
function mountCheck(card, first, signal) {
  let seed = 0, draws = 0, newestDraw = 0;
  /** A class's numbers stay on show, whatever is answered elsewhere. */
  let fixedSeed = /** @type {number | undefined} */ (undefined);
  const savedTries = () => JSON.stringify(triesOf(card.key));
  let triesShown = savedTries(), isTyping = false;
  const prompt = element("p", { class: "prompt" }), unit = element("span");
  const kind = { type: "text", maxlength: MAX_ANSWER_CHARACTERS, autocomplete: "off" };
  const box = element("input", { ...kind, name: "answer" }), earned = element("div");
  box.addEventListener("input", () => isTyping = box.value !== "");
  /** @param {CheckSpec} spec */
  const pose = (spec) => {
    prompt.textContent = spec.prompt;
    unit.textContent = [spec.unit, spec.tolerance].filter(Boolean).join(", ");
  };
  /** @param {{seed: number, text: string} | null | undefined} right */
  const showEarned = (right) => {
    const words = "You have answered this correctly before, and you keep that mark.";
    const line = right && earnedLine(words, "Show that answer", async () => {
      await turnTo(right.seed);
      box.focus();
    });
    earned.replaceChildren(line || "");
  };
  const grade = async () => {
    const ticket = newestDraw;
    /** @type {Grade | undefined} */
    const result = await card.call("grade", { seed, answer: box.value });
    if (ticket !== newestDraw) return;
    if (result) card.show(result);
    showEarned(result?.correct ? null : await card.earnedBy());
  };
  /**
   * @param {number} wanted Shown with its right answer, or else with the last try at it.
   * @param {boolean} [sparesTyping] An answer that has not been checked yet stays as it is.
   */
  const draw = async (wanted, sparesTyping = false) => {
    const ticket = ++newestDraw;
    draws++;
    /** @type {Promise<CheckSpec | undefined>} */
    const asking = card.call("ask", { seed: wanted });
    const [spec, right] = await Promise.all([asking, card.earnedBy()]);
    draws--;
    if (!spec || ticket !== newestDraw) return false;
    if (sparesTyping && isTyping) return showEarned(right), false;
    isTyping = false;
    const last = triesOf(card.key).findLast((each) => each.seed === wanted);
    [seed, box.value] = [wanted, (right?.seed === wanted ? right : last)?.text ?? ""];
    pose(spec);
    underlineTermsIn(prompt);
    card.show(undefined);
    if (box.value) grade();
    else showEarned(right);
    return true;
  };
  /** @param {number} wanted */
  const turnTo = async (wanted) => await draw(wanted) && recordShown(card.key, seed, "");
  const check = () => {
    // The numbers on show are about to be replaced, so an answer to them would be misfiled.
    if (draws) return;
    if (box.value.trim()) recordTry(card.key, seed, box.value);
    [triesShown, isTyping] = [savedTries(), false];
    grade();
  };
  const followOtherTabs = () => {
    if (triesShown === (triesShown = savedTries())) return;
    draw(fixedSeed ?? lastShown(card.key)?.seed ?? 0, true);
  };
  addEventListener("storage", followOtherTabs, { signal });
  // How a page gives all its checks one seed: as the learner's choice, or only for this visit.
  for (const [name, act] of Object.entries({ pose: turnTo, resume: draw })) {
    card.host.addEventListener(name, (event) => {
      const { detail } = /** @type {CustomEvent} */ (event);
      fixedSeed = name === "resume" ? detail : undefined;
      act(detail);
    });
  }
  card.host.append(
    prompt,
    answerForm(
      check,
      element(
        "label",
        { class: "answer" },
        element("span", { class: "unseen" }, "Answer"),
        box,
        unit,
      ),
      element("button", { class: "button primary" }, "Check"),
      element(
        "button",
        { class: "button new-numbers", type: "button", click: () => turnTo(seed + 1) },
        "New numbers",
      ),
    ),
    card.feedback,
    earned,
  );
  pose(first);
  const saved = lastShown(card.key);
  if (saved) draw(saved.seed);
}

/**
 * @param {HTMLElement} host
 * @param {QuestionSpec} spec
 * @param {Page} page
 */
export function mountQuestion(host, spec, page) {
  const card = new Card(host, page);
  if (spec.kind === "prediction") mountPrediction(card, spec, page.signal);
  else if (spec.kind === "why") mountWhy(card, spec, page.signal);
  else mountCheck(card, spec, page.signal);
}

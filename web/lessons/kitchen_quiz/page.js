// The quiz: numbers the questions, opens each one's widget beneath it, and keeps the score.

import { element, find, findAll } from "app/dom.js";
import { importFromLesson } from "app/lesson-modules.js";
import { contentOf, lessons } from "app/outline.js";
import { lastShown } from "app/progress.js";
import { followMarks } from "classroom/own-marks.js";
import { mountFigure } from "figure/figure.js";
import { offerClass } from "lessons/kitchen_quiz/joining.js";

/**
 * @import { Page } from "app/router.js"
 * @import { OwnMarks } from "classroom/own-marks.js"
 */

/** @type {Record<string, string | undefined>} */
const MARKS = { right: "✓", wrong: "✗" };

/** One widget is open at a time, since two questions may use the same one. */
let closing = new AbortController();

/**
 * A widget is taller than the screen, so its question follows the learner down it.
 * @param {HTMLElement} card
 * @param {AbortSignal} signal
 */
function reminder(card, signal) {
  const words = element("p"), repeat = () => words.textContent = find(card, ".prompt").textContent;
  const click = () => find(card, "input").focus();
  card.addEventListener("graded", repeat, { signal });
  repeat();
  const { dataset } = document.documentElement;
  dataset.reminder = "";
  signal.addEventListener("abort", () => delete dataset.reminder);
  const back = element("button", { type: "button", class: "button", click }, "Answer");
  return element("div", { class: "reminder" }, words, back);
}

/**
 * @param {HTMLElement} card
 * @param {HTMLElement} button
 * @param {Page} page
 */
async function toggleWidget(card, button, page) {
  const wasOpen = button.ariaExpanded === "true", before = card.getBoundingClientRect().top;
  closing.abort();
  // Closing a widget further up must not move this question from under the pointer.
  scrollBy(0, card.getBoundingClientRect().top - before);
  if (wasOpen) return page.address.remember("page", {});
  const signal = AbortSignal.any([page.signal, (closing = new AbortController()).signal]);
  const [id, name] = (card.dataset.widget ?? "").split("/");
  const host = element("figure", { "data-figure": name, "data-opened": true, "aria-busy": "true" });
  button.ariaExpanded = "true";
  card.after(host);
  page.address.remember("page", { question: card.dataset.question ?? "" });
  signal.addEventListener("abort", () => (host.remove(), button.ariaExpanded = "false"));
  const drawing = await importFromLesson(id, `${name}.js`);
  const { figures } = await contentOf(id);
  if (signal.aborted) return;
  host.ariaBusy = null;
  const lesson = { ...page.lesson, id };
  // Without its goals, it opens with every control on show.
  mountFigure(host, { ...figures[name], goals: [] }, drawing.default, { ...page, lesson, signal });
  host.append(reminder(card, signal));
}

/**
 * Older links name only the widget, and get the first question that uses it.
 * @param {HTMLElement[]} cards
 * @param {Page} page
 */
function cardInLink(cards, { address }) {
  const { question } = address.settingsOf("page");
  return cards.find((card) => card.dataset.question === question) ??
    cards.find((card) => card.dataset.widget?.endsWith(`/${address.target}`));
}

/**
 * A question's mark in the score, which leads back to it.
 * @param {HTMLElement} card
 * @param {number} index
 * @param {string} outcome
 */
function wayBack(card, index, outcome) {
  const mark = MARKS[outcome];
  const attributes = {
    type: "button",
    class: outcome,
    "aria-label": `Question ${index + 1}: ${mark ? outcome : "not answered"}`,
    click() {
      find(card, "form [aria-expanded]").focus({ preventScroll: true });
      card.scrollIntoView({ block: "center" });
    },
  };
  return element("li", {}, element("button", attributes, `${index + 1}\n${mark ?? "–"}`));
}

/**
 * @param {HTMLElement} article
 * @param {HTMLElement[]} cards
 * @param {Page} page
 * @param {OwnMarks} [own]
 */
function showScore(article, cards, { lesson }, own) {
  find(article, ".score ol").replaceChildren(
    ...cards.map((card, i) =>
      wayBack(card, i, own?.marks[`${lesson.id}/${card.dataset.question}`].state ?? "")
    ),
  );
  if (!own) return;
  const { right, needed, is_passed: isPassed } = own.scores[lesson.id];
  const verdict = isPassed ? "You have passed." : `You need ${needed} to pass.`;
  find(article, ".score [role=status]").textContent =
    `${right} of ${cards.length} right. ${verdict}`;
}

/**
 * @param {HTMLElement} article
 * @param {HTMLElement[]} cards
 * @param {Page} page
 */
function offerSets(article, cards, { lesson }) {
  const form = find(article, ".question-set");
  const box = /** @type {HTMLInputElement} */ (find(form, "input"));
  const shown = cards.map((card) => lastShown(`${lesson.id}/${card.dataset.question}`));
  box.value = String(Math.min(...shown.map((each) => each?.seed ?? 0)));
  if (!box.checkValidity()) box.value = "0"; // A class's seed is longer than any set's number.
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    for (const card of cards) card.dispatchEvent(new CustomEvent("pose", { detail: +box.value }));
  });
}

/**
 * @param {HTMLElement} article
 * @param {Page} page
 */
export default function mount(article, page) {
  const cards = findAll(article, "[data-question]");
  const linked = cardInLink(cards, page);
  cards.forEach((card, i) => {
    const source = lessons.find(({ id }) => card.dataset.widget?.startsWith(`${id}/`));
    const attributes = { type: "button", class: "button", "aria-expanded": "false" };
    const button = element("button", attributes, "Figure");
    button.addEventListener("click", () => toggleWidget(card, button, page));
    const link = element("a", { href: `#${source?.route}` }, `${source?.label}: ${source?.title}`);
    card.prepend(element("p", { class: "kicker" }, `Question ${i + 1} · `, link));
    find(card, "form").append(button);
    if (card === linked) toggleWidget(card, button, page);
  });
  offerSets(article, cards, page);
  offerClass(article, cards, page);
  showScore(article, cards, page);
  followMarks(find(article, ".score"), page, (own) => showScore(article, cards, page, own));
}

// A link to a page, with its picture and whether it is done.

import { element } from "app/dom.js";
import { icon } from "app/icons.js";

/** @import { Progress } from "app/progress-format.js" */

/**
 * @param {Lesson | undefined} lesson
 * @returns {HTMLElement}
 */
export function coverOf(lesson) {
  const cover = element("div", { class: "cover" });
  cover.innerHTML = lesson?.cover ?? "";
  return cover;
}

/**
 * @param {Lesson} lesson
 * @param {Progress} progress
 */
function card(lesson, { pages }) {
  const facts = [lesson.label, lesson.group, lesson.minutes && `${lesson.minutes} min`];
  return element(
    "a",
    { class: "lesson-card", href: `#${lesson.route}` },
    coverOf(lesson),
    element(
      "div",
      {},
      element("p", { class: "kicker" }, facts.filter(Boolean).join(" · ")),
      element("h3", {}, lesson.title),
      element("p", {}, lesson.summary),
    ),
    pages[lesson.id]?.finished && element("span", { class: "finished" }, icon("check"), "Done"),
  );
}

/**
 * @param {Lesson[]} lessons
 * @param {Progress} progress
 * @returns {HTMLElement}
 */
export const lessonCards = (lessons, progress) =>
  element("div", { class: "cards" }, lessons.map((lesson) => card(lesson, progress)));

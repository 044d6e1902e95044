// Draws progress: where to resume, a ring for each kind of work, and a line of stops for each path.

import { element } from "app/dom.js";
import { goalsOf } from "app/goals.js";
import { icon } from "app/icons.js";
import { paths } from "app/outline.js";
import { strip } from "classroom/marks.js";

/**
 * @import { Path } from "app/outline.js"
 * @import { Progress } from "app/progress-format.js"
 * @import { OwnMarks as Marks } from "classroom/own-marks.js"
 */

/**
 * The last page opened, or if that is done, the next that is not.
 * @param {Progress} progress
 * @returns {Lesson | undefined}
 */
export function nextLesson({ pages }) {
  const all = paths.flatMap((path) => path.lessons);
  const [latest] = all.filter(({ id }) => pages[id]).sort((a, b) =>
    pages[b.id].at - pages[a.id].at
  );
  return [...all.slice(Math.max(0, all.indexOf(latest))), ...all]
    .find(({ id }) => !pages[id]?.finished);
}

/**
 * @param {Lesson | undefined} lesson
 * @param {Progress} progress
 */
export function resumeCard(lesson, { pages }) {
  const cover = element("div", { class: "art" });
  cover.innerHTML = lesson?.cover ?? "";
  const opening = Object.keys(pages).length ? "Continue" : "Start here";
  const facts = lesson ? [opening, lesson.label, lesson.minutes && `${lesson.minutes} min`] : [];
  return element(
    "a",
    { class: "resume panel", href: `#${lesson?.route ?? "/"}` },
    lesson?.cover && cover,
    element("p", { class: "kicker" }, facts.filter(Boolean).join(" · ") || "All done"),
    element("h3", {}, `${lesson?.title ?? "Back to the lessons"} →`),
    element("p", {}, lesson?.summary ?? "You have finished every lesson and every exercise."),
  );
}

/**
 * @param {string} label
 * @param {boolean[]} done One for each segment.
 */
function ring(label, done) {
  const turn = 360 / done.length, gap = Math.min(5, turn / 4);
  const stops = done.map((isDone, i) =>
    `var(${isDone ? "--compute" : "--line"}) 0 ${(i + 1) * turn - gap}deg, ` +
    `transparent 0 ${(i + 1) * turn}deg`
  );
  const count = element("b", {}, String(done.filter(Boolean).length));
  return element(
    "li",
    {},
    element(
      "span",
      { class: "ring" },
      element("i", { style: `background: conic-gradient(from ${gap / 2}deg, ${stops})` }),
      element("span", {}, count, ` of ${done.length}`),
    ),
    ` ${label}`,
  );
}

/**
 * @param {Progress} progress
 * @param {Marks | undefined} marks
 */
export function rings(progress, marks) {
  const { pages } = progress;
  const goals = paths.flatMap((path) => path.lessons).flatMap(({ id }) => goalsOf(id, progress));
  /** @param {string} id */
  const isDone = (id) => Boolean(pages[id]?.finished);
  /** @param {string} name */
  const lessonsOf = (name) => paths.find(({ id }) => id === name)?.lessons ?? [];
  /** @param {string} part */
  const itemsOf = (part) => marks?.items.filter((item) => item.part === part) ?? [];
  /** @param {string} part */
  const right = (part) => itemsOf(part).map(({ key }) => marks?.marks[key].state === "right");
  return Object.entries({
    "Kitchen lessons": lessonsOf("kitchen").map(({ id }) => isDone(id)),
    "Goals met": goals.map(({ isMet }) => isMet),
    "Clients won": right("plans"),
    "Quiz answers": right("quiz"),
    // On call is on that path too, but has a ring of its own.
    "Modules": lessonsOf("modules").filter(({ graded }) => !graded).map(({ id }) => isDone(id)),
    "Module checks": right("checks"),
    "Incidents solved": right("incidents"),
    "Exercises": right("exercises"),
  }).filter(([, done]) => done.length).map(([label, done]) => ring(label, done));
}

/** @param {{task: string, isMet: boolean}[]} goals */
const goalList = (goals) =>
  element(
    "details",
    { class: "goal-list" },
    element("summary", {}, `${goals.filter(({ isMet }) => isMet).length} of ${goals.length} goals`),
    goals.map(({ task, isMet }) =>
      element("p", { "data-met": isMet }, element("b", {}, isMet ? "✓ Met: " : "To do: "), task)
    ),
  );

/**
 * @param {Lesson} lesson
 * @param {Progress} progress
 * @param {Marks | undefined} marks
 */
function stop({ id, route, label, title }, progress, marks) {
  const { pages } = progress, goals = goalsOf(id, progress);
  const own = marks?.items.filter((item) => item.lesson === id) ?? [];
  const isBegun = pages[id] || own.some(({ key }) => marks?.marks[key].state !== "unanswered");
  // An exercise is done only while there is code that earns its mark.
  const isDone = own[0]?.part === "exercises" ? marks?.scores[id].is_passed : pages[id]?.finished;
  const status = isDone ? "Done" : isBegun ? "Started" : "Not started";
  return element(
    "tr",
    { "data-status": status },
    element("td", {}, element("span", { class: "stop" }, status === "Done" && icon("check"))),
    element(
      "th",
      { scope: "row", colspan: own.length ? 1 : 2 },
      element("a", { href: `#${route}` }, title),
      element("small", {}, [label, status].filter(Boolean).join(" · ")),
      goals.length > 0 && goalList(goals),
    ),
    marks && own.length > 0 && element("td", {}, strip(own, marks.marks)),
  );
}

/**
 * @param {Path} track
 * @param {Progress} progress
 * @param {Marks | undefined} marks
 */
export const trackTable = (track, progress, marks) =>
  element(
    "section",
    {},
    element("h2", {}, track.name),
    element("table", {}, element("tbody", {}, track.lessons.map((l) => stop(l, progress, marks)))),
  );

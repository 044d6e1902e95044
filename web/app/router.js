// Shows the page that the address names.

import { PageAddress, readAddress } from "app/address.js";
import { contentsRail } from "app/contents-rail.js";
import { element, find, findAll } from "app/dom.js";
import { followKitchenWords } from "app/kitchen-page.js";
import { importFromLesson } from "app/lesson-modules.js";
import { clearNotice, showNotice } from "app/notices.js";
import { contentOf, lessons, paths } from "app/outline.js";
import { heading, onward, pager } from "app/page-frame.js";
import { findTarget, PlaceKeeper, pointOut } from "app/place.js";
import { recordVisit } from "app/progress.js";
import { underlineTerms } from "app/terms.js";

/**
 * What a figure, a question or a page's own script is told of its page.
 * @typedef {{lesson: Lesson, address: PageAddress, signal: AbortSignal}} Page
 */

let leaving = new AbortController();
/** @type {PageAddress | undefined} */
let shownAddress;

function notFound() {
  return element(
    "header",
    { class: "page-heading" },
    element("h1", {}, "There is no such page"),
    element("p", { class: "lede" }, "The link may be mistyped, or from a newer Inference Lab."),
    element("a", { class: "button primary", href: "#/" }, "See all lessons"),
  );
}

/**
 * @param {HTMLElement} main
 * @param {HTMLElement} article
 * @param {boolean} hasContents Styles are told, since `:has` would search the page at each redraw.
 */
function putPage(main, article, hasContents) {
  document.documentElement.toggleAttribute("data-contents", hasContents);
  main.replaceChildren(article);
}

/**
 * @param {HTMLElement} main
 * @param {Page} page
 */
async function showLesson(main, page) {
  const { lesson, signal } = page;
  const content = await contentOf(lesson.id);
  const figureNames = Object.keys(content.figures);
  // The hub has neither figures nor questions, and is drawn while Python starts.
  const [figures, questions, script, ...drawings] = await Promise.all([
    figureNames.length ? import("figure/figure.js") : undefined,
    Object.keys(content.questions).length ? import("app/questions.js") : undefined,
    lesson.scripted && importFromLesson(lesson.id, "page.js"),
    ...figureNames.map((name) => importFromLesson(lesson.id, `${name}.js`)),
  ]);
  if (signal.aborted) return;
  const article = element("article", { class: `page page-${lesson.id}` });
  article.innerHTML = content.html;
  if (!article.querySelector("h1")) article.prepend(heading(lesson));
  article.append(onward(lesson) ?? "", pager(lesson) ?? "");
  followKitchenWords(article, lesson, signal);
  const hasContents = lesson.path === "modules";
  putPage(main, article, hasContents);
  if (hasContents) main.prepend(contentsRail(article, page));
  Object.entries(content.figures).forEach(([name, spec], i) => {
    figures?.mountFigure(find(article, `[data-figure="${name}"]`), spec, drawings[i].default, page);
  });
  for (const host of findAll(article, "[data-question]")) {
    questions?.mountQuestion(host, content.questions[host.dataset.question ?? ""], page);
  }
  if (script) script.default(article, page);
  if (!lesson.path) return;
  underlineTerms(article);
  recordVisit(lesson.id, false);
}

/** `#/kitchen` has no page of its own, and leads to the hub's list of its lessons. */
function redirectPathToHub() {
  const path = paths.find(({ id }) => `/${id}` === readAddress().route);
  if (path) history.replaceState(null, "", `#/?${new URLSearchParams({ at: path.name })}`);
}

/** @param {boolean} takesFocus */
async function showPage(takesFocus) {
  leaving.abort();
  const { signal } = leaving = new AbortController();
  const main = find(document, "main");
  main.ariaBusy = "true";
  redirectPathToHub();
  const address = shownAddress = new PageAddress(signal);
  const { place } = address.reader;
  const lesson = lessons.find((each) => each.route === address.route);
  document.title = lesson?.route === "/"
    ? lesson.title
    : `${lesson?.title ?? "No such page"} · Inference Lab`;
  if (address.isFromNewerRelease) {
    showNotice("link", "This link is from a newer Inference Lab.", "Its settings were ignored.");
  } else clearNotice("link");
  if (lesson) await showLesson(main, { lesson, address, signal });
  else putPage(main, element("article", { class: "page" }, notFound()), false);
  if (signal.aborted) return;
  const keeper = address.reader = new PlaceKeeper(main, signal);
  const target = !place && findTarget(main, address.target);
  if (target) pointOut(target);
  else if (takesFocus && !main.contains(document.activeElement)) {
    main.focus({ preventScroll: true });
  }
  if (target) keeper.holdTarget(target);
  else keeper.hold(place);
  // Back and forward between two entries with one address change no hash.
  addEventListener("popstate", ({ state }) => {
    if (location.hash === address.written) keeper.hold(state?.place);
  }, { signal });
  main.ariaBusy = null;
}

export function startRouter() {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => shownAddress?.followTravel() || showPage(true));
  showPage(false);
}

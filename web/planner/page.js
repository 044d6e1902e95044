// The planner: joins the form, the answer and the address around one PlanRequest.

import { element, find, findAll } from "app/dom.js";
import { acceptDrops } from "app/files.js";
import { BenchmarkCheck } from "planner/benchmark.js";
import bill from "planner/bill.js";
import compare from "planner/compare.js";
import { PlanRequest } from "planner/request.js";
import { sortDropped } from "planner/dropped-files.js";
import { Fields } from "planner/fields.js";
import { mountForm } from "planner/form.js";
import frontier from "planner/frontier.js";
import { QuestionHistory } from "planner/history.js";
import { figureTools, IN_ADDRESS, inLink } from "planner/links.js";
import { mountLog } from "planner/log.js";
import memory from "planner/memory.js";
import { NeedsSize } from "planner/open-file.js";
import { Panel } from "planner/panel.js";
import { mountExtras, mountQuestion } from "planner/question.js";
import { mountRanking } from "planner/ranking.js";
import schedule from "planner/schedule.js";
import sweep from "planner/sweep.js";
import { mountAssumptions, mountTakeaways } from "planner/takeaways.js";
import { mountVerdict } from "planner/verdict.js";
import { weightsSizeBox } from "planner/weights-size.js";
import { python } from "python/client.js";
import { explainFailedCall } from "python/explain.js";

/**
 * @import { GivenFile } from "app/files.js"
 * @import { Page } from "app/router.js"
 * @import { Chosen } from "planner/open-file.js"
 * @import { Opening, Problem } from "planner/shapes.js"
 */

/** @type {Record<string, (view: View<unknown, never>) => Picture>} */
const DRAWINGS = {
  plan_schedule: schedule,
  plan_frontier: frontier,
  plan_memory: memory,
  plan_sweep: sweep,
  plan_compare: compare,
  plan_bill: bill,
};
const NEEDS_PYTHON =
  "input, select, .plan-form button, .plan-extras button, .plan-benchmark .plan-actions button, " +
  ".plan-actions :not([data-action=print])";

/** @type {Settings} The site's own links to the planner hold no question, and return to this. */
let lastQuestion = {};
/** @type {WeakRef<EventTarget> | undefined} A setting may have a control in the form and in a figure. */
let lastChanged;

/**
 * Puts a message beside the control that it is about, or else under the status.
 * @param {HTMLElement} line
 * @param {HTMLElement} root
 * @param {Problem | undefined} problem
 */
function placeProblem(line, root, problem) {
  if (line.textContent === (line.textContent = problem?.words ?? "") || !problem) return;
  const controls = findAll(root, "[name], [data-field]")
    .filter((each) => (each.getAttribute("name") ?? each.dataset.field) === problem.field);
  const about = controls.find((each) => each === lastChanged?.deref()) ?? controls[0];
  (about?.closest(".plan-grid, .plan-device, .inputs") ?? about ?? find(root, ".plan-status"))
    .after(line);
  for (const part of findAll(root, "details")) {
    if (part.contains(line)) part.setAttribute("open", "");
  }
  if (about) line.scrollIntoView({ block: "nearest" });
}

/**
 * @param {HTMLElement} article
 * @param {Page} page
 */
export default function mount(article, { address, signal }) {
  const root = find(article, ".planner");
  /** @type {Opening} */
  const opening = JSON.parse(root.dataset.opening ?? "");
  delete root.dataset.opening;
  /** @type {HTMLElement | undefined} */
  let sizeBox;
  const request = new PlanRequest(opening, show),
    fields = new Fields((changes) => {
      clearFileProblem();
      request.change(changes);
    });
  const questions = new QuestionHistory(request, address, signal);
  const [problemLine, fileLine] = [0, 1].map(() =>
    element("p", { class: "problem", role: "alert" })
  );
  const panels = Object.entries(opening.panels).map(([name, spec]) => {
    const controls = spec.inputs.map((input) =>
      input in request.answer.choices
        ? fields.makePlanMenu(opening.fields[input])
        : fields.make(opening.fields[input])
    );
    const tools = figureTools(name, request, address, showProblem);
    return new Panel(name, spec, DRAWINGS[name], controls, tools, signal);
  });
  find(root, ".plan-figures").append(...panels.map((panel) => panel.element));
  const isLinked = (/** @type {Panel} */ panel) => panel.name === address.target;
  const benchmarks = new BenchmarkCheck(find(root, ".plan-benchmark"), request, signal);
  const parts = [
    () => benchmarks.show(),
    mountQuestion(find(root, ".plan-question"), request, fields),
    mountExtras(find(root, ".plan-extras"), request),
    mountLog(find(root, ".plan-log"), request, fields, signal),
    mountVerdict(find(root, ".plan-verdict"), request, signal),
    mountForm(find(root, ".plan-form"), request, fields, openFiles),
    mountRanking(find(root, ".plan-ranking"), request),
    mountTakeaways(find(root, ".plan-takeaways"), request),
    mountAssumptions(find(root, ".plan-assumptions"), request),
  ];

  function show() {
    if (signal.aborted) return request.leave();
    const { phase, settings, answer, isOutdated } = request;
    root.dataset.phase = phase;
    root.ariaBusy = phase === "asking" || phase === "working" ? "true" : null;
    root.toggleAttribute("data-outdated", isOutdated);
    for (const part of parts) part();
    for (const panel of panels) panel.show(answer, request.revision, isLinked(panel));
    fields.offerPlans(answer.options);
    const chosen = Object.entries(answer.choices)
      .filter(([name]) => !answer.options.some(({ value }) => value === settings[name]));
    fields.show({ ...settings, ...Object.fromEntries(chosen) }, request.reply);
    for (const control of python.state === "failed" ? findAll(root, NEEDS_PYTHON) : []) {
      control.setAttribute("disabled", "");
    }
    placeProblem(problemLine, root, request.problem);
    questions.note();
    if (request.linkV1) return; // The address keeps it until Python has read it.
    lastQuestion = request.isExample ? {} : inLink(request);
    address.remember(IN_ADDRESS, lastQuestion);
  }

  function clearFileProblem() {
    placeProblem(fileLine, root, undefined);
    sizeBox?.remove();
  }

  /** @param {string} words */
  function showProblem(words) {
    placeProblem(fileLine, root, { words });
    fileLine.scrollIntoView({ block: "nearest" });
  }

  /** @type {(files: GivenFile[], kind?: string) => Promise<void>} */
  async function openFiles(files, kind) {
    const others = kind ? files : await benchmarks.takeFrom(files);
    if (files.length && !others.length) return;
    const { wanted, problems } = sortDropped(others, kind);
    return openEach(wanted, problems, kind);
  }

  /** @type {(wanted: Chosen[], problems: string[], kind?: string) => Promise<void>} */
  async function openEach(wanted, problems, kind) {
    const form = find(root, ".plan-form");
    /** @type {Chosen | undefined} */
    let unsized;
    clearFileProblem();
    form.ariaBusy = "true";
    for (const given of wanted) {
      const name = `“${given.file.name}”`;
      if (!given.checkpoint && given.file.size > opening.largestFileBytes) {
        problems.push(`${name} is over the limit of ${opening.largestFileBytes / 1e6} MB.`);
      } else {
        await request.open(given, kind).catch((error) => {
          problems.push(
            error instanceof DOMException ? `${name} could not be read.` : explainFailedCall(error),
          );
          if (error instanceof NeedsSize) unsized = given;
        });
      }
    }
    form.ariaBusy = null;
    placeProblem(
      fileLine,
      root,
      problems.length ? { words: problems.join(" "), field: unsized ? "config" : kind } : undefined,
    );
    if (unsized) askForSize(unsized);
  }

  /** @param {Chosen} given */
  function askForSize(given) {
    sizeBox = weightsSizeBox((weightsSize) => openEach([{ ...given, weightsSize }], [], "config"));
    fileLine.after(sizeBox);
    find(sizeBox, "input").focus();
  }

  root.addEventListener("focusin", () => request.warmUp(), { once: true });
  acceptDrops(article, openFiles);
  root.addEventListener("change", ({ target }) => lastChanged = new WeakRef(target ?? root), true);
  python.addEventListener("change", show, { signal });
  signal.addEventListener("abort", () => request.leave());
  address.onTravel = () => {
    const linked = address.settingsOf(IN_ADDRESS);
    clearFileProblem();
    const isLinkV1 = address.version === 1 && Object.keys(linked).length > 0;
    questions.travel(() => request.replace(linked, isLinkV1));
  };
  const linked = address.settingsOf(IN_ADDRESS);
  // An entry of the history is shown as it was left.
  const isSiteLink = !address.isRevisit && !address.isFromNewerRelease;
  questions.travel(() => {
    if (Object.keys(linked).length) request.replace(linked, address.version === 1);
    else if (isSiteLink && Object.keys(lastQuestion).length) request.replace(lastQuestion);
    else show();
  });
  // A link to one of the figures that come with the extras asks for those too.
  if (panels.find(isLinked)?.element.hidden) request.change({ extras: true });
}

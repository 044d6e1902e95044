// Puts one figure together: inputs, drawing, narration and control bar, around its Runner.

import { element } from "app/dom.js";
import { fillCard } from "figure/card.js";
import { Echo } from "figure/echo.js";
import { firstBeat } from "figure/first-beat.js";
import { Goals } from "figure/goals.js";
import { InputsPanel } from "figure/inputs-panel.js";
import { Loop } from "figure/loop.js";
import { followModel } from "figure/model-figure.js";
import { legend, Narration } from "figure/narration.js";
import { Player } from "figure/player.js";
import { Runner } from "figure/runner.js";
import { settingsInWords } from "figure/settings-words.js";
import { Stepper } from "figure/stepper.js";
import { Submissions } from "figure/submissions.js";
import { Tools } from "figure/tools.js";
import { FOLLOW, INSTANT } from "figure/tween.js";
import { Viewport } from "figure/viewport.js";
import { WaitBar } from "figure/wait-bar.js";
import { openInConsole } from "lab/links.js";
import { python as coursePython } from "python/client.js";

/**
 * @import { Page } from "app/router.js"
 * @import { Version } from "figure/model-figure.js"
 * @import { Motion } from "figure/tween.js"
 */

const PLAYERS = { calculator: Player, stepper: Stepper, loop: Loop };
// So many leave no room for the readouts beneath them.
const MANY_INPUTS = 6;

/**
 * @param {HTMLElement} host
 * @param {FigureSpec} spec
 * @param {(view: View<unknown, unknown>) => Picture} draw
 * @param {Page} page
 */
export function mountFigure(host, spec, draw, page) {
  /** @param {Version} version */
  const mount = (version) => mountVersion(host, version, draw, page);
  if (spec.takesRealModel) return followModel(host, spec, page, mount);
  mount({ python: coursePython, spec, linkName: host.dataset.figure ?? "", signal: page.signal });
}

/**
 * @param {HTMLElement} host
 * @param {Version} version
 * @param {(view: View<unknown, unknown>) => Picture} draw
 * @param {Page} page
 */
function mountVersion(host, { python, spec, linkName, signal }, draw, { lesson, address }) {
  const name = host.dataset.figure ?? "";
  const submissions = new Submissions(`${lesson.id}/${name}`, spec);
  const { step: linkedStep, time: linkedTime, ...inLink } = address.settingsOf(linkName);
  const isInAddress = Object.keys(inLink).length > 0;
  const linked = isInAddress ? { ...spec.formerDefaults, ...inLink } : submissions.latest();
  const viewport = new Viewport(signal), narration = new Narration();
  const problemLine = element("p", { class: "problem", role: "alert" });
  let isPrinting = false, isLoopPlaced = false;
  // Settings from a link or a guess are not the learner's, and meet no goal.
  let isPlayed = false;
  /** @type {(input: string, value: Value) => void} */
  const play = (input, value) => {
    isPlayed = true;
    runner.change(submissions.afterChanging(input, value));
  };
  const inputs = new InputsPanel(spec.inputs, play);
  const goals = new Goals({ lesson: lesson.id, figure: name }, spec.goals, () => {
    foldInputs();
    showFrame(INSTANT);
  }, signal);
  const guess = firstBeat(host, () => {
    isPlayed = false;
    if (!Object.keys(spec.guessCase).length) return;
    runner.change({ ...spec.defaultRun.settings, ...spec.guessCase });
  }, signal);
  const echo = new Echo(inputs.element, narration.caption, signal);
  const waitBar = new WaitBar(() => python.stop(runner));
  const player = new PLAYERS[spec.kind](host, (motion) => {
    isLoopPlaced = !player.isPlaying;
    showFrame(motion);
    if (!host.ariaBusy) rememberSettings();
  }, spec);
  // What the controls show. The run is an older one while settings do not go together.
  const link = () => address.linkTo(linkName, { ...runner.wanted, ...step() }, name);
  const openCode = () =>
    openInConsole(runner.run.python, { kind: "figure", name: spec.title, back: link() });
  const tools = new Tools({
    reset: () => runner.reset(),
    link,
    python: python === coursePython ? openCode : undefined, // The console has no real model.
  });
  const runner = new Runner(python, { lesson: lesson.id, figure: name }, spec, {
    onBusy() {
      host.ariaBusy = "true";
      tools.linkPanel.hidden = true;
      waitBar.begin();
    },
    onProgress: (share) => waitBar.showProgress(share),
    onRun(run) {
      waitBar.end();
      waitBar.begin();
      showRun(run, host.dataset.showing === "nothing" ? INSTANT : FOLLOW);
      if (isPlayed) goals.record(run);
    },
    onSettled({ problem, isDrawn }) {
      // A link's step may exist only in the run that the link asked for.
      if (host.dataset.showing === "nothing") goToLinkedStep();
      host.dataset.showing = isDrawn ? "result" : "old-result";
      viewport.element.toggleAttribute("data-dimmed", !isDrawn);
      // The picture that is left on show belongs to earlier settings.
      for (const button of saves) button.disabled = !isDrawn;
      if (isDrawn) submissions.save(runner.run.settings);
      problemLine.textContent = problem;
      if (problem || spec.kind !== "calculator") echo.hide();
      else echo.show(runner.run.frames[0].headline);
      inputs.show(runner.wanted);
      // No setting is hidden while it differs from its default, or needs to be mended.
      goals.unfold(isDrawn ? Object.keys(changedSettings()) : undefined);
      goals.unfold(runner.run.namedInputs);
      waitBar.end();
      rememberSettings();
      host.ariaBusy = null;
    },
  });

  /** @returns {Settings} */
  function step() {
    if (spec.kind === "loop") return isLoopPlaced ? { time: player.index } : {};
    return spec.kind === "stepper" && player.index ? { step: player.index + 1 } : {};
  }

  /** @returns {Settings} */
  function changedSettings() {
    const changed = Object.entries(runner.wanted)
      .filter(([input, value]) => String(value) !== String(spec.defaultRun.settings[input]));
    return Object.fromEntries(changed);
  }

  function rememberSettings() {
    const changed = changedSettings();
    // An address that left these out would open with their former defaults.
    const pinned = Object.keys(changed).length ? Object.keys(spec.formerDefaults) : [];
    for (const input of pinned) changed[input] = runner.wanted[input];
    address.remember(linkName, { ...changed, ...step() });
  }

  function goToLinkedStep() {
    if (spec.kind === "stepper" && /^\d+$/.test(linkedStep ?? "")) player.seek(+linkedStep - 1);
    if (spec.kind === "loop" && /^\d+$/.test(linkedTime ?? "")) player.seek(+linkedTime);
  }

  /** @param {Motion} motion */
  function showFrame(motion) {
    const { scene, frames } = runner.run,
      frame = frames[isPrinting ? player.telling : player.index];
    const folded = isPrinting ? undefined : goals.folded;
    const view = { scene, state: frame.state, previous: runner.previous?.scene, folded };
    viewport.show((size) => draw({ ...view, ...size }), frame.headline, motion);
    narration.show(frame, !(spec.kind === "loop" && player.isPlaying));
  }

  /**
   * @param {Run} run
   * @param {Motion} motion
   */
  function showRun(run, motion) {
    player.setCount(run.frames.length);
    showFrame(motion);
    tools.show(run);
    disableIdleInputs();
  }

  function foldInputs() {
    inputs.fold(goals.folded);
    const shown = spec.inputs.filter((input) => !goals.folded.has(input.name));
    host.toggleAttribute("data-many-inputs", shown.length >= MANY_INPUTS);
  }

  function disableIdleInputs() {
    inputs.disable((input) => python.state === "failed" || runner.run.idleInputs.includes(input));
  }

  const bar = element("div", { class: "control-bar" }, player.element, tools.element);
  const saves = fillCard(host, {
    spec,
    viewport,
    player,
    tools,
    lead: [...guess ? [guess] : [], ...spec.goals.length ? [goals.element] : []],
    inputs: inputs.element,
    body: [
      problemLine,
      element("div", { class: "stage" }, viewport.element, legend(spec), waitBar.element),
      // Buttons that are pressed again and again stand above the caption, whose height varies.
      ...(spec.kind === "calculator" ? [narration.element, bar] : [bar, narration.element]),
    ],
    frames: () => runner.run.frames,
    settingsInWords: () => settingsInWords(spec.inputs, runner.run),
    onPrint(isOnPaper) {
      isPrinting = isOnPaper;
      showFrame(INSTANT);
    },
  }, signal);
  host.append(echo.element);
  player.attach(viewport.element, signal);
  inputs.show(runner.wanted);
  foldInputs();
  showRun(runner.run, INSTANT);
  const isLinkedTo = address.target === name || isInAddress;
  if (isLinkedTo && !address.isRevisit) goals.unfold();
  host.addEventListener("present", () => goals.unfold(), { signal });
  // A shape with `data-sets="INPUT=VALUE"` is a second way to work that control.
  viewport.element.addEventListener("click", ({ target }) => {
    const shape = /** @type {Element} */ (target).closest("[data-sets]");
    const [input, value] = shape?.getAttribute("data-sets")?.split("=") ?? [];
    if (input) play(input, value);
  });
  // How a page brings back settings that the learner kept.
  host.addEventListener("restore", (event) => {
    runner.change(/** @type {CustomEvent} */ (event).detail);
  }, { signal });
  python.addEventListener("change", disableIdleInputs, { signal });
  signal.addEventListener("abort", () => (python.release(runner), waitBar.end()));

  const isDefault = Object.entries(linked).every(([k, v]) =>
    String(v) === String(runner.wanted[k])
  );
  host.dataset.showing = isDefault ? "result" : "nothing";
  if (isDefault) goToLinkedStep();
  else runner.change(linked);
}

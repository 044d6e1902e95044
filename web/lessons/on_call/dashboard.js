// The launch line, the objectives, and the views to look through: charts that play, and logs.

import { element, findAll } from "app/dom.js";
import { Loop } from "figure/loop.js";
import { INSTANT, prefersStillness } from "figure/tween.js";
import { Viewport } from "figure/viewport.js";
import { drawCharts, scrapeAt } from "lessons/on_call/charts.js";

/** @import { IncidentView, Tile } from "lessons/on_call/shapes.js" */

const SWEEP_SECONDS = 3;
const LOG_VIEW = "Start-up log";

/** @type {(parts: string[], found: string[]) => HTMLElement} */
const launchLine = (parts, found) =>
  element(
    "p",
    {},
    parts.flatMap((part) => [element(found.includes(part) ? "span" : "mark", {}, part), " "]),
  );

/** @param {Tile} tile */
const tile = ({ label, value, was, isMet }) =>
  element(
    "div",
    { "data-tone": isMet === null ? "plain" : isMet ? "compute" : "stall" },
    element("dt", {}, label),
    element(
      "dd",
      {},
      was && was !== value && element("small", {}, `${was} → `),
      element("b", {}, value),
      isMet !== null &&
        element(
          "span",
          { role: "img", "aria-label": isMet ? "met" : "missed" },
          isMet ? " ✓" : " ✗",
        ),
    ),
  );

/** @param {string} words */
const textLine = (words) =>
  element(
    "p",
    { "data-level": words.match(/^(#|ERROR|WARNING)/)?.[1] },
    words.replace(/^# /, "") || " ",
  );

export class Dashboard {
  #launch = element("div", { class: "launch", role: "group", "aria-label": "Launch line" });
  #tiles = element("dl", { class: "objectives" });
  #views = element("form", { class: "views", role: "radiogroup", "aria-label": "View" });
  #text = element("div", { class: "log", tabindex: 0, hidden: true });
  #before = element("li", { class: "key-before" }, "Before your change");
  #key = element(
    "ul",
    { class: "legend" },
    element("li", { class: "key-slo" }, "Above the SLO's limit"),
    this.#before,
  );
  #chosen = "";
  /** @type {IncidentView | undefined} */
  #incident;
  /** @type {number | undefined} The scrape under the mouse. */
  #pointed;
  #width = 0;
  #isPrinting = false;

  /**
   * @param {HTMLElement} host
   * @param {number} scrapes
   * @param {AbortSignal} signal
   */
  constructor(host, scrapes, signal) {
    this.viewport = new Viewport(signal);
    const spec = {
      loopSeconds: SWEEP_SECONDS,
      loopPoster: 1,
      defaultRun: { frames: Array(scrapes) },
    };
    this.player = new Loop(host, () => this.#draw(), /** @type {FigureSpec} */ (spec));
    this.player.repeats = false;
    this.player.setCount(scrapes);
    const bar = element("div", { class: "view-bar" }, this.#views, this.#key);
    const stage = element("div", { class: "stage" }, bar, this.viewport.element, this.#text);
    this.player.attach(stage, signal);
    this.element = element("div", { class: "dashboard" }, this.#launch, this.#tiles, stage);
    this.viewport.element.addEventListener("pointermove", (event) => this.#point(event));
    this.viewport.element.addEventListener("pointerleave", () => this.#point());
    for (const type of ["beforeprint", "afterprint"]) {
      addEventListener(type, () => (this.#isPrinting = type === "beforeprint", this.#draw()), {
        signal,
      });
    }
  }

  /**
   * @param {IncidentView} incident
   * @param {boolean} isNewRun
   */
  show(incident, isNewRun) {
    const { charts, texts, name, hasStarted, launch, foundLaunch } = incident;
    const last = this.#incident, names = [...Object.keys(charts), ...Object.keys(texts)];
    this.#incident = incident;
    if (!last) this.#views.append(...names.map((each) => this.#tab(each)));
    if (name !== last?.name || hasStarted && !last.hasStarted) this.#chosen = names[0];
    else if (!hasStarted && isNewRun) this.#chosen = LOG_VIEW;
    this.#launch.replaceChildren(...launch.map((parts, i) => launchLine(parts, foundLaunch[i])));
    this.#tiles.replaceChildren(...incident.tiles.map(tile));
    if (isNewRun && hasStarted && !prefersStillness()) {
      this.player.goTo(0);
      this.player.setPlaying(true);
    } else if (isNewRun) this.player.seek(Infinity);
    this.#showView();
  }

  /** @param {string} name */
  #tab(name) {
    const change = () => (this.#chosen = name, this.#showView());
    return element(
      "label",
      {},
      element("input", { type: "radio", name: "view", value: name, change }),
      name,
    );
  }

  #showView() {
    if (!this.#incident) return;
    const { texts, charts, hasStarted } = this.#incident, lines = texts[this.#chosen];
    for (const radio of this.#views.querySelectorAll("input")) {
      radio.checked = radio.value === this.#chosen;
    }
    [this.#text.hidden, this.viewport.element.hidden] = [!lines, Boolean(lines)];
    this.#text.replaceChildren(...lines?.map(textLine) ?? []);
    this.#key.hidden = Boolean(lines);
    const shown = charts[this.#chosen] ?? [];
    this.#before.hidden = !shown.some(({ before }) => before.length);
    this.#key.firstElementChild?.toggleAttribute("hidden", !hasStarted || !shown[0]?.target);
    const isIdle = Boolean(lines) || !hasStarted;
    if (isIdle) this.player.seek(Infinity);
    for (const each of findAll(this.player.element, "input, button")) {
      each.toggleAttribute("disabled", isIdle);
    }
    this.#draw();
  }

  /** @param {PointerEvent} [event] */
  #point(event) {
    const left = this.viewport.element.getBoundingClientRect().left, clock = this.#incident?.clock;
    const isReading = event?.pointerType === "mouse" && clock && !this.player.isPlaying;
    const pointed = isReading ? scrapeAt(event.clientX - left, this.#width, clock) : undefined;
    if (pointed === this.#pointed) return;
    this.#pointed = pointed;
    this.#draw();
  }

  #draw() {
    const charts = this.#incident?.charts[this.#chosen];
    if (!charts || !this.#incident) return;
    const { clock } = this.#incident;
    const at = this.#isPrinting ? this.player.telling : this.#pointed ?? this.player.index;
    const values = charts.map(({ title, lines }) =>
      `${title}: ${
        lines.map(({ label, words }) => `${label} ${words[at]}`.trim()).join(", ") || "no data"
      }.`
    );
    const description = `At ${(at + 1) * clock.scrapeS} s. ${values.join(" ")}`;
    this.viewport.show(
      ({ width }) => drawCharts(charts, clock, at, this.#width = width),
      description,
      INSTANT,
    );
  }
}

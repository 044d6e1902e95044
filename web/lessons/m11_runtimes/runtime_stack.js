// A map of who does each of twelve jobs. One job is opened below it: run without, and with.

import { colour, tint } from "figure/colours.js";
import { firstThatFits, textWidth } from "figure/labels.js";
import { group, line, path, rect, text, times } from "figure/svg.js";
import { pool, routes, tiers } from "lessons/m11_runtimes/jobs_in_memory.js";
import { levels, product, template, traffic } from "lessons/m11_runtimes/jobs_in_the_model.js";
import { lanes, passes } from "lessons/m11_runtimes/jobs_in_time.js";
import { note, PANEL } from "lessons/m11_runtimes/parts.js";
import { lines, signs } from "lessons/m11_runtimes/stack_lines.js";

/**
 * @import { Card, Project } from "lessons/m11_runtimes/stack_lines.js"
 * @typedef {{key: string, label: string, layer: number}} Job
 * @typedef {{layers: string[], jobs: Job[], projects: Project[], route: number[]}} Scene
 * @typedef {{title: string, result: string}} Side It also has what its drawing takes.
 * @typedef {{job: number, cards: Card[], drawing: string, measure: string, sides: Side[]}} State
 */

/** @type {Record<string, (side: never, width: number) => Shapes>} */
const DRAWINGS = { routes, lanes, template, pool, tiers, passes, levels, product, traffic };
const NAMES = 88, LINE = 17, ENGINE_LINE = 22, SIDE = PANEL + 32, CARD = 62;

/** @type {(scene: Scene, open: number, edges: number[]) => Shapes} */
function layerBrackets({ layers, jobs }, open, edges) {
  return layers.map((name, i) => {
    const left = edges[jobs.findIndex(({ layer }) => layer === i)] + 2;
    const long = edges[jobs.findLastIndex(({ layer }) => layer === i) + 1] - 2 - left;
    const bold = jobs[open].layer === i, style = { size: 12, bold };
    const wordings = [name, name.split(" ")[0], `${name.slice(0, 3)}.`];
    const words = firstThatFits(wordings, long + (name.startsWith("API") ? 9 : 0), style);
    return group(
      { key: name, x: left },
      note(words, long / 2, 8, { ...style, fill: bold ? colour.ink : colour.soft }),
      path(`M0 23v-4H${long}v4`, { stroke: bold ? colour.ink : colour.faint }),
    );
  });
}

/** @type {(state: State, index: number, width: number) => Shapes} */
function side({ drawing, measure, sides }, index, width) {
  const { title, result } = sides[index], left = index ? 38 : 60, small = { size: 12 };
  const right = width - textWidth(result, { bold: true }) - 6;
  const words = firstThatFits([measure], right - left - textWidth(title) - 16, small);
  return [
    text(index ? "With" : "Without", 0, 0, { bold: true }),
    text(title, left, 0),
    text(words, right, 0, { ...small, anchor: "end", fill: colour.soft }),
    text(result, width, 0, { bold: true, anchor: "end" }),
    group({ y: 18 }, DRAWINGS[drawing](/** @type {never} */ (sides[index]), width)),
  ];
}

/** @type {(card: Card, width: number) => Shapes} */
function signpost(card, width) {
  const isUsed = card.role === "used", fill = isUsed ? colour.token : colour.soft;
  return [
    text(card.project, 0, -31, { bold: true, fill }),
    text(card.byDefault, width, -32, { size: 11, anchor: "end" }),
    line(0, 0, width, 0, { stroke: isUsed ? fill : colour.line }),
    signs(card, width),
  ];
}

/**
 * @param {View<Scene, State>} view
 * @returns {Picture}
 */
export default function draw({ scene, state, width }) {
  const { jobs, projects, route } = scene, open = state.job, across = width < 680 ? 1 : 2;
  const pitch = (width - NAMES) / jobs.length, isLabelled = across > 1;
  const edges = times(jobs.length + 1, (i) => NAMES + i * pitch);
  const stops = edges.map((x) => x + pitch / 2);
  let y = isLabelled ? 40 : 20;
  const rows = projects.map(({ defaults }) => y += defaults.length ? ENGINE_LINE : LINE);
  const top = rows[rows.length - 1] + 16, foot = top + 12 + SIDE * 2 / across;
  const pad = width > 800 ? 16 : 8, room = width / across - 2 * pad;
  const fill = tint(colour.plain, 0.07);
  /** @type {(index: number, y: number, height: number) => {x: number, y: number}} */
  const cell = (index, y, height) => ({
    x: pad + index % across * width / across,
    y: y + Math.floor(index / across) * height,
  });
  return {
    height: foot + 1 + CARD * Math.ceil(state.cards.length / across),
    shapes: [
      rect({ key: "tab", x: edges[open], y: 26, width: pitch, height: top - 10, rx: 6, fill }),
      rect({ x: 0, y: top, width, height: foot - top, rx: 8, fill }),
      layerBrackets(scene, open, edges),
      isLabelled && jobs.map(({ label }, i) =>
        note(label, stops[i], 38, {
          size: pitch < 60 ? 11 : 12,
          fill: i === open ? colour.ink : colour.soft,
        })
      ),
      group({ key: "map" }, lines(projects, route, open, { edges, stops, rows })),
      times(
        2,
        (i) => group({ key: `${open} ${i}`, ...cell(i, top + 20, SIDE) }, side(state, i, room)),
      ),
      state.cards.map((card, i) =>
        group({ key: card.project, ...cell(i, foot + 44, CARD) }, signpost(card, room))
      ),
    ],
  };
}

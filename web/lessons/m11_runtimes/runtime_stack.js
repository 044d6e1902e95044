// Twelve jobs side by side, one of them opened to show what it does, over a map of who does it.

import { colour, tint } from "figure/colours.js";
import { firstThatFits } from "figure/labels.js";
import { group, line, path, rect, text, times } from "figure/svg.js";
import { SKETCH } from "lessons/m11_runtimes/job_runs.js";
import { SKETCHES } from "lessons/m11_runtimes/job_sketches.js";
import { note } from "lessons/m11_runtimes/parts.js";
import { lines, signs } from "lessons/m11_runtimes/stack_lines.js";

/**
 * @import { ToyRun } from "lessons/m11_runtimes/job_runs.js"
 * @import { Card, Project } from "lessons/m11_runtimes/stack_lines.js"
 * @typedef {{key: string, title: string, layer: number}} Job
 * @typedef {{
 *   layers: string[], jobs: Job[], projects: Project[], route: number[], toy: ToyRun
 * }} Scene
 * @typedef {{job: number, cards: Card[]}} State
 */

const NAMES = 88, SIGN = 47;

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

/** @type {(scene: Scene, open: number, centre: number, y: number) => Shape} */
function sketch({ jobs, toy }, open, centre, y) {
  const { key, title } = jobs[open];
  return group(
    { key, x: centre - SKETCH.width / 2, y },
    note(title, SKETCH.width / 2, 0, { size: 16, bold: true, fill: colour.ink }),
    group({ y: 17 }, SKETCHES[key](toy)),
  );
}

/** @type {(x: number, y: number, width: number, height: number) => Shape} */
const opening = (x, y, width, height) =>
  rect({ key: "open", x, y, width, height, rx: 8, fill: tint(colour.plain, 0.07) });

/** @type {(scene: Scene, state: State, width: number) => Picture} */
function stacked(scene, { job: open, cards }, width) {
  const count = scene.jobs.length, pitch = (width - NAMES) / count, top = 186, foot = top + 166;
  const edges = times(count + 1, (i) => NAMES + i * pitch);
  const stops = edges.map((x) => x + pitch / 2), rows = scene.projects.map((_, i) => 38 + 22 * i);
  return {
    height: foot + 62 * cards.length,
    shapes: [
      sketch(scene, open, width / 2, 10),
      group(
        { key: "map", y: top },
        opening(edges[open], 25, pitch, 137),
        layerBrackets(scene, open, edges),
        lines(scene.projects, scene.route, open, { edges, stops, rows }),
      ),
      cards.map((card, i) => {
        const fill = card.role === "used" ? colour.token : colour.soft;
        return group(
          { key: card.project, y: foot + 42 + 62 * i },
          text(card.project, 0, -30, { bold: true, fill }),
          line(0, 0, width, 0, { stroke: card.role === "used" ? fill : colour.line }),
          signs(card, width),
        );
      }),
    ],
  };
}

/**
 * @param {View<Scene, State>} view
 * @returns {Picture}
 */
export default function draw({ scene, state, width }) {
  if (width < 690) return stacked(scene, state, width);
  const { jobs, projects } = scene, open = state.job, top = 220;
  const wide = Math.min(430, 0.58 * width), shut = (width - NAMES - wide) / (jobs.length - 1);
  const edges = times(jobs.length + 1, (i) => NAMES + i * shut + (i > open ? wide - shut : 0));
  const stops = edges.map((x, i) => x + (i === open ? 18 : shut / 2));
  const cards = projects.map(({ name }) => state.cards.find((card) => card.project === name));
  let height = top;
  const rows = cards.map((card) => (height += card ? SIGN : 20) - (card ? 20 : 10));
  return {
    height: height + 2,
    shapes: [
      opening(edges[open] + 1, 27, wide - 2, height - 26),
      layerBrackets(scene, open, edges),
      jobs.map(({ key, title }, i) =>
        i !== open && group(
          { key: `spine ${key}`, x: stops[i], y: top - 8 },
          line(0, 0, 0, height - top - 6, { stroke: colour.grid }),
          rect({
            x: 1 - shut / 2,
            y: -185,
            width: shut - 2,
            height: 185,
            rx: 5,
            fill: colour.panel,
          }),
          group({ rotate: -90 }, text(title, 10, 0, { fill: colour.soft })),
        )
      ),
      sketch(scene, open, edges[open] + wide / 2, 45),
      group({ key: "map" }, lines(projects, scene.route, open, { edges, stops, rows })),
      cards.map((card, i) =>
        card &&
        group({ key: card.project, x: edges[open] + 32, y: rows[i] }, signs(card, wide - 42))
      ),
    ],
  };
}

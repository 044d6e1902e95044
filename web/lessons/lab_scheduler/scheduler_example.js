// A timeline for each policy, and a chart of where each stands against the goal.

import { plot, ruler, scale } from "figure/charts.js";
import { colour, tint } from "figure/colours.js";
import { paragraph } from "figure/labels.js";
import { circle, group, hatched, line, rect, text } from "figure/svg.js";

/**
 * A request is the times of its arrival, its seat, its first token and its end.
 * @typedef {{
 *   label: string, requests: number[][], mean: number, longest: number, summary: string,
 *   meetsGoal: boolean
 * }} Lane
 * @typedef {{lanes: Lane[], goal: {mean: number, longest: number}}} State
 */

const CHART = 250;
/** @type {(seconds: number) => string} */
const format = (seconds) => `${seconds} s`;

/**
 * @param {Lane} lane
 * @param {number} width
 * @param {number} endS
 * @param {number} pitch Of its rows.
 */
function timeline({ label, requests, summary, meetsGoal }, width, endS, pitch) {
  const axis = { from: 0, to: endS, format }, x = scale(axis, 4, width - 4);
  const top = 42, floor = top + requests.length * pitch + 2;
  const rows = requests.map(([arrival, seated, first, end], i) => {
    /** @type {(from: number, to: number) => Box} */
    const span = (from, to) => ({
      x: x(from),
      y: top + i * pitch,
      width: Math.max(1, x(to) - x(from)),
      height: pitch - 2.5,
    });
    return [
      x(seated) - x(arrival) > 1 && hatched(span(arrival, seated)),
      rect({ ...span(first, end), fill: colour.token }),
      rect({ ...span(seated, first), fill: colour.compute }),
    ];
  });
  const verdict = { size: 12, fill: meetsGoal ? colour.compute : colour.soft };
  return [
    text(label, 4, 9, { bold: true }),
    text(`${meetsGoal ? "✓ " : ""}Wait: ${summary}`, 4, 27, verdict),
    rows,
    line(4, floor, width - 4, floor),
    ruler(axis, 4, width - 4, floor),
  ];
}

/**
 * @param {State} state
 * @param {Box} box
 */
function tradeOff({ lanes, goal }, box) {
  const [mean, longest] = [lanes.map((lane) => lane.mean), lanes.map((lane) => lane.longest)];
  const { x, y, area, axes } = plot(
    box,
    { from: 0, to: 1.2 * Math.max(...mean), format, title: "Mean wait" },
    { from: 0, to: 1.3 * Math.max(...longest), format, title: "Longest wait" },
  );
  const corner = { x: area.x, y: y(goal.longest) };
  const zone = { ...corner, width: x(goal.mean) - area.x, height: y(0) - corner.y };
  const style = { size: 12, bold: true, anchor: /** @type {const} */ ("middle") };
  return [
    axes,
    rect({ ...zone, fill: tint(colour.compute, 0.12), stroke: colour.compute }),
    text("The goal", zone.x + 8, y(0) - 13, { ...style, anchor: "start", fill: colour.compute }),
    lanes.map(({ label, mean, longest, meetsGoal }, i) => {
      // The first policy's name hangs under its dot and the second's stands over it, so the
      // learner's can always find a free side.
      const isOwn = i > 1, [dotX, dotY] = [x(mean), y(longest)];
      const isUnder = i === 0 || meetsGoal || (isOwn && Math.abs(dotY - y(lanes[1].longest)) < 30);
      const lines = paragraph(label, 0, 0, 92, style).length;
      const top = isUnder ? dotY + 17 : dotY - 1 - 16 * lines;
      const dot = { r: isOwn ? 7 : 5, fill: isOwn ? colour.token : colour.soft };
      return [
        circle({ cx: dotX, cy: dotY, ...dot, stroke: colour.stage }),
        paragraph(label, Math.min(dotX, box.x + box.width - 46), top, 92, style),
      ];
    }),
  ];
}

/**
 * @param {View<undefined, State>} view
 * @returns {Picture}
 */
export default function draw({ state, width, narrow }) {
  const { lanes } = state, columns = narrow ? 1 : 2, pitch = narrow ? 7.5 : 9;
  const endS = Math.max(...lanes.flatMap((lane) => lane.requests.flat()));
  const panel = (width - 36 * (columns - 1)) / columns;
  const tall = 84 + lanes[0].requests.length * pitch;
  /** @param {number} index */
  const place = (index) => ({
    x: index % columns * (panel + 36),
    y: Math.floor(index / columns) * tall,
  });
  const last = place(lanes.length), isAlone = last.x === 0;
  const chart = { ...last, width: isAlone ? width : panel, height: isAlone ? CHART : tall };
  return {
    shapes: [
      lanes.map((lane, i) => group({ key: i, ...place(i) }, timeline(lane, panel, endS, pitch))),
      tradeOff(state, chart),
    ],
    height: chart.y + chart.height,
  };
}

// One query's row: its scores under the running maximum, their weights, and the running totals.

import { scale } from "figure/charts.js";
import { colour, tint } from "figure/colours.js";
import { matrix } from "figure/matrix.js";
import { circle, group, line, path, rect, text } from "figure/svg.js";

/** @import { Scene, State } from "lessons/m05_kernels/online_softmax.js" */

const QUIET = { size: 12, fill: colour.soft };
const VALUE = { size: 11, anchor: /** @type {const} */ ("middle") };
const FLOOR = 262;
const TALLEST = 72;

/** @type {(key: number, state: State) => string} Keys whose scores have been dropped are pale. */
const shade = (key, { keys, result }) =>
  tint(colour.attention, key >= keys[0] || result ? 1 : 0.45);

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {number} pitch
 * @returns {Shapes}
 */
function scoreChart({ range, k }, state, pitch) {
  const { scores, maxima, keys, maximum } = state, tile = keys[1] - keys[0];
  const y = scale({ from: Math.min(0, range[0]), to: Math.max(0, range[1]) }, 124, 32);
  const stairs = maxima.map((m, i) => `${i ? "V" : "M0 "}${y(m)}H${(i + 1) * tile * pitch}`);
  return [
    line(0, y(0), k.length * pitch, y(0)),
    path(stairs.join(""), { stroke: colour.ink, strokeWidth: 1.5, strokeDasharray: "4 4" }),
    text("Scores, and their maximum so far", 0, 10, QUIET),
    text(maximum, k.length * pitch, 10, { bold: true, anchor: "end" }),
    scores.map((score, key) =>
      group(
        { key, x: (key + 0.5) * pitch },
        line(0, y(0), 0, y(score), { stroke: shade(key, state), strokeWidth: 2 }),
        circle({ cy: y(score), r: 5, fill: shade(key, state) }),
        text(String(score).replace("-", "−"), 0, 141, VALUE),
      )
    ),
  ];
}

/**
 * @param {State} state
 * @param {number} pitch
 * @param {number} width
 * @returns {Shapes}
 */
function weightChart(state, pitch, width) {
  const bar = { x: -0.32 * pitch, width: 0.64 * pitch, rx: 2 };
  return [
    text("Weights, exp(score − m)", 0, FLOOR - TALLEST - 22, QUIET),
    line(0, FLOOR, width, FLOOR),
    state.weights.map((weight, key) => {
      const [now, was] = [weight, state.before[key] ?? 0].map((each) => TALLEST * each);
      const outline = { fill: "none", stroke: colour.faint, strokeDasharray: "3 3" };
      return group(
        { key, x: (key + 0.5) * pitch, y: FLOOR },
        was > now + 1 && rect({ ...bar, ...outline, key: "was", y: -was, height: was }),
        rect({ ...bar, y: -now - 1, height: now + 1, fill: shade(key, state) }),
        text(weight.toFixed(2), 0, 11, { ...VALUE, fill: colour.soft }),
      );
    }),
  ];
}

/**
 * All that the kernel keeps: the weights as one sum, and the values that they have mixed.
 * @param {Scene} scene
 * @param {State} state
 * @param {number} width
 * @param {boolean} isStacked
 * @returns {Shapes}
 */
function totals({ largestSum, naive, query, queries }, state, width, isStacked) {
  const { weights, sum, mixed, result } = state, unit = width / largestSum;
  const cell = isStacked ? 40 : 37,
    style = { cell, cellHeight: 24, tone: colour.token, print: 2, peak: 6 };
  const [second, third, lower] = isStacked
    ? [width - 4 * cell, width - 4 * cell, 52]
    : [(width - 4 * cell) / 2, width - 4 * cell, 0];
  const verdict = { bold: true, fill: result?.isRight ? colour.compute : colour.stall };
  let x = 0;
  return [
    text("Kept: their sum", 0, 0, QUIET),
    text(sum, width, 0, { bold: true, anchor: "end" }),
    rect({ x: 0, y: 12, width, height: 16, rx: 2, fill: colour.grid }),
    weights.map((weight, key) => {
      x += weight * unit;
      return rect({
        key,
        x: x - weight * unit,
        y: 12,
        width: weight * unit - 0.7,
        height: 16,
        fill: shade(key, state),
      });
    }),
    text("Kept: Σ weight × value", 0, 48, QUIET),
    matrix([mixed], { ...style, x: 0, y: 60 }),
    text("÷ L, at the end", second, 48, QUIET),
    matrix([result?.rows[query - queries[0]] ?? mixed.map(() => null)], {
      ...style,
      x: second,
      y: 60,
    }),
    text("Naive attention", third, 48 + lower, QUIET),
    matrix([naive], { ...style, x: third, y: 60 + lower }),
    result &&
    text(result.isRight ? "same" : "differs", width, 48 + lower, { ...verdict, anchor: "end" }),
  ];
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {number} width
 * @param {boolean} isStacked The totals take two lines.
 * @returns {Shapes}
 */
export function followedRow(scene, state, width, isStacked) {
  const pitch = width / scene.k.length, [first, stop] = state.keys;
  const band = { x: first * pitch, width: (stop - first) * pitch, rx: 6 };
  const unread = width - stop * pitch;
  return [
    [{ y: 21, height: 129 }, { y: FLOOR - TALLEST - 10, height: TALLEST + 31 }].map((chart) =>
      group(
        {},
        !state.result && rect({ ...band, ...chart, key: "tile", fill: tint(colour.memory, 0.14) }),
        unread > 0 && rect({
          ...{ ...chart, key: "unread", x: stop * pitch + 3, width: unread - 3, rx: 6 },
          ...{ fill: "none", stroke: colour.line, strokeDasharray: "2 4" },
        }),
      )
    ),
    unread > 70 &&
    text("not read yet", width - unread / 2, FLOOR - TALLEST / 2, {
      ...VALUE,
      size: 12,
      fill: colour.faint,
    }),
    group({ key: "scores" }, scoreChart(scene, state, pitch)),
    group({ key: "weights" }, weightChart(state, pitch, width)),
    group({ key: "totals", y: FLOOR + 40 }, totals(scene, state, width, isStacked)),
  ];
}

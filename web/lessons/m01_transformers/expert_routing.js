// A row for each expert: its row of the router, its score, its weights, and the tokens it was sent.

import { colour, tint } from "figure/colours.js";
import { matrix } from "figure/matrix.js";
import { seams } from "figure/pass.js";
import { arrow, group, hatched, line, path, rect, text } from "figure/svg.js";
import { chip, dropWire, SHADES } from "figure/tokens.js";

/**
 * @typedef {{
 *   pieces: string[], vectors: number[][], router: number[][], bias: number[], scores: number[][],
 *   chosen: number[][], most: number
 * }} Scene
 * @typedef {{routed: number, loads: number[], even: number}} State
 */

const CHIP_PITCH = 62, TOP = 112, QUIET = { size: 12, fill: colour.soft };
const MIDDLE = /** @type {const} */ ("middle"), END = /** @type {const} */ ("end");

/** @type {(pieces: string[], now: number, middle: number, width: number) => Shapes} */
function tape(pieces, now, middle, width) {
  return pieces.map((piece, i) => {
    const box = {
      x: middle + (i - now - 0.5) * CHIP_PITCH + 3,
      y: 2,
      width: CHIP_PITCH - 6,
      height: 26,
    };
    const style = { key: i, solid: i === now, tone: i < now ? colour.faint : colour.token };
    return box.x > 0 && box.x + box.width < width && chip(piece, box, style);
  });
}

/**
 * The token's vector over the router, so that each of its numbers stands over those it multiplies.
 * @type {(scene: Scene, state: State, width: number, row: number) => Shapes}
 */
function scoring({ vectors, router, scores, chosen, bias }, { routed, loads }, width, row) {
  const now = routed - 1, wide = 0.5 * width, cell = wide / router[0].length, peak = SHADES;
  const start = wide + 8,
    expert = width - 43,
    reach = expert - start - 44,
    thick = Math.min(18, row - 5);
  return [
    text("Its vector", 0, 46, { ...QUIET, fill: colour.token }),
    matrix([vectors[now]], { x: 0, y: 56, cell, cellHeight: 22, tone: colour.token, peak }),
    text("× the router", 0, TOP - 13, { bold: true, fill: colour.weights }),
    text(bias.some(Boolean) ? "= scores + bias" : "= scores", start, TOP - 13, { bold: true }),
    text("Experts", width, TOP - 13, { bold: true, anchor: END }),
    bias.some(Boolean) &&
    text("Ticks: before the bias", start, TOP + loads.length * row + 7, { ...QUIET, size: 11 }),
    router.map((weights, e) => {
      const isChosen = chosen[now].includes(e), score = scores[now][e], tall = row - 5;
      const length = reach * Math.max(0, score), plain = start + reach * (score - bias[e]);
      const box = { x: expert, y: -tall / 2, width: 42, height: tall };
      return group(
        { key: e, y: TOP + (e + 0.5) * row },
        matrix([weights], {
          x: 0,
          y: -tall / 2,
          cell,
          cellHeight: tall,
          tone: colour.weights,
          peak,
          opacity: isChosen ? 1 : 0.5,
        }),
        rect({
          x: start,
          y: -thick / 2,
          width: length,
          height: thick,
          fill: isChosen ? colour.compute : colour.line,
        }),
        bias[e] !== 0 && line(plain, -thick / 2 - 2, plain, thick / 2 + 2, { stroke: colour.ink }),
        text(score.toFixed(2).replace("-", "−"), Math.max(start + length, plain) + 4, 0, {
          size: 11,
          bold: isChosen,
          fill: isChosen ? colour.ink : colour.faint,
        }),
        isChosen &&
          arrow(Math.min(expert - 9, Math.max(start + length, plain) + 31), 0, expert - 2, 0, {
            stroke: colour.compute,
            strokeWidth: 2,
          }),
        chip(`${row > 24 ? "MLP " : ""}${e + 1}`, box, {
          size: 11,
          solid: loads[e] > 0,
          tone: isChosen ? colour.compute : colour.weights,
        }),
      );
    }),
  ];
}

/**
 * A column for each token, marked in the rows of its experts. Then each row, pushed together.
 * @type {(scene: Scene, state: State, width: number, row: number) => Shapes}
 */
function dispatch({ chosen, most }, { routed, loads, even }, width, row) {
  const grid = 0.66 * width,
    cell = grid / chosen.length,
    tall = row - 5,
    height = loads.length * row;
  const start = grid + 12, each = (width - start - 20) / most, fair = start + even * each;
  /** @type {(token: number) => string} */
  const marks = (token) =>
    chosen[token].map((e) =>
      `M${(token * cell).toFixed(1)} ${e * row + 2.5}h${cell}v${tall}h${-cell}z`
    ).join("");
  const earlier = chosen.slice(0, routed - 1).map((_, token) => marks(token)).join("");
  return [
    text("The batch: a column for each token", 0, -13, width > 400 ? { bold: true } : QUIET),
    loads.map((_, e) =>
      rect({ x: 0, y: e * row + 2.5, width: grid, height: tall, fill: tint(colour.grid, 0.7) })
    ),
    path(earlier, { fill: colour.token, "data-still": true }),
    path(marks(routed - 1), { fill: colour.compute, "data-still": true }),
    seams({ x: 0, y: 0, width: grid, height }, chosen.length, 1),
    rect({
      key: "now",
      x: (routed - 1) * cell - 1,
      y: 0,
      width: cell + 2,
      height,
      rx: 2,
      fill: "none",
      stroke: colour.ink,
    }),
    loads.map((load, e) => {
      const pile = { x: start, y: e * row + 2.5, width: load * each, height: tall };
      const over = { ...pile, x: fair, width: (load - even) * each };
      return group(
        { key: e },
        rect({ ...pile, fill: colour.token }),
        seams(pile, load || 1, 1),
        load > even && [rect({ ...over, fill: tint(colour.stall, 0.3) }), hatched(over)],
        text(load, start + Math.max(load, even) * each + 4, (e + 0.5) * row, {
          size: 12,
          bold: true,
        }),
      );
    }),
    text("Its load", start, -13, { bold: true }),
    line(fair, 0, fair, height + 5, { key: "even", stroke: colour.ink, strokeDasharray: "4 4" }),
    text("even share", Math.min(fair, width - 32), height + 14, { ...QUIET, anchor: MIDDLE }),
  ];
}

/**
 * @param {View<Scene, State>} view
 * @returns {Picture}
 */
export default function draw({ scene, state, width, narrow }) {
  const experts = state.loads.length, rows = narrow ? 160 + 5 * experts : 304, row = rows / experts;
  const side = narrow ? width : Math.max(310, 0.42 * width), left = narrow ? 0 : side + 16;
  const lower = narrow ? TOP + rows + 42 : TOP, middle = narrow ? width / 2 : side + 0.1 * width;
  return {
    height: lower + rows + 24,
    shapes: [
      group({ key: "tape" }, tape(scene.pieces, state.routed - 1, middle, width)),
      dropWire(middle, 28, 0.4 * side, 55, { stroke: colour.token, strokeWidth: 2 }),
      group({ key: "scoring" }, scoring(scene, state, side, row)),
      group({ key: "dispatch", x: left, y: lower }, dispatch(scene, state, width - left, row)),
    ],
  };
}

// For each model: the vectors that one token stores, and the free memory cut into users.

import { colour, tint } from "figure/colours.js";
import { clamp, group, hatched, path, rect, text, times } from "figure/svg.js";

/**
 * @typedef {{
 *   label: string, layers: number, kvHeads: number, shape: string, window: string,
 *   users: number, share: number, result: string, truth: string
 * }} Row
 */

const BAR = 40;
const THINNEST_SLICE = 2.5;

/**
 * The keys beside the values: a column for each layer, and a row for each KV head.
 * @param {Row} row
 * @param {number} cell
 */
function oneToken({ layers, kvHeads }, cell) {
  const side = cell - 0.8;
  const squares = times(
    layers * kvHeads,
    (i) => `M${i % layers * cell} ${Math.floor(i / layers) * cell}h${side}v${side}h${-side}z`,
  );
  return ["K", "V"].map((letter, i) =>
    group(
      { x: 16 + i * (layers * cell + 24) },
      text(letter, -5, 4 * cell, { anchor: "end", size: 12, bold: true, fill: colour.soft }),
      path(squares.join(""), { fill: colour.kv, "data-still": true }),
    )
  );
}

/**
 * @param {Row} row
 * @param {number} width
 */
function memory({ users, share }, width) {
  const inner = width - 6, slice = share * inner, used = clamp(users * slice, 0, inner);
  // Slices too thin to tell apart are drawn as one.
  const slices = slice < THINNEST_SLICE
    ? [`M3 3h${used}v${BAR - 6}h${-used}z`]
    : times(clamp(users, 0, Math.floor(1 / share)), (i) => {
      const side = slice - (slice > 8 ? 2 : 1);
      return `M${3 + i * slice} 3h${side}v${BAR - 6}h${-side}z`;
    });
  const fitted = slice < THINNEST_SLICE ? inner - 12 : Math.floor(1 / share) * slice;
  const outline = { rx: 4, fill: tint(colour.memory), stroke: colour.memory };
  return [
    rect({ x: 0.5, y: 0, width: width - 1, height: BAR, ...outline }),
    path(slices.join(""), { fill: colour.kv, "data-still": true }),
    users * share > 1 && hatched({ x: 3 + fitted, y: 3, width: inner - fitted, height: BAR - 6 }),
  ];
}

/**
 * @param {View<undefined, {rows: Row[], free: string}>} view
 * @returns {Picture}
 */
export default function draw({ state: { rows, free }, width, narrow }) {
  const cell = 4, left = narrow ? 0 : 340, room = width - left;
  const quiet = { size: 12, fill: colour.soft };
  let y = 0;
  const shapes = rows.map((row) => {
    const top = y, gridHeight = row.kvHeads * cell;
    const barTop = narrow ? 58 + gridHeight : 24, barBottom = barTop + BAR + (row.truth ? 22 : 0);
    y += Math.max(24 + gridHeight, barBottom) + 22;
    return group(
      { key: row.label, y: top },
      text(row.label, 0, 9, { bold: true }),
      text(row.shape, narrow ? width : 296, 9, { ...quiet, anchor: "end" }),
      group({ y: 24 }, oneToken(row, cell)),
      group(
        { x: left, y: barTop },
        text(row.result, 0, -15, { bold: true }),
        text([row.window, `${free} free`].filter(Boolean).join(" · "), room, -15, {
          ...quiet,
          anchor: "end",
        }),
        memory(row, room),
        !!row.truth && text(`✕ ${row.truth}`, 0, BAR + 14, { fill: colour.stall, bold: true }),
      ),
    );
  });
  return { shapes, height: y - 16 };
}

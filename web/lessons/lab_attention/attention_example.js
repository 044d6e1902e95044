// One head: its weights, times the values, give the output.

import { colour } from "figure/colours.js";
import { shortened } from "figure/labels.js";
import { matrix } from "figure/matrix.js";
import { group, hatched, rect, text } from "figure/svg.js";

/**
 * @typedef {(number | null)[][]} Cells
 * @typedef {{
 *   tokens: string[], weights: Cells, values: Cells, output: Cells,
 *   wrong: number[][], wrongOutput: number[][], row: number
 * }} State
 */

/**
 * @param {View<undefined, State>} view
 * @returns {Picture}
 */
export default function draw({ state, width, narrow }) {
  const { tokens, weights, values, output, wrong, wrongOutput, row } = state;
  const count = tokens.length, left = 58, top = 26, size = values[0].length;
  const cell = Math.min(52, (narrow ? width - left - 2 : 0.46 * width - left) / count), tall = 34;
  const weightsBottom = top + count * tall;
  const start = narrow ? left : left + count * cell + 34;
  const thin = (width - start - 32) / (2 * size), low = narrow ? 18 : tall;
  const y = narrow ? weightsBottom + 62 : top, outputX = start + size * thin + 30;
  const isRight = !wrong.length && !wrongOutput.length, highlight = isRight && { row };
  const peak = Math.max(...values.flat().map((value) => Math.abs(value ?? 0)));
  const strip = { y, cell: thin, cellHeight: low, peak, shape: true };
  const small = { size: 11, fill: colour.soft }, sign = { size: 18, fill: colour.soft };
  /** @type {(from: number, step: number) => Shapes} */
  const rowLabels = (from, step) =>
    tokens.map((token, i) =>
      text(shortened(token, left - 8, small), left - 6, from + (i + 0.5) * step, {
        ...small,
        anchor: "end",
      })
    );
  const shapes = [
    rowLabels(top, tall),
    narrow && rowLabels(y, low),
    matrix(weights, {
      x: left,
      y: top,
      cell,
      cellHeight: tall,
      tone: colour.attention,
      peak: 1,
      print: 2,
      masked: (r, c) => c > r && weights[r][c] === 0,
      highlight,
      title: "weights",
      shape: "a row for each query",
    }),
    tokens.map((token, i) =>
      // On a phone, alternate labels step down, to have more room than their column.
      text(
        shortened(token, (narrow ? 1.3 : 1) * cell, small),
        left + (i + 0.5) * cell - (narrow && i === count - 1 ? 4 : 0),
        weightsBottom + 11 + (narrow ? i % 2 * 14 : 0),
        { ...small, anchor: "middle" },
      )
    ),
    group(
      { x: left, y: top },
      wrong.map(([r, c]) => {
        const box = { x: c * cell + 2, y: r * tall + 2, width: cell - 4, height: tall - 4 };
        return rect({ ...box, rx: 2, fill: "none", stroke: colour.stall, strokeDasharray: "4 2" });
      }),
    ),
    !narrow && text("×", start - 17, y + count * low / 2, { ...sign, anchor: "middle" }),
    matrix(values, { ...strip, x: start, tone: colour.kv, title: "v" }),
    text(narrow ? "→" : "=", outputX - 15, y + count * low / 2, { ...sign, anchor: "middle" }),
    matrix(output, { ...strip, x: outputX, tone: colour.compute, title: "output", highlight }),
    [...new Set(wrongOutput.map(([r]) => r))].map((r) =>
      hatched({ x: outputX, y: y + r * low + 1, width: size * thin - 1, height: low - 2 })
    ),
  ];
  return { shapes, height: narrow ? y + count * low + 4 : weightsBottom + 22 };
}

// The scores, and under them the weights as they stand after each block.

import { colour, tint } from "figure/colours.js";
import { clamp, group, hatched, line, rect, text } from "figure/svg.js";

/**
 * @typedef {{
 *   start: number, weights: (number | null)[], right: number[], wrong: number[], note: string
 * }} Row
 */

const BARS = 64;
const ROW = BARS + 56;

/**
 * @param {View<undefined, {scores: number[], block: number, rows: Row[]}>} view
 * @returns {Picture}
 */
export default function draw({ state: { scores, block, rows }, width, narrow }) {
  const left = narrow ? 1 : 170,
    column = (width - left - 1) / scores.length,
    top = narrow ? 52 : 34;
  const peak = Math.max(...rows.flatMap((row) => row.right)), inset = column * 0.16;
  const quiet = { size: 12, fill: colour.soft }, floor = 26 + BARS;
  const centred = { size: narrow ? 11 : 13, anchor: /** @type {const} */ ("middle") };
  /** @type {(index: number, weight: number) => Box} */
  function bar(index, weight) {
    const height = clamp(BARS * weight / peak, 1, BARS + 2), x = left + index * column + inset;
    return { x, y: floor - height, width: column - 2 * inset, height };
  }
  const outline = { fill: "none", strokeDasharray: "3 2" };
  const shapes = rows.map(({ start, weights, right, wrong, note }, index) =>
    group(
      { key: index, y: top + index * ROW },
      text(`After block ${index + 1}`, 0, narrow ? 7 : floor - 30, { bold: true }),
      narrow ? text(note, width, 7, { ...quiet, anchor: "end" }) : text(note, 0, floor - 10, quiet),
      rect({
        x: left + start * column,
        y: 18,
        width: block * column,
        height: floor + 4,
        rx: 6,
        fill: tint(colour.compute, 0.07),
        stroke: colour.compute,
      }),
      line(left, floor, width, floor),
      weights.map((weight, i) => {
        const box = bar(i, weight ?? 0), isWrong = wrong.includes(i);
        // The outline is where it should be, or else where it stood before this block.
        const other = isWrong ? right[i] : !wrong.length && rows[index - 1]?.right[i];
        const ghost = other ? bar(i, other) : box;
        const words = weight === null || Math.abs(weight) > 9 ? "?" : Math.round(100 * weight);
        return group(
          { key: i },
          isWrong ? hatched(box) : rect({ ...box, fill: colour.attention }),
          !!other && rect({ ...ghost, ...outline, stroke: isWrong ? colour.ink : colour.faint }),
          text(words, box.x + box.width / 2, floor + 11, centred),
        );
      }),
    )
  );
  const heads = scores.map((score, i) =>
    group(
      { x: left + i * column, y: top - 34 },
      rect({ x: 1, y: 0, width: column - 2, height: 26, rx: 4, fill: colour.panel }),
      text(score, column / 2, 13, { ...centred, bold: true }),
    )
  );
  return {
    shapes: [text("Scores", 0, narrow ? 7 : 13, { bold: true }), heads, shapes],
    height: top + rows.length * ROW - 4,
  };
}

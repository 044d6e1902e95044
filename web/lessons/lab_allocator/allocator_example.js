// The whole pool after each call: a box for each block, with a pip for each token in it.

import { colour, tint } from "figure/colours.js";
import { shortened } from "figure/labels.js";
import { group, hatched, rect, text, times } from "figure/svg.js";

/**
 * @typedef {{holders: string, tokens: number}} Block
 * @typedef {{call: string, result: string, pool: Block[], isWrong: boolean}} Row
 */

const BLOCK = 36;

/**
 * @param {Block} block
 * @param {number} slots
 * @param {number} width
 * @param {boolean} hasChanged In this call.
 */
function block({ holders, tokens }, slots, width, hasChanged) {
  const tone = holders ? colour.kv : colour.memory, slot = (width - 6) / slots;
  const edge = {
    stroke: hasChanged ? colour.ink : tint(tone, 0.55),
    strokeWidth: hasChanged ? 2 : 1,
  };
  return [
    rect({ x: 0, y: 0, width, height: BLOCK, rx: 4, fill: tint(tone, 0.12), ...edge }),
    text(shortened([...holders].join(" "), width), width / 2, 12, { anchor: "middle", bold: true }),
    !!holders && times(slots, (i) => {
      const fill = i < tokens ? colour.kv : colour.stage;
      return rect({ x: 4 + i * slot, y: 22, width: slot - 2, height: 9, rx: 1.5, fill });
    }),
  ];
}

/**
 * @param {View<undefined, {blockSize: number, rows: Row[]}>} view
 * @returns {Picture}
 */
export default function draw({ state: { blockSize, rows }, width, narrow }) {
  const left = narrow ? 1 : 150, right = narrow ? 0 : 150, count = rows[0].pool.length;
  const gap = narrow ? 4 : 8, column = (width - left - right + gap - 1) / count;
  const [above, pitch] = narrow ? [22, 68] : [0, 46], wordsY = narrow ? 9 : BLOCK / 2;
  const mono = { mono: true, size: narrow ? 12 : 13 };
  const heads = times(
    count,
    (i) =>
      text(narrow ? i : `block ${i}`, left + i * column + (column - gap) / 2, 9, {
        size: 12,
        fill: colour.faint,
        anchor: "middle",
      }),
  );
  const shapes = rows.map(({ call, result, pool, isWrong }, r) => {
    const fill = isWrong || result === "no room" ? colour.stall : colour.soft;
    const words = shortened(`${isWrong ? "✕ " : ""}${result}`, narrow ? 200 : right - 12, mono);
    return group(
      { key: r, y: 24 + r * pitch },
      text(call, 0, wordsY, mono),
      narrow
        ? text(words, width, wordsY, { ...mono, fill, anchor: "end" })
        : text(words, width - right + 12, wordsY, { ...mono, fill }),
      pool.map((each, i) => {
        const before = rows[r - 1]?.pool[i] ?? { holders: "", tokens: 0 };
        const hasChanged = before.holders !== each.holders || before.tokens !== each.tokens;
        return group(
          { key: i, x: left + i * column, y: above },
          block(each, blockSize, column - gap, hasChanged && !isWrong),
          isWrong && hasChanged && hatched({ x: 0, y: 0, width: column - gap, height: BLOCK }),
        );
      }),
    );
  });
  return { shapes: [heads, shapes], height: 18 + rows.length * pitch };
}

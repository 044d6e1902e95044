// Prompts in rows, cut into blocks. A wire joins each new branch to the block that it follows.

import { colour, tint } from "figure/colours.js";
import { circle, group, hatched, path, rect, text, times } from "figure/svg.js";

/** @typedef {{tokens: string[], found: number, right: number, source: number}} Row */

const BLOCK = 30;

/**
 * @param {View<undefined, {blockSize: number, rows: Row[]}>} view
 * @returns {Picture}
 */
export default function draw({ state: { blockSize, rows }, width, narrow }) {
  const longest = Math.max(...rows.map((row) => row.tokens.length));
  const gap = narrow ? (blockSize > 1 ? 6 : 3) : 16, right = narrow ? 0 : 170;
  const word = (width - right - 2 - gap * (Math.ceil(longest / blockSize) - 1)) / longest;
  const [top, pitch] = narrow ? [18, 56] : [2, 46];
  /** @type {(token: number) => number} */
  const xOf = (token) => 1 + token * word + Math.floor(token / blockSize) * gap;
  const wires = rows.map(({ tokens, right: reused, source }, r) => {
    if (!reused || tokens.length - reused < blockSize) return false;
    const x = xOf(reused) - gap / 2,
      [from, to] = [source, r].map((i) => top + i * pitch + BLOCK / 2);
    const d = `M${x - gap / 2} ${from}H${x}V${to}h${gap / 2}`;
    return [
      path(d, { stroke: colour.soft, strokeWidth: 1.5 }),
      !narrow && circle({ cx: x, cy: from, r: 3, fill: colour.soft }),
    ];
  });
  const shapes = rows.map(({ tokens, found, right: reused }, r) => {
    const blocks = times(Math.ceil(tokens.length / blockSize), (b) => {
      const start = b * blockSize, count = Math.min(blockSize, tokens.length - start);
      const tone = start < found ? colour.kv : count < blockSize ? colour.plain : colour.compute;
      const box = { x: xOf(start), y: 0, width: count * word, height: BLOCK };
      const isWrong = start + count > Math.min(found, reused) && start < Math.max(found, reused);
      const edge = { stroke: tone, strokeDasharray: start < found ? "4 3" : undefined };
      return [
        rect({ ...box, rx: 5, fill: tint(tone, start < found ? 0.16 : 0.3), ...edge }),
        isWrong && hatched({ ...box, y: BLOCK - 6, height: 9 }),
      ];
    });
    const isRight = found === reused,
      style = { size: 12, fill: isRight ? colour.soft : colour.stall };
    const words = isRight ? `match: ${found}` : `✕ match: ${found}, should be ${reused}`;
    return group(
      { key: r, y: top + r * pitch },
      blocks,
      tokens.map((token, i) =>
        text(token, xOf(i) + word / 2, BLOCK / 2 - 1, { size: narrow ? 11 : 14, anchor: "middle" })
      ),
      narrow ? text(words, 1, -9, style) : text(words, width - right + 14, BLOCK / 2, style),
    );
  });
  return { shapes: [wires, shapes], height: top + (rows.length - 1) * pitch + BLOCK + 6 };
}

// A row for each pass and a column for each token: cached, computed, or computed again.

import { colour, tint } from "figure/colours.js";
import { arrow, group, hatched, rect, text, times } from "figure/svg.js";
import { chip } from "figure/tokens.js";

/** @typedef {{cached: number, again: number, fresh: number}} Pass */

const ROW = 38;

/**
 * @param {View<undefined, {tokens: string[], passes: Pass[]}>} view
 * @returns {Picture}
 */
export default function draw({ state: { tokens, passes }, width, narrow }) {
  const left = narrow ? 14 : 60, right = narrow ? 0 : 90, top = 36, gap = narrow ? 2 : 6;
  const column = Math.max(41, Math.min(110, (width - left - right) / (tokens.length || 1)));
  const size = narrow ? 11 : 13, quiet = { size: 12, fill: colour.soft };
  /** @type {(index: number, y: number) => Box} */
  const box = (index, y) => ({ x: left + index * column, y, width: column - gap, height: 28 });
  const end = left + tokens.length * column;
  const rows = passes.map(({ cached, again, fresh }, pass) => {
    const reach = cached + again + fresh, last = box(reach - 1, 0), next = box(reach, 0);
    return group(
      { key: pass, y: top + pass * ROW },
      text(narrow ? pass + 1 : `Pass ${pass + 1}`, 0, 14, quiet),
      times(cached, (i) => chip("KV", box(i, 0), { key: `held${i}`, tone: colour.kv, size })),
      times(again, (i) => [
        rect({ ...box(cached + i, 0), fill: tint(colour.stall, 0.1) }),
        hatched(box(cached + i, 0)),
      ]),
      times(fresh, (i) => {
        const index = cached + again + i, style = { solid: !narrow, tone: colour.compute, size };
        return chip(narrow ? "new" : tokens[index], box(index, 0), { key: index, ...style });
      }),
      passes[pass + 1]?.fresh > 0 &&
        arrow(last.x + last.width + 3, 14, next.x + next.width / 2, ROW - 3, { bend: 9 }),
      !narrow && text(`${again + fresh} computed`, end + right, 14, { ...quiet, anchor: "end" }),
    );
  });
  const heads = tokens.map((token, i) =>
    text(token, left + i * column + (column - gap) / 2, 16, {
      size,
      anchor: "middle",
      fill: colour.token,
    })
  );
  return {
    shapes: [heads, rows],
    height: top + passes.length * ROW - 4,
    width: Math.max(width, Math.floor(end + right)),
  };
}

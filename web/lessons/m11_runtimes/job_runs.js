// The scheduler's and the KV manager's jobs, drawn from one small run of the simulator.

import { colour, tint } from "figure/colours.js";
import { diner } from "figure/kitchen.js";
import { group, hatched, line, rect, times } from "figure/svg.js";
import { dropWire } from "figure/tokens.js";
import { note } from "lessons/m11_runtimes/parts.js";
import { tile } from "lessons/m11_runtimes/tile.js";

/**
 * @typedef {{request: number, tokens: number, isPrefill: boolean}} Work
 * @typedef {Record<string, number[]>} Tables Each request's blocks.
 * @typedef {{
 *   names: string[], budget: number, steps: Work[][], paging: Tables, prefixes: Tables
 * }} ToyRun
 */

export const SKETCH = { width: 330, height: 150 };

/** @type {(work: Work) => string} */
const toneOf = ({ isPrefill }) => isPrefill ? colour.compute : colour.token;

/** @type {(run: ToyRun) => Shapes} */
export function batching({ names, steps }) {
  const left = 38, pitch = (SKETCH.width - left) / steps.length;
  return [
    names.map((name, request) => {
      const own = steps.map((step) => step.find((work) => work.request === request));
      const waited = own.findIndex(Boolean) * pitch, lane = { y: 0, height: 20 };
      return group(
        { y: 4 + 25 * request },
        diner(10, 19, 18),
        note(name, 27, 11),
        hatched({ ...lane, x: left, width: waited - 3 }),
        own.map((work, i) =>
          work &&
          rect({ ...lane, x: left + i * pitch, width: pitch - 2, rx: 3, fill: toneOf(work) })
        ),
      );
    }),
    note("A column is a step. A freed seat is filled at the next.", 165, 141),
  ];
}

/** @type {(run: ToyRun) => Shapes} */
export function chunks({ names, steps, budget }) {
  const pitch = SKETCH.width / steps.length, floor = 128, unit = 108 / budget;
  return [
    line(0, 18, SKETCH.width, 18, { stroke: colour.ink, strokeDasharray: "4 3" }),
    note(`Budget: ${budget} tokens a step`, SKETCH.width, 7, { anchor: "end" }),
    steps.map((step, i) => {
      let y = floor;
      return step.map((work) => {
        y -= work.tokens * unit;
        const box = { x: i * pitch, y: y + 1, width: pitch - 3, height: work.tokens * unit - 2 };
        return tile(names[work.request], box, toneOf(work), { solid: true, size: 11 });
      });
    }),
    note("A long prompt is read in pieces, on top of the decodes.", 165, 141),
  ];
}

/** @type {(tables: Tables, words: string) => Shapes} */
export function blockTables(tables, words) {
  const held = Object.values(tables).flat(), pool = Math.max(...held) + 2;
  const slot = SKETCH.width / pool, gap = 14;
  const pitch = (SKETCH.width - gap * (Object.keys(tables).length - 1)) / held.length;
  /** @type {(block: number) => number} */
  const readers = (block) => held.filter((each) => each === block).length;
  const isSharing = held.some((block) => readers(block) > 1);
  /** @type {(block: number) => boolean} */
  const isLit = (block) => readers(block) > Number(isSharing);
  let end = -gap;
  return [
    Object.entries(tables).map(([name, blocks]) => {
      const left = end + gap;
      end = left + blocks.length * pitch;
      return [
        diner((left + end) / 2 - 9, 19, 18),
        note(name, (left + end) / 2 + 8, 11),
        blocks.map((block, i) => [
          dropWire(left + (i + 0.5) * pitch - 1, 44, (block + 0.5) * slot - 1, 102, {
            stroke: tint(colour.kv, isLit(block) ? 1 : 0.35),
            strokeWidth: 1.5,
          }),
          tile(block, { x: left + i * pitch, y: 24, width: pitch - 2, height: 20 }, colour.token),
        ]),
      ];
    }),
    times(pool, (block) => {
      const box = { x: block * slot, y: 102, width: slot - 2, height: 24 };
      return tile(block, box, readers(block) ? colour.kv : colour.line, { solid: isLit(block) });
    }),
    note(words, 165, 141),
  ];
}

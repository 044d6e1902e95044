// For each kernel: how often it uses what it fetches, and the FLOPs that this makes of one byte.

import { colour, tint } from "figure/colours.js";
import { seams } from "figure/pass.js";
import { group, hatched, rect, text, times } from "figure/svg.js";
import { wire } from "figure/tokens.js";

/** @import { State } from "lessons/m10_hardware/kernel_roofline.js" */

const TOP = 30, ROW = 124, TALL = 84, SKETCH = 112, QUIET = { size: 12, fill: colour.soft };
const TONES = [colour.weights, colour.kv, colour.token];
/** More uses than this would be a solid fan. */
const MOST_WIRES = 48;

/** @type {(uses: number, tone: string) => Shapes} One fetched number, wired to all that use it. */
function fan(uses, tone) {
  const count = Math.min(uses, MOST_WIRES), pitch = Math.min(11, TALL / count);
  return [
    times(count, (i) => {
      const y = TALL / 2 + (i - (count - 1) / 2) * pitch, height = 0.75 * pitch;
      return group(
        { key: i },
        wire(20, TALL / 2, SKETCH - 30, y, { stroke: tone, strokeWidth: Math.min(1.5, pitch / 4) }),
        rect({ x: SKETCH - 30, y: y - height / 2, width: 14, height, fill: colour.token }),
      );
    }),
    rect({ x: 0, y: TALL / 2 - 10, width: 20, height: 20, rx: 3, fill: tone }),
  ];
}

/**
 * @param {State} state
 * @param {number} width
 * @returns {Shape}
 */
export function budgets({ kernels, roof, uses, labels }, width) {
  const ridge = roof[1][0], room = width - SKETCH - 2;
  const most = Math.max(1.15 * ridge, kernels[0].flops);
  const rows = Math.ceil(Math.sqrt(most * TALL / room)), across = room / Math.ceil(most / rows);
  /** @type {(from: number, to: number) => Box[]} Those FLOPs, counted up each column in turn. */
  const cells = (from, to) => {
    const [first, last] = [from / rows, to / rows], whole = [Math.ceil(first), Math.floor(last)];
    const cuts = whole[0] > whole[1] ? [first, last] : [first, ...whole, last];
    return cuts.slice(1).flatMap((end, i) => {
      const start = cuts[i], column = Math.floor(start), share = Math.min(1, end - start);
      const y = TALL * (1 - (start - column) - share), wide = across * Math.ceil(end - start);
      return end > start ? [{ x: column * across, y, width: wide, height: TALL * share }] : [];
    });
  };
  return group(
    {},
    text(`The GPU can do ${labels.room}`, 0, 9, QUIET),
    kernels.map(({ name, flops, label, why }, i) =>
      group(
        { key: name, y: TOP + i * ROW },
        text(name, 0, 9, { bold: true, fill: TONES[i] }),
        text(why, SKETCH + 4, 9, QUIET),
        text(label, width, 9, { size: 12, bold: true, anchor: "end" }),
        group({ y: 24 }, fan(uses[i], TONES[i])),
        group(
          { x: SKETCH, y: 24 },
          cells(0, ridge).map((box) =>
            rect({ ...box, key: "offer", fill: tint(colour.compute, 0.16) })
          ),
          cells(0, Math.min(flops, ridge)).map((box) =>
            rect({ ...box, key: "used", fill: colour.compute })
          ),
          cells(ridge, Math.max(flops, ridge)).map((box) =>
            rect({ ...box, key: "over", fill: tint(colour.stall, 0.45) })
          ),
          seams({ x: 0, y: 0, width: room, height: TALL }, Math.round(room / across), rows),
          cells(ridge, Math.max(flops, ridge)).map((box) => hatched(box)),
        ),
      )
    ),
  );
}

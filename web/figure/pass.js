// One pass of a model, to scale in time: what memory reads, over what the arithmetic units do.

import { colour, tint } from "figure/colours.js";
import { firstThatFits } from "figure/labels.js";
import { clamp, group, line, path, rect, text, times } from "figure/svg.js";

/**
 * @typedef {{seconds: number, readS: number, computeS: number}} Kernel
 * @typedef {{seconds: number, kernels: Kernel[]}} Pass The weight matrices, and then attention.
 */

/** The height of the memory track. The arithmetic starts just below it. */
export const READ = 18;

/**
 * A filled box, with the first of `names` that fits in it.
 * @type {(box: Box, fill: string, names: string[], ink?: string) => Shapes}
 */
export function span(box, fill, names, ink = colour.stage) {
  const style = { size: 12, anchor: /** @type {const} */ ("middle"), fill: ink };
  const words = firstThatFits(names, box.width - 6, style);
  return [
    rect({ ...box, width: Math.max(0.7, box.width), fill }),
    !!words && text(words, box.x + box.width / 2, box.y + box.height / 2, style),
  ];
}

/**
 * Lines that cut a box into equal cells, where those are large enough to see.
 * @type {(box: Box, columns: number, rows: number) => Shape}
 */
export function seams({ x, y, width, height }, columns, rows) {
  const across = width / columns, down = height / rows;
  const cuts = [
    ...times(across < 2.5 ? 0 : columns - 1, (i) => `M${x + (i + 1) * across} ${y}v${height}`),
    ...times(down < 2.5 ? 0 : rows - 1, (i) => `M${x} ${y + (i + 1) * down}h${width}`),
  ];
  const strokeWidth = Math.min(across, down) < 6 ? 0.7 : 1.5;
  const look = { stroke: colour.stage, strokeWidth, strokeLinecap: "butt", "data-still": true };
  return path(cuts.join(""), look);
}

/**
 * @param {Pass} pass
 * @param {{
 *   x: number, y: number, perSecond: number, height: number, share?: number, key?: string | number
 * }} place `height` is that of the arithmetic. A `share` below 1 cuts the pass off early.
 * @param {(box: Box) => Shapes} work Draws the arithmetic on the weights, in the box that it fills.
 * @returns {Shape}
 */
export function timedPass({ seconds, kernels: [matrices, attention] }, place, work) {
  const { x, y, perSecond, height, share = 1, key } = place;
  const whole = Math.min(1, share) * seconds * perSecond;
  /** @type {(from: number, length: number) => Box} */
  const read = (from, length) => ({
    x: Math.min(whole, from * perSecond),
    y: 0,
    width: clamp(whole - from * perSecond, 0, length * perSecond),
    height: READ,
  });
  /** @type {typeof read} */
  const lane = (from, length) => ({ ...read(from, length), y: READ + 2, height });
  const idle = lane(matrices.computeS, matrices.seconds - matrices.computeS);
  const talk = seconds - matrices.seconds - attention.seconds;
  return group(
    { key, x, y },
    rect({ ...read(0, seconds), fill: colour.panel }),
    rect({ ...lane(0, seconds), fill: tint(colour.compute, 0.09) }),
    span(read(0, matrices.readS), colour.weights, ["read the weights", "weights"]),
    span(read(matrices.seconds, attention.readS), colour.kv, ["read the KV cache", "KV"]),
    span(idle, "none", ["arithmetic to spare", "spare"], colour.soft),
    rect({ ...lane(matrices.seconds, attention.computeS), fill: tint(colour.compute, 0.6) }),
    talk * perSecond > 1 &&
      span(
        lane(seconds - talk, talk),
        colour.panel,
        ["GPUs exchange sums", "exchange"],
        colour.soft,
      ),
    group({ key: "work" }, work(lane(0, matrices.computeS))),
    line(whole, 0, whole, READ + 2 + height, { stroke: colour.stage, strokeWidth: 2 }),
  );
}

/**
 * The time between two passes' ends, measured like a length on a plan.
 * @type {(from: number, to: number, y: number, words: string, tone: string) => Shape}
 */
export function difference(from, to, y, words, tone) {
  const style = { size: to - from > 150 ? 16 : 12, bold: true, fill: tone };
  return group(
    { key: "difference", y },
    path(`M${from + 2} -6v12m0 -6H${Math.max(from + 2, to - 1)}m0 -6v12`, {
      stroke: tone,
      strokeWidth: 2,
    }),
    text(firstThatFits([words], to - from - 6, style), (from + to) / 2, -16, {
      ...style,
      anchor: "middle",
    }),
  );
}

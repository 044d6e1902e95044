// A plan's replicas, each a counter with its books and tickets, its GPUs and its diners.

import { colour, tint } from "figure/colours.js";
import { books, counter, diner, diners as dinerRow, ticket, tickets } from "figure/kitchen.js";
import { arrow, clamp, group, hatched, path, rect, text, times } from "figure/svg.js";

/**
 * @typedef {{
 *   gpus: number, diners: number[], books: number, shared: number, own: number, unused: number
 * }} Replicas The last four are shares of a counter; `own` and `unused` are for each diner.
 *   A replica with no diners only does prefill.
 */

// An overflow is drawn to scale up to this many counters, and cut off there.
const MOST_COUNTERS = 2.2;
// Up to this many diners or tickets are shapes that glide. More are one shape, which is quicker.
const FEW = 8;

/**
 * Tickets that fill `box`: one for each diner, or as many as can be told apart.
 * @param {number} diners
 * @param {Box} box
 * @returns {Shapes}
 */
function pile(diners, { x, y, width, height }) {
  if (width <= 0) return null;
  const side = Math.max(9, Math.sqrt(width * height / diners));
  const across = clamp(Math.round(width / side), 1, diners);
  const rows = clamp(Math.ceil(diners / across), 1, Math.max(1, Math.floor(height / 9)));
  const corners = times(Math.min(diners, across * rows), (i) => [
    x + i % across * width / across,
    y + height - (Math.floor(i / across) + 1) * height / rows,
  ]);
  const size = { width: Math.max(1, width / across - 1), height: height / rows - 1 };
  if (diners > FEW) return tickets(corners, size.width, size.height);
  return corners.map(([x, y]) => ticket({ x, y, ...size }));
}

/**
 * @param {Replicas} plan
 * @param {number} diners
 * @param {Box} box The counter is `unit` of its width.
 * @param {number} unit
 * @returns {Shapes}
 */
function load(plan, diners, { y, width, height }, unit) {
  let end = 0;
  const [shelf, common, own, unused] = [
    plan.books,
    plan.shared,
    diners * plan.own,
    diners * plan.unused,
  ]
    .map((share) => {
      const x = end;
      end = Math.min(width, end + share * unit);
      return { x, y, width: end - x, height };
    });
  const overflow = { x: unit, y: y - 1, width: end - unit, height: height + 1 };
  return [
    books(shelf, clamp(height / 5, 7, 16)),
    group({}, common.width > 0 && ticket({ ...common, width: Math.max(1, common.width - 1) })),
    group({}, pile(diners, own)),
    unused.width > 0 &&
    rect({
      ...unused,
      key: "unused",
      fill: tint(colour.kv, 0.12),
      stroke: colour.kv,
      strokeDasharray: "3 3",
    }),
    unused.width > 104 && height > 24 && end <= unit &&
    text("reserved, unused", unused.x + unused.width / 2, y + height / 2, {
      size: 11,
      anchor: "middle",
      fill: colour.kv,
    }),
    end > unit && [
      rect({ ...overflow, key: "veil", fill: colour.stage, fillOpacity: 0.6 }),
      hatched(overflow, { key: "overflow" }),
    ],
  ];
}

/**
 * @param {number} count
 * @param {Box} box
 * @returns {Shapes} Every diner, as a dot once there is no room for a figure.
 */
function crowd(count, { x, y, width, height }) {
  let rows = 1;
  while (Math.ceil(count / rows) * 0.8 * height / rows > width) rows++;
  const tall = Math.min(24, height / rows), across = Math.ceil(count / rows);
  const pitch = Math.min(tall, width / across), left = x + (width - across * pitch) / 2;
  /** @type {(i: number) => [number, number]} */
  const spot = (i) => [left + (i % across + 0.5) * pitch, y + (Math.floor(i / across) + 1) * tall];
  if (tall >= 8 && count <= FEW) return times(count, (i) => diner(...spot(i), 0.92 * tall));
  if (tall >= 8) {
    return times(Math.ceil(count / across), (row) =>
      dinerRow(...spot(row * across), 0.92 * tall, {
        count: Math.min(across, count - row * across),
        pitch,
      }));
  }
  const dots = times(count, (i) => `M${spot(i)}m0 ${-tall / 2}h0.01`).join("");
  return path(dots, { stroke: colour.token, strokeWidth: 0.75 * pitch, "data-still": true });
}

/**
 * In place of diners, a prefill replica has a finished ticket on its way out.
 * @param {Box} box
 * @returns {Shapes}
 */
function sending({ x, y, width, height }) {
  const left = x + width / 2 - 42, middle = y + height / 2 + 1, tall = clamp(height, 9, 16);
  return [
    text("prefill", left - 2, middle, { size: 11, fill: colour.compute }),
    ticket({ x: left + 38, y: middle - tall / 2, width: 12, height: tall }),
    arrow(left + 55, middle, left + 84, middle, { stroke: colour.kv }),
  ];
}

/**
 * @param {Replicas} plan
 * @param {number} diners
 * @param {number} width
 * @param {number} height
 * @returns {Shapes}
 */
function replica(plan, diners, width, height) {
  const needed = plan.books + plan.shared + Math.max(...plan.diners) * (plan.own + plan.unused);
  const unit = width / clamp(needed, 1, MOST_COUNTERS);
  const top = 0.47 * height, slab = clamp(0.05 * height, 3, 10), floor = 0.72 * height;
  const chip = Math.min(floor - top - slab - 3, (unit - 34) / plan.gpus - 2, 30);
  const below = { x: 0, y: floor + 2, width, height: height - floor - 2 };
  const firstChip = (unit - plan.gpus * (chip + 2) + 2) / 2;
  return [
    group({}, load(plan, Math.max(1, diners), { x: 0, y: 1, width, height: top - 1 }, unit)),
    counter({ x: 0, y: top, width: unit, height: slab }, floor),
    times(plan.gpus, (i) =>
      group(
        {
          key: `gpu${i}`,
          x: firstChip + i * (Math.max(chip, 1) + 2),
          y: floor - chip,
          scale: Math.max(chip, 1) / 20,
        },
        path("M5 0v20M10 0v20M15 0v20M0 5h20M0 10h20M0 15h20", { stroke: colour.compute }),
        rect({
          x: 2.5,
          y: 2.5,
          width: 15,
          height: 15,
          rx: 2,
          fill: tint(colour.compute, 0.4),
          stroke: colour.compute,
        }),
      )),
    group({}, diners ? crowd(diners, below) : sending(below)),
  ];
}

/**
 * @param {Replicas} plan
 * @param {Box} box
 * @returns {Shape}
 */
export function replicas(plan, { x, y, width, height }) {
  const count = plan.diners.length, isNarrow = width < 420;
  const columns = Math.min(isNarrow ? 3 : 4, Math.ceil(Math.sqrt(isNarrow ? count / 2 : count)));
  const rows = Math.ceil(count / columns), pad = rows > 2 ? 4 : 9;
  const wide = (width + 5) / columns - 5, tall = (height + 5) / rows - 5;
  return group(
    { x, y },
    plan.diners.map((diners, i) =>
      group(
        { key: i, x: i % columns * (wide + 5), y: Math.floor(i / columns) * (tall + 5) },
        rect({ x: 0, y: 0, width: wide, height: tall, rx: 6, fill: tint(colour.plain, 0.07) }),
        group({ x: pad, y: pad }, replica(plan, diners, wide - 2 * pad, tall - 2 * pad)),
      )
    ),
  );
}

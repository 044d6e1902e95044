// What each job does, in a small picture.

import { colour, tint } from "figure/colours.js";
import { diner } from "figure/kitchen.js";
import { arrow, group, hatched, line, path, rect, times } from "figure/svg.js";
import { chip, dropWire, wire } from "figure/tokens.js";
import { batching, blockTables, chunks } from "lessons/m11_runtimes/job_runs.js";
import { gpu, note, router, squares } from "lessons/m11_runtimes/parts.js";

/** @import { ToyRun } from "lessons/m11_runtimes/job_runs.js" */

const LIT = { stroke: colour.token, strokeWidth: 2.5 }, FAINT = tint(colour.plain, 0.3);

const routing = () => [
  diner(36, 52, 30),
  squares(2, 60, [4, 1], colour.kv),
  squares(58, 60, [1, 1], colour.token),
  note("its prompt", 36, 86),
  line(74, 66, 104, 66, LIT),
  [3, 4, 2].map((blocks, i) => [
    wire(140, 66, 206, 20 + 46 * i, i === 1 ? LIT : { stroke: colour.line }),
    gpu({ x: 206, y: 4 + 46 * i, width: 122, height: 32 }, i === 1 ? colour.token : undefined),
    squares(216, 14 + 46 * i, [blocks, 1], i === 1 ? colour.kv : FAINT),
  ]),
  note("match", 298, 66, { fill: colour.kv, bold: true }),
  router(122, 66, colour.token),
  note("It goes to the replica that has its opening cached.", 165, 143),
];

const pools = () => [
  [52, 278].map((x) => dropWire(165, 36, x, 62, { stroke: colour.faint })),
  router(165, 19, colour.token),
  [2, 228].map((x) => gpu({ x, y: 64, width: 100, height: 62 })),
  squares(11, 75, [6, 3], colour.compute),
  squares(237, 75, [4, 3], colour.kv),
  squares(307, 75, [1, 3], colour.token),
  squares(124, 84, [6, 1], colour.kv),
  arrow(106, 103, 224, 103, { stroke: colour.kv, strokeWidth: 2 }),
  note("KV cache", 165, 118, { fill: colour.kv }),
  note("prefill worker", 52, 142),
  note("decode worker", 278, 142),
];

const api = () =>
  [["Any", "soup", "?"], ["Leek", "today", "."]].map((words, row) =>
    group(
      { y: 14 + 62 * row },
      path("M10 0h84q8 0 8 8v20q0 8-8 8H24l-12 9v-9q-10 0-10-8V8q0-8 8-8z", {
        fill: colour.panel,
        stroke: colour.faint,
      }),
      note(`${words[0]} ${words[1]}${words[2]}`, 52, 18, { size: 14, fill: colour.ink }),
      row ? arrow(182, 24, 110, 24, LIT) : arrow(110, 24, 182, 24, LIT),
      note(row ? "stream" : "tokenise", 146, 8),
      words.map((word, i) =>
        chip(word, { x: 190 + 47 * i, y: 4, width: 44, height: 28 }, { solid: !!row })
      ),
      row > 0 && [note("text, over HTTP", 52, 64), note("tokens, for the engine", 260, 64)],
    )
  );

const offload = () => [
  gpu({ x: 2, y: 30, width: 86, height: 72 }),
  squares(11, 39, [5, 4], colour.kv),
  arrow(96, 54, 166, 54, { stroke: colour.kv, strokeWidth: 2 }),
  arrow(166, 78, 96, 78, { stroke: colour.kv, strokeWidth: 2 }),
  note("evicted", 131, 40),
  note("needed", 131, 93),
  rect({ x: 174, y: 8, width: 154, height: 114, rx: 5, fill: "none", stroke: colour.memory }),
  squares(182, 17, [10, 4], tint(colour.kv, 0.6)),
  squares(182, 73, [10, 3], tint(colour.memory, 0.2)),
  note("GPU: full", 45, 140),
  note("CPU memory: roomy", 251, 140),
];

const drafts = () => [
  squares(22, 10, [2, 2], colour.weights),
  note("draft guesses", 38, 50),
  squares(2, 70, [5, 4], colour.weights),
  note("model checks", 38, 140),
  ["Leek", "and", "ham", "pie"].map((word, i) => {
    const box = { x: 98 + 58 * i, y: 10, width: 54, height: 26 }, below = { ...box, y: 84 };
    return [
      chip(word, box),
      arrow(box.x + 27, 42, box.x + 27, 78, { stroke: i < 2 ? colour.token : colour.stall }),
      i < 3 ? chip(i < 2 ? word : "potato", below, { solid: true }) : hatched(below),
      note(["kept", "kept", "put right", "dropped"][i], box.x + 27, 124),
    ];
  }),
];

const formats = () => [
  note("one weight", 122, 8, { fill: colour.weights }),
  note("one KV value", 264, 8, { fill: colour.kv }),
  [16, 8, 4].map((bits, row) => [
    note(`${bits} bits`, 0, 38 + 36 * row, { anchor: "start" }),
    [colour.weights, colour.kv].map((fill, side) =>
      times(16, (bit) =>
        rect({
          ...{ x: 58 + 142 * side + 8 * bit, y: 24 + 36 * row, width: 6, height: 28, rx: 1.5 },
          fill: bit < bits ? fill : colour.grid,
        }))
    ),
  ]),
  note("Fewer bits to store, and fewer to read at every step.", 165, 141),
];

const shards = () => [
  times(4, (i) => [
    squares(86 + 40 * i, 2, [4, 3], tint(colour.weights, i % 2 ? 0.6 : 1), 10),
    dropWire(105 + 40 * i, 33, 36 + 86 * i, 62, { stroke: colour.weights }),
    path(`M${36 + 86 * i} 112v12${i ? "h-86" : ""}`, { stroke: colour.memory, strokeWidth: 3 }),
    gpu({ x: 4 + 86 * i, y: 65, width: 64, height: 46 }),
    squares(17 + 86 * i, 74, [4, 3], tint(colour.weights, i % 2 ? 0.6 : 1), 10),
  ]),
  note("weights", 78, 16, { anchor: "end", fill: colour.weights }),
  note("Each GPU holds a slice, and a link joins their results.", 165, 141),
];

const kernels = () => [
  times(6, (row) => squares(14, 4 + 21 * row, [row + 1, 1], tint(colour.attention, 0.35), 21)),
  squares(77, 67, [1, 1], colour.attention, 21),
  path("M96 67L212 14V118L96 86z", { fill: colour.attention, fillOpacity: 0.12 }),
  gpu({ x: 212, y: 14, width: 104, height: 104 }),
  squares(238, 24, [5, 1], colour.kv),
  squares(220, 42, [1, 5], colour.token),
  squares(238, 42, [5, 5], colour.attention),
  note("the scores, in tiles", 76, 141),
  note("one tile on the chip", 264, 141),
];

/** @type {Record<string, (run: ToyRun) => Shapes>} */
export const SKETCHES = {
  ...{ routing, pools, api, batching, chunks, offload, drafts, formats, shards, kernels },
  paging: (run) => blockTables(run.paging, "A request's blocks may lie anywhere in the pool."),
  prefixes: (run) => blockTables(run.prefixes, "Two prompts that open alike share those blocks."),
};

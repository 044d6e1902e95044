// The tiles over the scores, what one of them takes of SRAM, and two charts of the traffic.

import { compact, curve, marker, plot, scale } from "figure/charts.js";
import { colour, tint } from "figure/colours.js";
import { firstThatFits } from "figure/labels.js";
import { clamp, group, hatched, line, path, rect, text, times } from "figure/svg.js";
import { TONES } from "lessons/m05_kernels/tones.js";

/**
 * @import { Axis } from "figure/charts.js"
 * @typedef {[at: number, naive: number, tiled: number, least: number]} Point
 * @typedef {{parts: [string, number][], held: number, room: number, words: string}} Chip
 * @typedef {{
 *   tile: number, tokens: number, causal: boolean, tiled: number, byTile: Point[],
 *   byLength: Point[], largestTile: number, chip: Chip
 * }} Scene
 */

const QUIET = { size: 12, fill: colour.soft };

/** @type {(bytes: number) => string} */
function inBytes(bytes) {
  const power = Math.floor(Math.log10(bytes) / 3 + 1e-9);
  return `${Math.round(bytes / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/**
 * @param {Chip} chip
 * @param {number} width
 * @returns {Shapes}
 */
function sram({ parts, held, room, words }, width) {
  const x = scale({ from: 0, to: Math.max(1.25 * room, held) }, 2, width - 2), isOver = held > room;
  let used = 0;
  return [
    text("One multiprocessor's SRAM", 0, 9, { bold: true, fill: colour.memory }),
    text(words, Math.max(x(room), Math.min(width - 2, 330)), 9, {
      bold: true,
      anchor: "end",
      fill: isOver ? colour.stall : colour.ink,
    }),
    rect({
      x: 1,
      y: 22,
      width: x(room),
      height: 44,
      rx: 4,
      fill: tint(colour.memory, 0.14),
      stroke: colour.memory,
    }),
    parts.map(([name, bytes]) => {
      const left = x(used) + 2,
        long = x(used += bytes) - left,
        style = { bold: true, fill: colour.stage };
      return [
        rect({ x: left, y: 26, width: long, height: 36, rx: 2, fill: TONES[name] }),
        text(firstThatFits([name], long - 2, style), left + long / 2, 44, {
          ...style,
          anchor: "middle",
        }),
      ];
    }),
    isOver && [
      hatched({ x: x(room), y: 66, width: x(held) - x(room), height: 9 }),
      line(x(room), 19, x(room), 76, { stroke: colour.stall, strokeWidth: 2.5 }),
    ],
  ];
}

/**
 * The scores, cut into tiles. One tile of queries is lit, with the keys that it reads.
 * @param {Scene} scene
 * @param {number} side
 * @returns {Shapes}
 */
function tiling({ tile, tokens, causal }, side) {
  const count = Math.ceil(tokens / tile),
    lit = Math.floor(0.65 * count),
    step = side * tile / tokens;
  const at = (/** @type {number} */ i) => Math.min(side, i * step), isFine = step < 2.5;
  const stairs = isFine
    ? `L${side} ${side}`
    : times(count, (i) => `H${at(i + 1)}V${at(i + 1)}`).join("");
  const band = { y: at(lit), height: Math.max(1.5, at(lit + 1) - at(lit)) },
    reach = causal ? at(lit + 1) : side;
  return [
    text(
      `${count.toLocaleString("en")} × ${count.toLocaleString("en")} tiles of scores`,
      -14,
      -35,
      QUIET,
    ),
    rect({ x: 0, y: 0, width: side, height: side, fill: tint(colour.grid, 0.6) }),
    path(`M0 0${causal ? stairs : `H${side}V${side}`}H0z`, {
      fill: tint(colour.attention, 0.35),
      "data-still": true,
    }),
    rect({ ...band, x: 0, width: reach, fill: colour.attention }),
    !isFine &&
    path(times(count, (i) => `M${at(i)} 0v${side}M0 ${at(i)}h${side}`).join(""), {
      stroke: colour.stage,
      strokeWidth: 0.8,
      "data-still": true,
    }),
    causal && count > 2 && text("skipped", side - 6, 14, { ...QUIET, anchor: "end" }),
    rect({ x: -14, y: 0, width: 9, height: side, fill: tint(TONES.Q, 0.25) }),
    rect({ ...band, x: -14, width: 9, fill: TONES.Q }),
    rect({ x: 0, y: -14, width: side, height: 9, fill: tint(TONES.K, 0.25) }),
    rect({ x: 0, y: -14, width: reach, height: 9, fill: TONES.K }),
    text("Solid: one tile of queries, and", -14, side + 17, QUIET),
    text("the keys and values it reads", -14, side + 33, QUIET),
  ];
}

/**
 * @param {Box} box
 * @param {Point[]} points
 * @param {Axis} across
 * @param {string} title
 * @param {[at: number, bytes: number]} here
 * @param {number} [wall] Beyond it, a tile does not fit.
 * @returns {Shapes}
 */
function chart(box, points, across, title, here, wall) {
  const all = points.flatMap((point) => point.slice(1));
  const up = { from: Math.min(...all) / 2.5, to: 2 * Math.max(...all), log: true, format: inBytes };
  const { x, y, axes, area } = plot({ ...box, x: box.x + 12, width: box.width - 12 }, across, {
    ...up,
    title,
  });
  const [naive, tiled, least] = [1, 2, 3].map((i) => points.map((p) => [x(p[0]), y(p[i])]));
  const label = { size: 12, bold: true }, right = area.x + area.width, spot = wall ? 4 : 6;
  const isBelow = tiled[spot][1] > naive[spot][1], anchor = wall ? "start" : "end";
  return [
    axes,
    path(`M${[...tiled, ...least.toReversed()].join("L")}z`, { fill: colour.kv, fillOpacity: 0.1 }),
    !!wall && [
      group({ opacity: 0.5 }, hatched({ ...area, x: x(wall), width: right - x(wall) })),
      text("too big", right, area.y - 8, { ...label, anchor: "end", fill: colour.stall }),
    ],
    curve(naive, { stroke: colour.attention }),
    curve(least, { stroke: colour.memory, strokeDasharray: "2 6" }),
    curve(tiled, { stroke: colour.kv }),
    wall
      ? [
        text("naive", x(wall) - 5, naive[0][1] - 10, {
          ...label,
          anchor: "end",
          fill: colour.attention,
        }),
        text("tiled", tiled[1][0], tiled[1][1] + 22, {
          ...label,
          anchor: "middle",
          fill: colour.kv,
        }),
      ]
      : [
        text("naive", naive[spot][0] + (isBelow ? -8 : 8), naive[spot][1] + (isBelow ? -8 : 12), {
          ...label,
          anchor: isBelow ? "end" : "start",
          fill: colour.attention,
        }),
        text("tiled", tiled[spot][0] + (isBelow ? 8 : -8), tiled[spot][1] + (isBelow ? 12 : -8), {
          ...label,
          anchor: isBelow ? "start" : "end",
          fill: colour.kv,
        }),
      ],
    text("least possible", wall ? area.x + 4 : right, least[wall ? 0 : 5][1] + 13, {
      ...label,
      anchor,
      fill: colour.memory,
    }),
    marker(clamp(x(here[0]), area.x, right), y(here[1]), colour.kv, "here"),
  ];
}

/**
 * @param {View<Scene, unknown>} view
 * @returns {Picture}
 */
export default function draw({ scene, width, narrow }) {
  const { byTile, byLength } = scene, top = 96, side = narrow ? 180 : 196, wide = (width - 250) / 2;
  const [first, second] = [0, 1].map((i) =>
    narrow
      ? { x: 0, y: top + 280 + i * 240, width, height: 230 }
      : { x: 236 + i * (wide + 14), y: top, width: wide, height: 284 }
  );
  /** @type {(points: Point[], title: string) => Axis} */
  const axis = (points, title) => {
    const ticks = points.map(([at]) => at).filter((at) => Number.isInteger(Math.log2(at)));
    const format = (/** @type {number} */ at) => at < 1024 ? String(at) : `${compact(at / 1024)}K`;
    return { from: ticks[0], to: Math.max(...ticks), log: true, ticks, format, title };
  };
  return {
    height: second.y + second.height + 2,
    shapes: [
      group({ key: "sram" }, sram(scene.chip, width)),
      group(
        { key: "tiling", x: narrow ? (width - side) / 2 : 15, y: top + 44 },
        tiling(scene, side),
      ),
      group(
        { key: "byTile" },
        chart(first, byTile, axis(byTile, "Tile size"), "Traffic, for this prompt", [
          scene.tile,
          scene.tiled,
        ], scene.largestTile),
      ),
      group(
        { key: "byLength" },
        chart(second, byLength, axis(byLength, "Prompt tokens"), "Traffic, for this tile", [
          scene.tokens,
          scene.tiled,
        ]),
      ),
    ],
  };
}

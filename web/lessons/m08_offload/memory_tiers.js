// Every block as a thread through time. It sinks as others are used, and leaps up when it is wanted.

import { colour, tint } from "figure/colours.js";
import { group, hatched, line, rect, text } from "figure/svg.js";
import { wire } from "figure/tokens.js";

/**
 * @typedef {{name: string, blocks: number, size: string, speed: string}} Tier
 * @typedef {{
 *   name: string, from: number, seconds: number, label: string, origins: Record<string, number>
 * }} Return `origins` has the tier that each of its blocks came from.
 * @typedef {{tiers: Tier[], shelves: string[][][], returns: Return[], cold: number}} Scene
 *   `shelves` has each tier's blocks before the first return, and then after each.
 * @typedef {{
 *   x: (moment: number) => number, tops: number[], slot: number, post: number, narrow: boolean
 * }} Layout `tops` has each tier's upper edge, and then that of the dropped.
 */

const TOP = 30, ROOM = 300, GAP = 12, GONE = 3, BIN = 22, WAITS = 44;
const QUIET = { size: 12, fill: colour.soft }, MIDDLE = /** @type {const} */ ("middle");
/** By the tier that a block came from. The last is nowhere: it was computed again. */
const ORIGINS = [colour.kv, colour.memory, colour.memory, colour.compute];

/** @type {(shelves: string[][], layout: Layout) => Map<string, number>} Each block's middle. */
const heights = (shelves, { tops, slot }) =>
  new Map(
    shelves.flatMap((names, level) =>
      names.map((name, place) => [name, tops[level] + (place + 0.5) * slot])
    ),
  );

/** @type {(scene: Scene, moment: number, isNow: boolean, layout: Layout) => Shapes} */
function threads({ shelves, returns }, moment, isNow, layout) {
  const { x, tops, slot, post } = layout, { origins } = returns[moment - 1];
  const [was, now] = [moment - 1, moment].map((at) => heights(shelves[at], layout));
  const bin = tops[GONE] + BIN / 2,
    [left, right] = [x(moment - 1) + post / 2, x(moment) - post / 2];
  /** @type {(from: number, to: number, stroke: string, strokeOpacity: number) => Shape} */
  const thread = (from, to, stroke, strokeOpacity) =>
    wire(left, from, right, to, {
      stroke,
      strokeOpacity,
      strokeWidth: Math.min(slot - 2.5, (right - left) / 7),
      strokeLinecap: "butt",
    });
  return [
    [...was].map(([name, y]) => {
      if (origins[name] === GONE || !now.has(name)) return thread(y, bin, colour.stall, 0.7);
      return !(name in origins) && thread(y, now.get(name) ?? y, colour.kv, isNow ? 0.5 : 0.26);
    }),
    Object.entries(origins).map(([name, level]) =>
      now.has(name) &&
      thread(
        level === GONE ? bin : was.get(name) ?? bin,
        now.get(name) ?? 0,
        ORIGINS[level],
        isNow ? 1 : 0.6,
      )
    ),
  ];
}

/** @type {(scene: Scene, moment: number, isNow: boolean, layout: Layout) => Shapes} */
function stack({ shelves, returns }, moment, isNow, layout) {
  const { x, tops, slot, post } = layout, origins = returns[moment - 1]?.origins ?? {};
  return shelves[moment].map((names, level) =>
    // A chat's blocks that lie together share one box and one letter.
    [...Map.groupBy(names, (name) => name[0])].map(([chat, own]) => {
      const y = tops[level] + names.indexOf(own[0]) * slot, height = own.length * slot;
      const isWanted = own[0] in origins, tone = isWanted ? ORIGINS[origins[own[0]]] : colour.kv;
      const fill = isNow ? tone : tint(tone, 0.42);
      return group(
        { key: own[0], x: x(moment), y },
        rect({ x: -post / 2, y: 0.75, width: post, height: height - 1.5, rx: 3, fill }),
        height >= 12 && text(chat, 0, height / 2, {
          size: post > 20 ? 13 : 11,
          bold: true,
          anchor: MIDDLE,
          fill: isNow ? colour.stage : colour.ink,
        }),
      );
    })
  );
}

/** @type {(tiers: Tier[], layout: Layout, left: number, width: number) => Shapes} */
function bands(tiers, { tops, slot, narrow }, left, width) {
  return [
    tiers.map(({ name, blocks, size, speed }, level) => {
      const y = tops[level], height = blocks * slot, short = name.split(" ")[0];
      const box = { x: left, y: y - 3, width: width - left - 1, height: height + 6, rx: 5 };
      return group(
        { key: name },
        rect({ ...box, fill: tint(colour.memory, 0.1), stroke: tint(colour.memory, 0.45) }),
        text(
          narrow ? short : `${name}: ${blocks ? size : "none"}`,
          0,
          y + Math.min(8, height / 2),
          {
            size: narrow ? 11 : 13,
            bold: true,
            fill: blocks ? colour.ink : colour.faint,
          },
        ),
        !narrow && height > 30 && text(speed, 0, y + 25, QUIET),
      );
    }),
    hatched({ x: left, y: tops[GONE], width: width - left - 1, height: BIN }),
    text(narrow ? "Lost" : "Dropped", 0, tops[GONE] + BIN / 2, {
      size: narrow ? 11 : 13,
      bold: true,
      fill: colour.stall,
    }),
  ];
}

/**
 * @param {View<Scene, {returns: number}>} view
 * @returns {Picture}
 */
export default function draw({ scene, state: { returns: now }, width, narrow }) {
  const { tiers, returns, shelves, cold } = scene,
    left = narrow ? 30 : 142,
    post = narrow ? 12 : 24;
  const slot = (ROOM - 3 * GAP) / tiers.reduce((sum, tier) => sum + tier.blocks, 0), tops = [TOP];
  for (const { blocks } of tiers) tops.push(tops[tops.length - 1] + blocks * slot + GAP);
  const edge = post / 2 + 7, pitch = (width - left - 2 * edge) / returns.length;
  /** @type {Layout} */
  const layout = { x: (moment) => left + edge + moment * pitch, tops, slot, post, narrow };
  const { x } = layout, floor = tops[GONE] + BIN + WAITS + 26;
  return {
    height: floor + 24,
    shapes: [
      bands(tiers, layout, left, width),
      text(narrow ? "Back" : "Who comes back", 0, 11, { ...QUIET, size: narrow ? 11 : 12 }),
      narrow
        ? text("First token, ms", 0, floor + 14, QUIET)
        : text("First token after", 0, floor - 8, QUIET),
      line(left, floor, width, floor),
      shelves.map((_, moment) => {
        const back = returns[moment - 1], isNow = moment === now;
        const tall = back ? Math.max(2, WAITS * back.seconds / cold) : 0;
        const words = { size: narrow ? 11 : 12, bold: isNow, anchor: MIDDLE };
        const under = x(moment) - pitch / 2;
        return group(
          { key: moment, ...(moment > now && { opacity: 0.62, "data-dimmed": true }) },
          back && [
            threads(scene, moment, isNow, layout),
            text(back.name, under, 11, { ...words, size: isNow ? 16 : 13 }),
            rect({
              x: under - 0.3 * pitch,
              y: floor - tall,
              width: 0.6 * pitch,
              height: tall,
              fill: ORIGINS[back.from],
            }),
            text(
              narrow ? back.label.replace(" ms", "") : back.label,
              under,
              floor - tall - 9,
              words,
            ),
            pitch > 66 &&
            text(["on GPU", "from CPU", "from SSD", "recomputed"][back.from], under, floor + 13, {
              ...QUIET,
              size: 11,
              anchor: MIDDLE,
            }),
          ],
          stack(scene, moment, isNow, layout),
        );
      }),
      rect({
        key: "now",
        x: x(now - 1) + post / 2,
        y: 1,
        width: pitch + 3,
        height: tops[GONE] + BIN + 3,
        rx: 6,
        fill: "none",
        stroke: colour.ink,
        strokeWidth: 1.5,
      }),
    ],
  };
}

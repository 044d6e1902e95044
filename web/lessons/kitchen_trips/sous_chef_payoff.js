// What the guesses earn: speed-up against k.

import { curve, marker, plot } from "figure/charts.js";
import { colour, tint } from "figure/colours.js";
import { circle, group, line, rect, text, times } from "figure/svg.js";

/** @typedef {{curve: number[], free: number[], best: number, label: string}} Speedups By k, from 0. */

/**
 * @param {Speedups} speedups
 * @param {number} k
 * @param {Box} box
 * @returns {Shape}
 */
export function speedupChart({ curve: speedups, free, best, label }, k, box) {
  const most = speedups.length - 1;
  const { x, y, area, axes } = plot(
    box,
    { from: 0, to: most, ticks: times(most / 4 + 1, (i) => 4 * i), title: "Guesses (k)" },
    { from: 0, to: Math.max(2, 1.2 * free[most]), title: "Speed-up", format: (n) => `${n}×` },
  );
  const right = area.x + area.width, bottom = area.y + area.height, here = y(speedups[k]);
  const note = { size: 12, anchor: /** @type {const} */ ("end") };
  const strong = { size: 13, bold: true, anchor: /** @type {const} */ ("middle") };
  const ring = { r: 9, fill: "none", stroke: colour.ink, strokeWidth: 2 };
  const fill = speedups[k] < 1 ? colour.stall : colour.token;
  return group(
    {},
    rect({ ...area, y: y(1), height: bottom - y(1), fill: tint(colour.stall, 0.12) }),
    axes,
    line(area.x, y(1), right, y(1), { key: "even", stroke: colour.stall, strokeDasharray: "4 3" }),
    bottom - y(1) > 15 && text("a loss", area.x + 6, bottom - 9, { size: 12, fill: colour.stall }),
    curve(free.map((each, i) => [x(i), y(each)]), {
      stroke: colour.faint,
      strokeWidth: 1.5,
      strokeDasharray: "2 5",
    }),
    text("if guesses were free", right, y(free[most]) - 14, { ...note, fill: colour.faint }),
    circle({ ...ring, key: "best", cx: x(best), cy: y(speedups[best]) }),
    circle({ ...ring, key: "key", cx: right - 78, cy: area.y - 21, r: 6 }),
    text(`best k: ${best}`, right - 66, area.y - 21, { bold: true }),
    curve(speedups.map((each, i) => [x(i), y(each)]), { stroke: colour.token }),
    speedups.map((each, i) => circle({ cx: x(i), cy: y(each), r: 3, fill: colour.token })),
    marker(x(k), here, fill),
    text(
      label,
      Math.min(x(k) + 30, right - 18),
      here + (speedups[k] > 1 && bottom - here > 30 ? Math.min(14, y(1) - here - 8) : -19),
      {
        ...strong,
        fill,
      },
    ),
  );
}

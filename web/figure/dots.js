// Hundreds of small marks as one shape, which is much quicker to redraw than a shape for each.

import { path, times } from "figure/svg.js";

const DOTS_IN_A_STRIP = 100;

/**
 * @param {number[][]} points Pixels, as [x, y].
 * @param {number} radius
 * @param {string} fill
 * @returns {Shape}
 */
export function dots(points, radius, fill) {
  const d = points.map(([x, y]) => `M${x.toFixed(1)} ${y.toFixed(1)}h0`).join("");
  return path(d, { stroke: fill, strokeWidth: 2 * radius, "data-still": true });
}

/**
 * Thousands of dots that lie on top of each other. One long path of them is slow to paint, so they
 * go in strips from left to right, without those that another hides.
 * @param {number[][]} points
 * @param {number} radius
 * @param {string} fill
 * @returns {Shapes}
 */
export function cloud(points, radius, fill) {
  const byPixel = new Map(points.map((each) => [1e4 * (each[0] | 0) + (each[1] | 0), each]));
  const seen = [...byPixel.values()].sort(([a], [b]) => a - b);
  return times(
    Math.ceil(seen.length / DOTS_IN_A_STRIP),
    (i) => dots(seen.slice(i * DOTS_IN_A_STRIP, (i + 1) * DOTS_IN_A_STRIP), radius, fill),
  );
}

/**
 * For what failed or missed, so that colour is not the only signal.
 * @param {number[][]} points
 * @param {number} radius
 * @param {string} stroke
 * @returns {Shape}
 */
export function crosses(points, radius, stroke) {
  const side = 2 * radius;
  const d = points.map(([x, y]) =>
    `M${(x - radius).toFixed(1)} ${
      (y - radius).toFixed(1)
    }l${side} ${side}m0 ${-side}l${-side} ${side}`
  );
  return path(d.join(""), { stroke, strokeWidth: 1.4, "data-still": true });
}

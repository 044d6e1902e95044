// Hundreds of small marks as one shape, which is much quicker to redraw than a shape for each.

import { path } from "figure/svg.js";

const PATCH_PX = 24;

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
 * go in small square patches, without those that another hides.
 * @param {number[][]} points
 * @param {number} radius
 * @param {string} fill
 * @returns {Shapes}
 */
export function cloud(points, radius, fill) {
  /** @type {(point: number[], side: number) => number} */
  const squareOf = ([x, y], side) => 1e4 * Math.floor(x / side) + Math.floor(y / side);
  const seen = new Map(points.map((point) => [squareOf(point, 1), point]));
  /** @type {Map<number, number[][]>} */
  const patches = new Map();
  for (const point of seen.values()) {
    const square = squareOf(point, PATCH_PX);
    if (!patches.get(square)?.push(point)) patches.set(square, [point]);
  }
  return [...patches.values()].map((patch) => dots(patch, radius, fill));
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

// The cast of the GPU kitchen, drawn the same way wherever it appears.

import { colour, tint } from "figure/colours.js";
import { circle, ellipse, group, line, path, placed, rect, times } from "figure/svg.js";

// Uneven on purpose, so that a row reads as books and not as a bar.
const SPINE_HEIGHTS = [1, 0.9, 0.96, 0.84, 1, 0.93, 0.87, 0.98, 0.9];
// A plate 24 wide, drawn from the middle of its foot.
const DISH = "m-12 -4.5h24q-2 4.5-7 4.5h-10q-5 0-7-4.5z";
const MEAL = "m-3.5 -14h7q2.5 0 2.5 2.5v5q0 2.5-2.5 2.5h-7q-2.5 0-2.5-2.5v-5q0-2.5 2.5-2.5z";

/**
 * Books as three paths, however many there are: pale covers, dark covers and bands.
 * @param {Box} first
 * @param {number} index The first one's place in its row.
 * @param {number} count
 * @param {string} fill
 * @returns {Shapes}
 */
function spines({ x, y, width, height }, index, count, fill) {
  const gap = Math.min(1, width / 8), wide = width - 2 * gap, covers = ["", ""];
  let bands = "";
  for (let i = 0; i < count; i++) {
    const tall = height * SPINE_HEIGHTS[(index + i) % SPINE_HEIGHTS.length];
    /** @type {(down: number, long: number) => string} */
    const strip = (down, long) =>
      `M${x + gap + i * width} ${y + height - (1 - down) * tall}h${wide}v${long * tall}h${-wide}z`;
    covers[(index + i) % 2] += strip(0, 1);
    bands += strip(0.12, 1 / 28) + strip(0.84, 1 / 28);
  }
  return [
    covers.map((d, i) => !!d && path(d, { fill: tint(fill, i ? 0.42 : 0.56), stroke: fill })),
    path(bands, { fill }),
  ];
}

/**
 * One recipe book (weights), standing with its foot at the bottom of `box`.
 * @param {Box} box
 * @param {number} index Its place in the row.
 * @param {string} [fill]
 * @returns {Shapes}
 */
export const book = (box, index, fill = colour.weights) => spines(box, index, 1, fill);

/**
 * A row of books that fills `box`.
 * @param {Box} box
 * @param {number} [spine] About how wide each is.
 * @returns {Shape}
 */
export function books(box, spine = 18) {
  const count = Math.max(1, Math.round(box.width / spine));
  return group({}, spines({ ...box, width: box.width / count }, 0, count, colour.weights));
}

/**
 * A ticket's outline and its writing, if it has room for any, both drawn from its corner.
 * @param {number} width
 * @param {number} height
 */
function ticketLines(width, height) {
  const tooth = Math.min(3, height / 8), isLarge = width >= 12 && height >= 14;
  const torn = times(
    6,
    (i) => `l${(-width / 6).toFixed(3)} ${(i % 2 ? tooth : -tooth).toFixed(3)}`,
  );
  const writing = times(Math.min(5, Math.floor((height - 8) / 6)), (i) => {
    const long = ((i % 2 ? 0.4 : 0.6) * width).toFixed(2);
    return `m0 6h${long}m-${long} 0`;
  });
  return {
    outline: `h${width.toFixed(2)}v${height.toFixed(2)}${torn.join("")}z`,
    writing: isLarge && `m${(0.2 * width).toFixed(2)} 0${writing.join("")}`,
  };
}

const WRITING = { stroke: colour.stage, strokeOpacity: 0.6, strokeWidth: 1.4 };

/**
 * An order ticket (one diner's KV cache), torn off along its foot.
 * @param {Box} box
 * @param {Attributes & {fill?: string, isEmpty?: boolean}} [options] An empty one is a free place.
 * @returns {Shape}
 */
export function ticket({ x, y, width, height }, { fill = colour.kv, isEmpty, ...attributes } = {}) {
  const { outline, writing } = ticketLines(width, height);
  const look = isEmpty
    ? { stroke: tint(colour.memory, 0.6), strokeDasharray: writing ? "3 3" : undefined }
    : { fill };
  return group(
    { x, y, ...attributes },
    path(`M0 0${outline}`, look),
    !!writing && !isEmpty && path(`M0 0${writing}`, WRITING),
  );
}

/**
 * Many tickets of one size, as two paths.
 * @param {number[][]} corners
 * @param {number} width
 * @param {number} height
 * @returns {Shapes}
 */
export function tickets(corners, width, height) {
  const { outline, writing } = ticketLines(width, height);
  /** @param {string} lines */
  const atEach = (lines) =>
    corners.map(([x, y]) => `M${x.toFixed(2)} ${y.toFixed(2)}${lines}`).join("");
  return [
    path(atEach(outline), { fill: colour.kv }),
    !!writing && path(atEach(writing), WRITING),
  ];
}

/** @type {(x: number) => string} A head and a body, 24 high. */
const figureAt = (x) =>
  `M${(x - 4.8).toFixed(1)} -18.5a4.8 4.8 0 1 0 9.6 0a4.8 4.8 0 1 0 -9.6 0z` +
  "m-3.7 18.5v-3.5a8.5 8.5 0 0 1 17 0v3.5z";

/**
 * A diner (a request), centred on `x` and standing on `y`.
 * @param {number} x
 * @param {number} y
 * @param {number} height
 * @param {Attributes & {isTurnedAway?: boolean, isEmpty?: boolean}} [options] Empty: a free seat.
 * @returns {Shape}
 */
export function diner(x, y, height, { isTurnedAway, isEmpty, ...attributes } = {}) {
  const look = isTurnedAway
    ? { fill: tint(colour.stall, 0.14), stroke: colour.stall, strokeWidth: 1.7 }
    : { fill: isEmpty ? "none" : colour.token, stroke: isEmpty && tint(colour.memory, 0.6) };
  return path(figureAt(0), { transform: placed(x, y, height / 24), ...look, ...attributes });
}

/**
 * A line of diners as one shape, the first of them centred on `x`.
 * @param {number} x
 * @param {number} y
 * @param {number} height
 * @param {{count: number, pitch: number, isTurnedAway?: boolean}} line A pitch below 0 runs left.
 * @returns {Shape}
 */
export function diners(x, y, height, { count, pitch, isTurnedAway }) {
  const d = times(count, (i) => figureAt(i * pitch * 24 / height)).join("");
  return diner(x, y, height, { isTurnedAway, d, "data-still": true });
}

/**
 * A plate (a token), centred on `x` and resting on `y`.
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {Attributes & {fill?: string}} [options]
 * @returns {Shape}
 */
export function plate(x, y, width, { fill = colour.token, ...attributes } = {}) {
  return group(
    { x, y, scale: width / 24, ...attributes },
    path(`M0 0${MEAL}`, { fill }),
    path(`M0 0${DISH}`, { fill: colour.soft }),
  );
}

/**
 * A row of plates as two paths, the first of them centred on `x`.
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {{count: number, pitch: number}} row
 * @returns {Shape}
 */
export function plates(x, y, width, { count, pitch }) {
  const places = times(count, (i) => `M${(i * pitch * 24 / width).toFixed(2)} 0`);
  return group(
    { x, y, scale: width / 24, "data-still": true },
    [[MEAL, colour.token], [DISH, colour.soft]].map(([outline, fill]) =>
      path(places.map((place) => place + outline).join(""), { fill, "data-still": true })
    ),
  );
}

/**
 * The stove (compute), with `share` of its burners lit. Flames stand 26 pixels above `box`.
 * @param {Box} box
 * @param {number} share
 * @param {number} [burners]
 * @returns {Shape}
 */
export function stove({ x, y, width, height }, share, burners = 5) {
  const pitch = width / burners, outline = { stroke: colour.compute, strokeWidth: 1.5 };
  return group(
    { x, y },
    times(burners, (i) => {
      const lit = Math.max(0, Math.min(1, share * burners - i)), centre = (i + 0.5) * pitch;
      return [
        group(
          // By area, so that a burner a tenth lit has a tenth of the flame.
          { x: centre, y: -4, scale: Math.sqrt(lit) * Math.min(1, pitch / 20) },
          path("M0 0c-9 0-10-8-5-13 0 3 2 3 2 3-1-6 2-10 5-12-1 6 6 8 6 15 0 4-3 7-8 7z", {
            fill: colour.compute,
          }),
        ),
        line(centre - 0.34 * pitch, -2, centre + 0.34 * pitch, -2, {
          stroke: colour.soft,
          strokeWidth: 3,
        }),
      ];
    }),
    rect({ x: 0, y: 0, width, height, rx: 4, fill: tint(colour.compute, 0.14), ...outline }),
    times(burners, (i) => circle({ cx: (i + 0.5) * pitch, cy: 9, r: 2.6, fill: colour.compute })),
    height > 36 &&
      rect({
        x: 10,
        y: 19,
        width: width - 20,
        height: height - 28,
        rx: 3,
        fill: colour.stage,
        stroke: tint(colour.compute, 0.55),
      }),
  );
}

/**
 * The cart (memory bandwidth): its deck starts at `x, y`, and its wheels end 20 pixels lower.
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @returns {Shape}
 */
export function cart(x, y, width) {
  const frame = { stroke: colour.memory, strokeWidth: 2.5 };
  return group(
    { x, y },
    path("M0 3h-7v-38h-8", frame),
    rect({ x: -2, y: 0, width: width + 4, height: 6, rx: 2, fill: colour.memory }),
    [0.16, 0.84].map((at) =>
      circle({ cx: at * width, cy: 13, r: 6, fill: colour.stage, ...frame })
    ),
  );
}

/**
 * The counter (HBM): a top that fills `box`, on legs that reach down to `floor`.
 * @param {Box} box
 * @param {number} floor
 * @returns {Shape}
 */
export function counter(box, floor) {
  const leg = { y: box.y + box.height, width: 7, height: floor - box.y - box.height };
  const look = { fill: tint(colour.memory, 0.3), stroke: colour.memory };
  return group(
    {},
    [box.x + 8, box.x + box.width - 15].map((x) => rect({ x, ...leg, ...look })),
    rect({ ...box, rx: 3, ...look, strokeWidth: 1.5 }),
  );
}

/**
 * A chef (the engine, or a model), centred on `x` and standing on `y`.
 * @param {number} x
 * @param {number} y
 * @param {number} height
 * @param {Attributes} [attributes]
 * @returns {Shape}
 */
export function chef(x, y, height, attributes = {}) {
  const whites = { fill: "light-dark(white, var(--ink))", stroke: colour.ink, strokeWidth: 0.7 };
  return group(
    { x, y, scale: height / 60, ...attributes },
    path("M-16 0v-9a16 16 0 0 1 32 0v9z", whites),
    [-17, -11, -5].map((cy) => circle({ cy, r: 1.3, fill: colour.line })),
    ellipse({ cy: -34, rx: 8, ry: 8.5, fill: "light-dark(var(--line), var(--soft))" }),
    path("M-8 -40v-7a6 6 0 1 1 2.5-10 7 7 0 0 1 11 0 6 6 0 1 1 2.5 10v7z", whites),
  );
}

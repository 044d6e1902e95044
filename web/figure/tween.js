// Blends attribute values: numbers, and strings that differ only in their numbers.

const NUMBER = /(-?\d*\.?\d+(?:e[-+]?\d+)?)/;
const BLENDED = new Set(
  ("x y x1 y1 x2 y2 cx cy r rx ry width height d transform opacity fill-opacity " +
    "stroke-opacity stroke-width stroke-dashoffset").split(" "),
);

/** @param {string} name An attribute's. */
export const isBlended = (name) => BLENDED.has(name);

/**
 * @param {string} from
 * @param {string} to
 * @returns {((share: number) => string) | undefined} Nothing if the two cannot be blended.
 */
export function blend(from, to) {
  // Words and numbers in turn.
  const starts = from.split(NUMBER), ends = to.split(NUMBER);
  if (starts.length !== ends.length) return;
  // The numbers that differ, and all that stands around them.
  const around = [""];
  /** @type {number[]} */
  const firsts = [];
  /** @type {number[]} */
  const spans = [];
  for (let i = 0; i < ends.length; i++) {
    if (starts[i] === ends[i]) around[around.length - 1] += ends[i];
    else if (i % 2 === 0) return;
    else {
      firsts.push(+starts[i]);
      spans.push(+ends[i] - +starts[i]);
      around.push("");
    }
  }
  return (share) => {
    let value = around[0];
    for (let i = 0; i < firsts.length; i++) {
      value += Math.round((firsts[i] + spans[i] * share) * 1000) / 1000 + around[i + 1];
    }
    return value;
  };
}

/**
 * @typedef {{milliseconds: number, ease: (share: number) => number, mostMoves?: number}} Motion
 *   With more than `mostMoves` attributes to move, the picture changes at once.
 */

/** @type {Motion} */
export const INSTANT = { milliseconds: 0, ease: Number };
/** @type {Motion} Quick from the first frame, and never heavy, so that a drag feels direct. */
export const FOLLOW = { milliseconds: 180, mostMoves: 300, ease: (share) => 1 - (1 - share) ** 3 };
/** @type {Motion} Slow enough for the eye to follow one block. */
export const STEP = { milliseconds: 650, ease: (share) => (1 - Math.cos(Math.PI * share)) / 2 };

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @returns {boolean} */
export const prefersStillness = () => reducedMotion.matches;

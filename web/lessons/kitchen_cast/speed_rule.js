// A cart for each GPU, as long as what it hauls in 100 ms. Each set of books on it is one plate.

import { colour, tint } from "figure/colours.js";
import { books, cart, plate, plates } from "figure/kitchen.js";
import { textWidth } from "figure/labels.js";
import { group, hatched, line, path, rect, text, times } from "figure/svg.js";
import { realMarker } from "figure/time-strip.js";

/**
 * @typedef {{
 *   gpu: string, hauled: number, fits: boolean, counter: string, division: string, speed: string,
 *   realHauled: number, real: string
 * }} Lane What is hauled is in bytes, as is the state's `books`.
 * @typedef {{title: string, books: number, lanes: Lane[]}} State
 */

const LOAD = 26;

/**
 * @param {number} length The cart's, in pixels.
 * @param {number} set One set of books, in pixels.
 * @returns {Shapes}
 */
function load(length, set) {
  const whole = Math.floor(length / set), wide = set - Math.min(7, set / 5);
  const shelf = { y: -LOAD - 1, height: LOAD }, plateWidth = Math.min(26, 0.95 * set);
  return [
    set > 22
      ? times(whole, (i) =>
        group(
          { key: i, x: i * set },
          books({ ...shelf, x: 0, width: wide }, 10),
          plate(wide / 2, -LOAD - 3, plateWidth),
        ))
      : group(
        { key: "thin" },
        path(times(whole, (i) => `M${i * set} ${shelf.y}h${wide}v${LOAD}h${-wide}z`).join(""), {
          fill: tint(colour.weights, 0.75),
          "data-still": true,
        }),
        plates(wide / 2, -LOAD - 3, plateWidth, { count: whole, pitch: set }),
      ),
    // The set that is still on its way when time is up.
    rect({
      ...shelf,
      x: whole * set,
      width: length - whole * set,
      rx: 2,
      fill: tint(colour.weights, 0.12),
      stroke: tint(colour.weights, 0.7),
      strokeDasharray: "3 3",
    }),
  ];
}

/**
 * @param {View<unknown, State>} view
 * @returns {Picture}
 */
export default function draw({ state, width, narrow }) {
  const left = narrow ? 18 : 72,
    pitch = narrow ? 122 : 76,
    room = width - left - (narrow ? 8 : 196);
  const perByte = room / Math.max(...state.lanes.flatMap((lane) => [lane.hauled, lane.realHauled]));
  const rows = state.lanes.map((lane, row) => {
    const { gpu, hauled, fits, counter, division, speed, real } = lane;
    const reached = left + lane.realHauled * perByte;
    const length = hauled * perByte, answer = { size: narrow ? 13 : 17, bold: true };
    const [result, sum] = fits ? [speed, `${division} =`] : ["no room", `Memory is ${counter}:`];
    const x = Math.max(left + length, reached) + 18, resultWidth = textWidth(result, answer);
    const sumAt = narrow ? [width - resultWidth - 8, -56] : [x, -36];
    const resultAt = narrow ? [width - resultWidth - 1, -56] : [x, -17];
    return group(
      { key: gpu, y: (row + 1) * pitch + (narrow ? -28 : 2) },
      text(gpu, 0, narrow ? -56 : -12, { bold: true, size: 15 }),
      group(
        { x: left },
        fits
          ? load(length, state.books * perByte)
          : hatched({ x: 0, y: -LOAD - 1, width: length, height: LOAD }),
      ),
      group({ x: left, scale: 0.7 }, cart(0, 0, length / 0.7)),
      text(sum, sumAt[0], sumAt[1], {
        size: 12,
        fill: colour.soft,
        anchor: narrow ? "end" : "start",
      }),
      text(result, resultAt[0], resultAt[1], {
        ...answer,
        fill: fits ? colour.token : colour.stall,
      }),
      fits && [
        line(reached, -LOAD - 4, reached, 0, { stroke: colour.ink, strokeWidth: 2 }),
        realMarker(reached, 1),
        realMarker(narrow ? 7 : x + 6, narrow ? 27 : 3),
        text(real, narrow ? 19 : x + 18, narrow ? 27 : 3, { size: 12, fill: colour.soft }),
      ],
    );
  });
  return {
    height: state.lanes.length * pitch + (narrow ? 12 : 22),
    shapes: [text(state.title, 0, 10, { size: narrow ? 12 : 13, fill: colour.soft }), rows],
  };
}

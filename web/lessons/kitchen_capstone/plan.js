// The drawing that all three clients share: the plan, the scorecard, and then the tail.

import { colour } from "figure/colours.js";
import { paragraph, textWidth } from "figure/labels.js";
import { group, line, text } from "figure/svg.js";
import { kitchens } from "lessons/kitchen_capstone/kitchens.js";
import { rentBar, scorecard } from "lessons/kitchen_capstone/scorecard.js";
import { tailChart } from "lessons/kitchen_capstone/tail.js";

/**
 * @import { Kitchens } from "lessons/kitchen_capstone/kitchens.js"
 * @import { Gauge, Rent } from "lessons/kitchen_capstone/scorecard.js"
 * @import { Tail } from "lessons/kitchen_capstone/tail.js"
 * @typedef {Kitchens & Rent & {
 *   tricks: string[], gauges: Gauge[], isSubmitted: boolean, tail?: Tail[]
 * }} State
 */

const TAIL_HEIGHT = 200;

/**
 * What is in each kitchen, in the colours of the things themselves.
 * @param {Record<string, string>} labels
 * @param {number} y
 * @param {number} size
 * @returns {Shapes}
 */
function contents(labels, y, size) {
  let x = 0;
  return [
    [labels.books, colour.weights],
    [labels.tickets, colour.kv],
    [labels.counter, colour.memory],
    [labels.diners, colour.token],
  ].map(([words, fill]) => {
    const label = text(words, x, y, { size, fill });
    x += textWidth(words, { size }) + size;
    return label;
  });
}

/**
 * @param {State} state
 * @param {number} width
 * @param {boolean} narrow
 * @returns {Shapes}
 */
function plan(state, width, narrow) {
  const { labels, tricks } = state, top = narrow ? 56 : 40;
  const quiet = { size: narrow ? 11 : 12, fill: colour.faint };
  const engine = `Engine: ${tricks.join(", ") || "every trick off"}`;
  const each = state.diners.includes(0) ? "Serving" : "Each";
  return [
    text(labels.kitchens, 0, 9, { size: 14, bold: true }),
    text(labels.network, narrow ? 0 : width, narrow ? 27 : 9, {
      ...quiet,
      anchor: narrow ? "start" : "end",
    }),
    contents({ ...labels, books: `${each}: ${labels.books}` }, top - 12, narrow ? 10.5 : 13),
    kitchens(state, { x: 0, y: top + 2, width, height: 250 }),
    group({}, paragraph(engine, 0, top + 265, width, quiet)),
    rentBar(state, top + (narrow ? 294 : 282), width),
  ];
}

/**
 * @param {View<unknown, State>} view
 * @returns {Picture}
 */
export default function draw({ state, width, narrow }) {
  const isStacked = width < 860, cardWidth = isStacked ? width : 312;
  const card = isStacked
    ? { x: 0, y: 428, width, height: 300 }
    : { x: width - cardWidth, y: 0, width: cardWidth, height: 380 };
  const foot = card.y + card.height + 8, tail = state.tail ?? [];
  const boxes = tail.map((_, i) => ({
    x: narrow ? 0 : i * (width / 2 + 12),
    y: foot + 12 + (narrow ? i * (TAIL_HEIGHT + 6) : 0),
    width: narrow ? width : width / 2 - 12,
    height: TAIL_HEIGHT,
  }));
  return {
    height: Math.max(foot, ...boxes.map(({ y, height }) => y + height)),
    shapes: [
      group({}, plan(state, isStacked ? width : card.x - 30, narrow)),
      scorecard(state.gauges, state.isSubmitted, card),
      tail.length > 0 && line(0, foot + 3, width, foot + 3),
      tail.map((each, i) => tailChart(each, boxes[i])),
    ],
  };
}

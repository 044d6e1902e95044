// One layer's experts as a bookcase that lights up, beside the curve that predicts how much.

import { curve, marker, plot } from "figure/charts.js";
import { colour, tint } from "figure/colours.js";
import { book, diner, diners } from "figure/kitchen.js";
import { circle, group, line, path, rect, text, times } from "figure/svg.js";

/**
 * @typedef {{batch: number, formula: number, sampled: number}} Coverage
 * @typedef {{
 *   batch: number, picks: number[], newest: number[], share: number, curve: Coverage[],
 *   labels: Record<"share" | "shelf" | "diners", string>
 * }} State `picks` counts the diners who want each expert.
 */

const CASE_TOP = 26, CASE_HEIGHT = 224, TABLE_TOP = 282, HEIGHT = 356;
const FEW = 32;
const NOTE = { size: 12, fill: colour.soft };

/**
 * The crowd, shrinking to fit.
 * @param {number} count
 * @param {number} width
 * @returns {{x: number, y: number, size: number}[]}
 */
function seats(count, width) {
  const room = 52;
  let rows = 1;
  while (rows < 4 && Math.ceil(count / rows) * 0.8 * room / (rows + 0.6) > width) rows++;
  const across = Math.ceil(count / rows), pitch = Math.min(40, width / across);
  const size = Math.min(40, room / rows - 1, pitch / 0.8);
  return times(count, (i) => ({
    x: (width - across * pitch) / 2 + (Math.floor(i / rows) + 0.5) * pitch,
    y: TABLE_TOP + room - (rows - 1 - i % rows) * (size + 1),
    size,
  }));
}

/**
 * All but the newest diner are faint. A large crowd is one shape for each row, which is quicker.
 * @param {ReturnType<typeof seats>} crowd
 * @returns {Shapes}
 */
function table(crowd) {
  const earlier = crowd.slice(0, -1), newest = crowd[earlier.length], { size } = newest;
  if (crowd.length <= FEW) {
    return crowd.map((each) => diner(each.x, each.y, size, { opacity: each === newest ? 1 : 0.5 }));
  }
  const rows = [...new Set(earlier.map(({ y }) => y))].map((y) => {
    const row = earlier.filter((each) => each.y === y);
    return diners(row[0].x, y, size, { count: row.length, pitch: row[1].x - row[0].x });
  });
  return [group({ fillOpacity: 0.5 }, rows), diner(newest.x, newest.y, size, { key: "newest" })];
}

/**
 * @param {State} state
 * @param {number} width
 * @returns {Shapes}
 */
function bookcase({ batch, picks, newest, labels }, width) {
  const columns = Math.min(32, picks.length), rows = picks.length / columns;
  const pitch = (width - 8) / columns, storey = CASE_HEIGHT / rows, most = Math.max(...picks);
  /** @type {(expert: number) => Box} */
  const place = (expert) => ({
    x: 4 + expert % columns * pitch,
    y: CASE_TOP + Math.floor(expert / columns) * storey + 3,
    width: pitch,
    height: storey - 5,
  });
  const crowd = seats(batch, width), last = crowd[batch - 1];
  const spine = (/** @type {number} */ count, /** @type {number} */ expert) => {
    const box = place(expert), strength = count ? 0.55 + 0.45 * count / most : 0.1;
    const face = { ...box, x: box.x + 1, width: pitch - 2, rx: 2 };
    return rows === 1 ? book(box, expert, tint(colour.weights, count ? 1 : 0.2)) : [
      rect({ ...face, fill: tint(colour.weights, strength) }),
    ];
  };
  return [
    text(labels.shelf, 0, 13, NOTE),
    group({}, picks.map(spine)),
    path(
      times(
        rows * 2,
        (i) => `M4 ${CASE_TOP + ((i >> 1) + (i % 2 ? 0.82 : 0.24)) * storey}H${width - 4}`,
      )
        .join(""),
      { stroke: colour.stage, strokeOpacity: rows > 1 ? 0.55 : 0, "data-still": true },
    ),
    times(rows, (row) => {
      const y = CASE_TOP + (row + 1) * storey - 1;
      return line(0, y, width, y, { strokeWidth: 2 });
    }),
    newest.map((expert, i) => {
      const box = place(expert), x = box.x + pitch / 2, y = box.y + box.height / 2;
      const head = last.y - last.size - 2, bend = CASE_TOP + CASE_HEIGHT;
      return group(
        { key: `pick${i}` },
        path(`M${last.x} ${head}C${last.x} ${bend} ${x} ${bend + 30} ${x} ${y}`, {
          stroke: colour.token,
          strokeWidth: 1.3,
        }),
        circle({ cx: x, cy: y, r: 3.5, fill: colour.token, stroke: colour.stage }),
      );
    }),
    group({}, table(crowd)),
    text(labels.diners, width / 2, HEIGHT - 9, { ...NOTE, anchor: "middle" }),
  ];
}

/**
 * @param {State} state
 * @param {Box} box
 * @returns {Shape}
 */
function coverageChart({ curve: all, batch, share, labels }, box) {
  const { x, y, area, axes } = plot(
    box,
    {
      from: 1,
      to: all[all.length - 1].batch,
      log: true,
      ticks: [1, 4, 16, 64, 256],
      title: "Diners per trip (batch size)",
    },
    { from: 0, to: 1, title: "Experts touched", format: (n) => `${Math.round(100 * n)}%` },
  );
  const right = area.x + area.width, keyY = area.y - 21, isHigh = share > 0.88;
  const labelX = isHigh
    ? Math.min(x(batch) + 30, right - 20)
    : Math.max(x(batch) - 26, area.x + 22);
  return group(
    {},
    axes,
    curve(all.map((each) => [x(each.batch), y(each.formula)]), { stroke: colour.weights }),
    marker(x(batch), y(share), colour.weights),
    all.map((each) => circle({ cx: x(each.batch), cy: y(each.sampled), r: 2.5, fill: colour.ink })),
    text(labels.share, labelX, y(share) + (isHigh ? 22 : -22), {
      bold: true,
      anchor: "middle",
      fill: colour.weights,
    }),
    line(right - 146, keyY, right - 130, keyY, { stroke: colour.weights, strokeWidth: 2.5 }),
    text("formula", right - 124, keyY, NOTE),
    circle({ cx: right - 58, cy: keyY, r: 2.5, fill: colour.ink }),
    text("sampled", right, keyY, { ...NOTE, anchor: "end" }),
  );
}

/**
 * @param {View<unknown, State>} view
 * @returns {Picture}
 */
export default function draw({ state, width, narrow }) {
  const split = narrow ? width : Math.round(0.56 * width);
  const chart = narrow
    ? { x: 0, y: HEIGHT + 10, width, height: 230 }
    : { x: split + 36, y: 4, width: width - split - 36, height: HEIGHT - 4 };
  return {
    height: chart.y + chart.height,
    shapes: [group({}, bookcase(state, split)), coverageChart(state, chart)],
  };
}

// Two scatter plots on one scale, and the worst misses named beneath them.

import { plot } from "figure/charts.js";
import { colour, tint } from "figure/colours.js";
import { cloud } from "figure/dots.js";
import { paragraph, spread } from "figure/labels.js";
import { circle, group, line, path, text, times } from "figure/svg.js";

/**
 * @typedef {{title: string, dots: number[], median: string, p90: string}} Panel
 *   `dots` holds measured and predicted in turn.
 * @typedef {{at: number[], what: string, miss: string}} Miss
 * @typedef {{range: number[], unit: string, below: string, panels: Panel[], worst: Miss[]}} State
 */

/**
 * @param {number} index
 * @param {number} x
 * @param {number} y
 * @returns {Shape}
 */
const badge = (index, x, y) =>
  group(
    { key: `miss${index}`, x, y },
    circle({ r: 9, fill: colour.stall }),
    text(index + 1, 0, 0, { size: 12, bold: true, anchor: "middle", fill: colour.stage }),
  );

/**
 * @param {State} state
 * @param {Panel} panel
 * @param {Miss[]} misses
 * @param {Box} box
 * @returns {Shape}
 */
function scatter({ range: [from, to], unit, below }, panel, misses, box) {
  const rungs = to / from < 1000 ? [1, 3] : [1];
  const ticks = times(7, (power) => rungs.map((rung) => rung * 10 ** power)).flat()
    .filter((tick) => from <= tick && tick <= to);
  const axis = { from, to, log: true, ticks };
  const { x, y, area, axes } = plot(
    box,
    { ...axis, title: `Measured, ${unit}` },
    { ...axis, title: `${panel.title}: predicted, ${unit}` },
  );
  /** @type {(factor: number) => [number, number, number, number]} */
  const diagonal = (factor) => {
    const [start, end] = [Math.max(from, from / factor), Math.min(to, to / factor)];
    return [x(start), y(start * factor), x(end), y(end * factor)];
  };
  const [over, under] = [diagonal(1.1), diagonal(0.9)], right = area.x + area.width;
  const runs = times(
    panel.dots.length / 2,
    (i) => [x(panel.dots[2 * i]), y(panel.dots[2 * i + 1])],
  );
  const levels = spread(
    misses.map(({ at }) => ({ at: y(at[1]), size: 21 })),
    area.y + 46,
    area.y + area.height - 38,
  );
  const note = { size: 12, fill: colour.faint, anchor: /** @type {const} */ ("end") };
  return group(
    {},
    axes,
    path(`M${over}L${under.slice(2)} ${under.slice(0, 2)}Z`, { fill: tint(colour.plain, 0.4) }),
    [2, 0.5].map((factor) => line(...diagonal(factor), { strokeDasharray: "4 4" })),
    group({ opacity: 0.75 }, cloud(runs, 1.8, colour.token)),
    line(...diagonal(1), { stroke: colour.ink }),
    text(panel.median, area.x + 10, area.y + 14, { size: 17, bold: true }),
    text(panel.p90, area.x + 10, area.y + 35, { fill: colour.soft }),
    text(below, right - 6, area.y + area.height - 28, note),
    text("Dashes: out by a factor of 2", right - 6, area.y + area.height - 12, note),
    misses.map(({ at: [measured, predicted] }, i) => {
      // Away from the diagonal, unless that would leave the plot.
      const away = predicted > measured ? -1 : 1, wanted = x(measured) + 30 * away;
      const side = area.x + 10 < wanted && wanted < right - 10 ? away : -away;
      const beside = x(measured) + 30 * side;
      return [
        line(x(measured) + 5 * side, y(predicted), beside, levels[i], { stroke: colour.stall }),
        circle({ cx: x(measured), cy: y(predicted), r: 5, fill: "none", stroke: colour.stall }),
        badge(i, beside, levels[i]),
      ];
    }),
  );
}

/**
 * @param {View<unknown, State>} view
 * @returns {Picture}
 */
export default function draw({ state, width, narrow }) {
  const box = { x: 0, y: 0, width: narrow ? width : width / 2 - 14, height: narrow ? 330 : 400 };
  const second = narrow ? { ...box, y: box.height + 14 } : { ...box, x: width / 2 + 14 };
  const top = second.y + second.height + 22, isStacked = width < 880;
  const pitch = isStacked ? 58 : 24;
  return {
    height: top + 3 * pitch - 8,
    shapes: [
      scatter(state, state.panels[0], [], box),
      scatter(state, state.panels[1], state.worst, second),
      state.worst.map(({ what, miss }, i) =>
        group(
          { y: top + i * pitch },
          badge(i, 10, 0),
          text(miss, 28, 0, { bold: true, size: narrow ? 12 : 13 }),
          isStacked
            ? paragraph(what, 28, 17, width - 30, { size: 12, fill: colour.soft })
            : text(what, 400, 0, { fill: colour.soft }),
        )
      ),
    ],
  };
}

// One decode step in each format, to scale in time, and each format's speed-up up to this batch.

import { curve, marker, plot } from "figure/charts.js";
import { colour } from "figure/colours.js";
import { spread } from "figure/labels.js";
import { READ, span, timedPass } from "figure/pass.js";
import { group, line, text } from "figure/svg.js";

/**
 * @typedef {{
 *   name: string, label: string, pass: import("figure/pass.js").Pass, time: string,
 *   fits: boolean, gain: number, curve: [number, number][]
 * }} Row
 * @typedef {{rows: Row[], batch: number}} State
 */

const ROWS = 264, CHART = 196, DASHES = ["2 4", undefined, "8 5", "1 5"];

/** @type {(batches: number[], state: State, width: number) => Shapes} */
function speedUps(batches, { rows, batch }, width) {
  const { x, y, area, axes } = plot(
    { x: 0, y: ROWS, width: width - 44, height: CHART },
    {
      from: 1,
      to: batches[batches.length - 1],
      log: true,
      ticks: batches,
      title: "Concurrency",
      format: String,
    },
    { from: 0, to: 4.2, title: "Speed, against BF16", format: (gain) => `${gain}×` },
  );
  const bottom = area.y + area.height;
  const ends = rows.map((row) => ({ at: y(row.gain), size: 15 }));
  const levels = spread(ends, area.y, bottom - 4);
  return [
    axes,
    line(x(batch), area.y, x(batch), bottom, { key: "now" }),
    rows.map((row, i) => {
      const stroke = [colour.faint, colour.weights, colour.compute, colour.compute][i];
      return group(
        { key: `curve${row.label}` },
        curve(row.curve.map(([n, gain]) => [x(n), y(gain)]), {
          stroke,
          strokeDasharray: DASHES[i],
        }),
        i > 0 && marker(x(batch), y(row.gain), stroke, "here"),
        text(row.label, x(batch) + 13, levels[i], { size: 12, bold: true, fill: stroke }),
      );
    }),
  ];
}

/**
 * @param {View<{batches: number[]}, State>} view
 * @returns {Picture}
 */
export default function draw({ scene, state, width }) {
  const { rows } = state, perSecond = (width - 2) / rows[0].pass.seconds;
  const pitch = ROWS / rows.length, height = pitch - READ - 32;
  return {
    height: ROWS + CHART,
    shapes: [
      rows.map(({ name, label, pass, time, fits }, i) =>
        group(
          { key: label, y: i * pitch },
          text(`${name}: ${time}`, 0, 9, { bold: true }),
          !fits &&
            text("does not fit in VRAM", width, 9, { anchor: "end", size: 12, fill: colour.stall }),
          timedPass(
            pass,
            { x: 0, y: 20, perSecond, height },
            (box) => span(box, colour.compute, ["multiply by the weights", "multiply"]),
          ),
        )
      ),
      speedUps(scene.batches, state, width),
    ],
  };
}

// The way to a replica, and beneath it that replica opened up, with the layer at work lit.

import { colour, tint } from "figure/colours.js";
import { group, rect, text } from "figure/svg.js";
import { AT, fleet } from "lessons/m11_runtimes/request_fleet.js";
import { LANE, pool, prompt, timeline } from "lessons/m11_runtimes/request_layers.js";

/**
 * @typedef {{
 *   question: string[], reply: string[], passages: {name: string, tokens: string, count: number}[],
 *   loads: {name: string, blocks: number, shared: number}[][], chosen: number, warm: number,
 *   running: string[], blocks: number[], theirs: number[], blockTokens: number,
 *   cachedBlocks: number, missedBlocks: number,
 *   steps: {fromMs: number, toMs: number, work: string, others: string[]}[]
 * }} Scene
 * @typedef {{moment: number, delivered: number, clockMs: number}} State
 */

/**
 * @param {View<Scene, State>} view
 * @returns {Picture}
 */
export default function draw({ scene, state, width, narrow }) {
  const top = narrow ? 256 : 152, left = narrow ? 8 : 132, room = width - left - (narrow ? 8 : 12);
  const pages = narrow ? 46 : 20, steps = pages + (narrow ? 176 : 158);
  const ours = steps + LANE * scene.running.length, tall = ours + 60;
  const edge = state.moment >= AT.routed ? colour.token : colour.line;
  /** @type {(name: string, job: string, at: number, y: number, x?: number) => Shapes} */
  const layer = (name, job, at, y, x = left) => {
    const fill = state.moment === at ? colour.token : colour.ink;
    return narrow ? text(name, x, y, { bold: true, fill }) : [
      text(name, 14, y, { bold: true, fill }),
      text(job, 14, y + 15, { size: 12, fill: colour.soft }),
    ];
  };
  return {
    height: top + tall + 2,
    shapes: [
      group(
        { key: "inside", y: top },
        rect({ x: 1, y: 0, width: width - 2, height: tall, rx: 10, fill: "none", stroke: edge }),
        rect({ x: 10, y: -10, width: 118, height: 20, rx: 5, fill: tint(edge, 0.25) }),
        text(`Inside replica ${scene.chosen + 1}`, 69, 0, { bold: true, anchor: "middle" }),
        layer("API server", "text to tokens", AT.tokenised, narrow ? 32 : pages + 29),
        !narrow && layer("KV manager", "a pool of blocks", AT.allocated, pages + 98),
        layer("Scheduler", "forms each batch", AT.seated, narrow ? steps - 21 : ours - 22),
        layer(
          "Model runner",
          "steps on the GPU",
          AT.prefilled,
          narrow ? steps - 21 : ours + 16,
          106,
        ),
        narrow && [
          layer("KV manager", "", AT.allocated, 32, 106),
          [32, steps - 21].map((y) => text("and", 79, y, { fill: colour.soft })),
        ],
        group({ key: "pool", x: left, y: pages }, pool(scene, state, room)),
        group({ key: "prompt", x: left, y: pages }, prompt(scene, state, room)),
        group({ key: "steps", x: left, y: steps }, timeline(scene, state, room)),
      ),
      group({ key: "fleet" }, fleet(scene, state, width, narrow)),
    ],
  };
}

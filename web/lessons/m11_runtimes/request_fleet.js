// The app, the router and the replicas, with the blocks that each replica's requests hold.

import { colour, tint } from "figure/colours.js";
import { diner } from "figure/kitchen.js";
import { group, path, placed, rect, text, times } from "figure/svg.js";
import { chip, flowed, wire } from "figure/tokens.js";
import { gpu, note, router } from "lessons/m11_runtimes/parts.js";

/** @import { Scene, State } from "lessons/m11_runtimes/request_path.js" */

/** The moments at which things happen. */
export const AT = { routed: 1, tokenised: 2, seated: 3, allocated: 4, prefilled: 5, ended: 7 };
const ROW = 46;

/** @type {(scene: Scene, state: State, box: Box, source: string) => Shapes} */
function app({ question, reply }, { delivered }, box, source) {
  const asked = question.join(" ").replace(/ (\W)/g, "$1"), middle = box.height / 2 + 10;
  const places = flowed(reply, { x: 10, y: middle + 4, width: box.width - 14, height: 22 });
  return [
    rect({ ...box, rx: 12, fill: "none", stroke: colour.faint }),
    text("App", 12, 17, { bold: true }),
    group(
      { x: box.width - 10, y: middle - 36 },
      path("M-160 0H-8q8 0 8 8V32l-8-4H-160q-8 0-8-8V8q0-8 8-8z", {
        fill: tint(colour.token, 0.25),
      }),
      note(asked, -84, 14, { size: 13, fill: colour.ink }),
    ),
    reply.map((word, key) =>
      key < delivered
        ? chip(word, places[key], { key, solid: true, from: { transform: source } })
        : rect({ ...places[key], rx: 4, fill: "none", stroke: colour.line, strokeDasharray: "3 3" })
    ),
  ];
}

/** @type {(scene: Scene, replica: number, room: number) => Shapes} */
function residents({ loads }, replica, room) {
  const pitch = Math.min(
    7,
    ...loads.map((load) =>
      (room - 22 * load.length) / Math.max(1, load.reduce((sum, each) => sum + each.blocks, 0))
    ),
  );
  let x = 0;
  return loads[replica].map(({ name, blocks, shared }) => {
    const left = x;
    x += 22 + blocks * pitch;
    return group(
      { key: name, x: left },
      note(name, 13, 25, { size: 11 }),
      times(blocks, (i) =>
        rect({
          ...{ x: 20 + i * pitch, y: 19, width: 0.78 * pitch, height: 12 },
          fill: tint(colour.kv, i < shared ? 1 : 0.35),
        })),
    );
  });
}

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {number} width
 * @param {boolean} narrow
 * @returns {Shapes} 140 pixels high, or 244 on a phone.
 */
export function fleet(scene, state, width, narrow) {
  const { moment } = state, top = narrow ? 106 : 4, hubY = top + ROW + 18;
  const screen = { x: 1, y: 1, width: narrow ? width - 2 : 206, height: narrow ? 92 : 134 };
  const left = narrow ? 76 : 0.5 * width, hub = narrow ? 24 : (screen.width + left) / 2;
  const lit = { stroke: colour.token, strokeWidth: 2.5 }, isRouted = moment >= AT.routed;
  const seat = isRouted
    ? [width - 20, top + ROW * scene.chosen + 31]
    : narrow
    ? [hub + 18, hubY - 30]
    : [screen.width + 24, hubY - 5];
  return [
    path(narrow ? `M${hub} 93V${hubY}` : `M207 ${hubY}H${hub}`, lit),
    scene.loads.map((_, i) => {
      const isOurs = isRouted && i === scene.chosen, y = top + ROW * i, room = width - left - 2;
      return [
        wire(
          hub + 18,
          hubY,
          left,
          y + 18,
          isOurs ? lit : { stroke: colour.line, strokeWidth: 1.5 },
        ),
        group(
          { key: `replica ${i}`, x: left, y },
          gpu({ x: 0, y: 0, width: room, height: 36 }, isOurs ? colour.token : colour.line),
          text(`Replica ${i + 1}`, 9, 10, { size: 12, bold: true }),
          i === scene.warm && text("has our system prompt", 72, 10, { size: 12, fill: colour.kv }),
          residents(scene, i, room - 36),
        ),
      ];
    }),
    router(hub, hubY, isRouted ? colour.token : colour.faint),
    note("Router", hub, hubY + 31, { size: 13, bold: true, fill: colour.ink }),
    app(scene, state, screen, placed(width / 3, narrow ? 540 : 400)),
    moment < AT.ended && diner(seat[0], seat[1], 26, { key: "us" }),
  ];
}

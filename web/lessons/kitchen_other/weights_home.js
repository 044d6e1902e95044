// Three places for the weights, and five devices, each with a lead to plug into one of them.

import { colour, tint } from "figure/colours.js";
import { paragraph } from "figure/labels.js";
import { circle, group, path, rect, text } from "figure/svg.js";
import { dropWire } from "figure/tokens.js";
import { BOARD, circuitBoard, SPOTS } from "lessons/kitchen_other/circuit_board.js";
import { HOMES, KITCHEN, kitchen } from "lessons/kitchen_other/home_kitchens.js";

/** @typedef {{name: string, label: string, place: string, isRight?: boolean, clues?: string[]}} Card */

const MIDDLE = /** @type {const} */ ("middle");
/** @type {Record<string, string>} Outlines, 40 pixels wide. */
const ICONS = {
  gpu:
    "M2 2h36v9H2zM2 12h36v9H2zM2 22h36v9H2zM7 6.5h12M7 16.5h12M7 26.5h12M32 6.5h1M32 16.5h1M32 26.5h1",
  laptop: "M7 4h26v20H7zM7 24l-6 6h38l-6-6",
  lpu: "M9 5h22v22H9zM15 5V1M25 5V1M15 27v4M25 27v4M9 11H5M9 21H5M31 11h4M31 21h4M22 9l-6 8h8l-6 7",
  robot: "M7 9h26v21H7zM20 9V2M3 16v7M37 16v7M14 15v3M26 15v3M15 24h10",
  tpu: "M10 28a8 8 0 0 1-1-16 11 11 0 0 1 21-1 8.5 8.5 0 0 1 0 17z",
};

/** @type {(card: Card) => string} */
const toneOf = ({ isRight }) =>
  isRight === undefined ? colour.ink : isRight ? colour.compute : colour.stall;

/**
 * @param {Card} card
 * @param {number} room
 * @param {boolean} isWide Words go beside the icon, and not under it.
 * @returns {Shapes}
 */
function device(card, room, isWide) {
  const { name, label, isRight, clues } = card, stroke = toneOf(card);
  const words = isWide ? { size: 12 } : { size: 11, anchor: MIDDLE };
  const [x, y] = isWide ? [27, clues ? 4 : 16] : [0, 42];
  const lines = paragraph(label, x, y, room, { ...words, fill: stroke });
  return [
    group({ x: -20 }, path(ICONS[name], { stroke, strokeWidth: 1.8, fill: colour.panel })),
    lines,
    clues?.map((clue, i) =>
      text(clue, x, y + 14.5 * (i + lines.length), { ...words, size: 11, fill: colour.soft })
    ),
    clues && group(
      { x: -16, y: 2 },
      circle({ r: 7, fill: stroke }),
      path(isRight ? "M-3 0l2 3 4-6" : "M-3 -3l6 6M3 -3l-6 6", {
        stroke: colour.stage,
        strokeWidth: 2,
      }),
    ),
  ];
}

/** @type {(card: Card, from: number[], to: number[]) => Shapes} */
function lead(card, [x, y], [plugX, plugY]) {
  const stroke = card.place === "unsorted" ? colour.soft : toneOf(card);
  const strokeDasharray = card.isRight === false ? "4 5" : undefined;
  return [
    dropWire(x, y, plugX, plugY + 10, { key: card.name, stroke, strokeWidth: 2, strokeDasharray }),
    group(
      { key: `plug ${card.name}`, x: plugX, y: plugY },
      path("M-6 0h12v6l-3 5h-6l-3-5zM-3 0v-5M3 0v-5", { fill: stroke, stroke, strokeWidth: 1.5 }),
      card.place === "unsorted" && text("?", 13, 3, { bold: true, fill: colour.soft }),
    ),
  ];
}

/**
 * @param {View<unknown, {cards: Card[]}>} view
 * @returns {Picture}
 */
export default function draw({ state: { cards }, width, narrow }) {
  const isWide = width > 760, column = width / 3, scale = Math.min(0.9, width / BOARD.width);
  const left = (width - scale * BOARD.width) / 2, top = scale * BOARD.height + 16;
  const heading = narrow ? 78 : width > 880 ? 48 : 62,
    sockets = top + heading + KITCHEN.height + 20;
  const row = sockets + 74, pitch = width / cards.length, names = Object.keys(HOMES);
  /** @type {(home: number, device: number) => number} */
  const socket = (home, device) => column * (home + 0.5) + (device - 2) * Math.min(30, column / 6);
  return {
    height: row + (isWide ? 42 : narrow ? 96 : 82),
    shapes: [
      circuitBoard(left, scale),
      Object.entries(HOMES).map(([name, home], i) => {
        const centre = column * (i + 0.5), [x, y] = SPOTS[name].map((each) => scale * each);
        const box = { x: column * i + 3, y: top, width: column - 6, height: sockets - top, rx: 8 };
        const quiet = { anchor: MIDDLE, size: narrow ? 11 : 12, fill: colour.soft };
        return [
          path(`M${left + x} ${y}V${top - 14 + 3 * i}H${centre}V${top}`, {
            stroke: colour.ink,
            strokeWidth: 1.3,
          }),
          circle({ cx: left + x, cy: y, r: 3.5, fill: colour.ink }),
          rect({ ...box, fill: tint(colour.memory, 0.08), stroke: tint(colour.memory, 0.6) }),
          text(name, centre, top + 16, { ...quiet, size: 15, bold: true, fill: colour.memory }),
          paragraph(home.words, centre, top + 35, column - 18, quiet),
          kitchen(home, centre, top + heading, column - 18),
          cards.map((_, device) =>
            rect({
              ...{ x: socket(i, device) - 7, y: sockets - 8, width: 14, height: 8, rx: 2 },
              ...{ fill: colour.stage, stroke: colour.memory },
            })
          ),
        ];
      }),
      cards.map((card, i) => {
        const x = pitch * (i + (isWide ? 0.2 : 0.5)), home = names.indexOf(card.place);
        return [
          lead(card, [x, row], home < 0 ? [x + 8, row - 22] : [socket(home, i), sockets]),
          group({ key: card.name, x, y: row }, device(card, pitch - 4, isWide)),
        ];
      }),
    ],
  };
}

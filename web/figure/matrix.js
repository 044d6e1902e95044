// A matrix as heat cells: the larger a value, the stronger its cell. Negative values are grey.

import { colour, tint } from "figure/colours.js";
import { textWidth } from "figure/labels.js";
import { clamp, group, path, rect, text } from "figure/svg.js";

/**
 * @typedef {{row?: number, column?: number, rows?: number, columns?: number}} Block
 * `{row: 2}` is one whole row, `{column: 4, columns: 2}` two whole columns.
 *
 * @typedef {object} MatrixStyle
 * @property {number} x The corner of the first cell. The title stands in the 20 pixels above it.
 * @property {number} y
 * @property {number} cell A cell's width.
 * @property {number} [cellHeight] Its width, unless given.
 * @property {string} tone One of `colour`.
 * @property {number} [peak] The size that is drawn strongest. Give matrices one to compare them.
 * @property {boolean | number} [print] Print the values, or so many decimals, if they all fit.
 * @property {(row: number, column: number) => boolean} [masked] These cells are struck out.
 * @property {Block | Block[] | false} [highlight] Outlined. It glides when it moves.
 * @property {string} [title]
 * @property {boolean | string} [shape] Follow the title with "rows × columns", or with these words.
 * @property {string | number} [key]
 * @property {Attributes} [from]
 * @property {number} [opacity]
 *
 * @typedef {(number | null)[][]} Values Rows. `null` is a cell that holds nothing yet.
 * @typedef {{cell: number, cellHeight: number, peak: number, tone: string, prints: boolean}} Cells
 */

const SHADES = 16;
const LARGE = 2000, MOST_REMEMBERED = 4;
const PRINTED = { size: 11, anchor: /** @type {const} */ ("middle") };

/**
 * One path for each shade, so that a thousand cells are still a few dozen shapes.
 * @param {Values} values
 * @param {Cells} cells
 * @param {MatrixStyle["masked"]} masked
 * @returns {Shapes}
 */
function shaded(values, { cell, cellHeight, peak, tone, prints }, masked) {
  const side = Math.min(cell, cellHeight), gap = side >= 12 ? 1.5 : side >= 5 ? 0.75 : 0;
  const [width, height] = [cell - gap, cellHeight - gap];
  /** @type {Map<string, string>} */
  const shades = new Map();
  // What thousands of cells have in common is put into words once.
  /** @type {Map<number, string>} */
  const fills = new Map();
  /** @type {string[]} */
  const lefts = [];
  const empty = tint(colour.grid, 0.6);
  const outline = `h${+width.toFixed(3)}v${+height.toFixed(3)}h${-width.toFixed(3)}z`;
  // Soft edges are a third of the time to paint small cells. Below 2 pixels, they keep cells even.
  const isDense = !gap && side >= 2 && values.length * values[0]?.length >= LARGE;
  const shapeRendering = isDense && "crispEdges";
  let strikes = "";
  values.forEach((row, r) => {
    const top = +(r * cellHeight + gap / 2).toFixed(2), rest = top + outline;
    row.forEach((value, c) => {
      const left = lefts[c] ??= `M${+(c * cell + gap / 2).toFixed(2)} `, struck = masked?.(r, c);
      let fill = struck || value === null ? empty : fills.get(value);
      if (!fill) fills.set(value ?? 0, fill = heat(value ?? 0, peak, tone, prints));
      shades.set(fill, (shades.get(fill) ?? "") + left + rest);
      if (struck) {
        strikes += `${left}${top}m${width * 0.25} ${height * 0.75}l${width / 2} ${-height / 2}`;
      }
    });
  });
  return [
    [...shades].map(([fill, d]) =>
      path(d, {
        key: fill,
        fill,
        "data-still": true,
        shapeRendering,
      })
    ),
    !!strikes && path(strikes, { key: "masked", stroke: colour.line, "data-still": true }),
  ];
}

/** @type {{values: Values, look: string, shapes: Shapes}[]} The newest first. */
let remembered = [];

/**
 * A large matrix is most often the same as in the last picture.
 * @param {Values} values
 * @param {Cells} cells
 */
function shadedOnce(values, cells) {
  const look = JSON.stringify([cells, values.length, values[0].length]);
  const found = remembered.find((each) =>
    each.look === look &&
    values.every((row, r) => row.every((value, c) => value === each.values[r][c]))
  ) ?? { values, look, shapes: shaded(values, cells, undefined) };
  remembered = [found, ...remembered.filter((each) => each !== found)].slice(0, MOST_REMEMBERED);
  return found.shapes;
}

/**
 * @param {Values} values
 * @param {MatrixStyle} style
 * @returns {Shape}
 */
export function matrix(values, style) {
  const { x, y, cell, cellHeight = cell, tone, masked, key, from, opacity } = style;
  const rows = values.length, columns = values[0]?.length ?? 0, side = Math.min(cell, cellHeight);
  const mayPrint = style.print !== undefined && style.print !== false && cellHeight >= 14;
  /** @type {{r: number, c: number, value: number}[]} */
  const filled = [];
  if (mayPrint || style.peak === undefined) {
    values.forEach((row, r) =>
      row.forEach((value, c) => value === null || masked?.(r, c) || filled.push({ r, c, value }))
    );
  }
  const peak = style.peak ?? filled.reduce((most, { value }) => Math.max(most, Math.abs(value)), 0);
  const prints = mayPrint &&
    filled.every(({ value }) => textWidth(printed(value, style.print), PRINTED) <= cell - 3);
  const cells = { cell, cellHeight, peak, tone, prints };
  return group(
    { key, x, y, from, opacity },
    heading(style, rows, columns),
    rows * columns >= LARGE && !masked ? shadedOnce(values, cells) : shaded(values, cells, masked),
    prints &&
      filled.map(({ r, c, value }) =>
        text(printed(value, style.print), (c + 0.5) * cell, (r + 0.5) * cellHeight, {
          ...PRINTED,
          key: `${r} ${c}`,
        })
      ),
    [style.highlight || []].flat().map((block) =>
      rect({
        key: "highlight",
        x: (block.column ?? 0) * cell,
        y: (block.row ?? 0) * cellHeight,
        width: (block.columns ?? (block.column === undefined ? columns : 1)) * cell,
        height: (block.rows ?? (block.row === undefined ? rows : 1)) * cellHeight,
        rx: 2,
        fill: "none",
        stroke: colour.ink,
        strokeWidth: side >= 8 ? 2 : 1.5,
      })
    ),
  );
}

/**
 * The colour of one cell.
 * @param {number} value
 * @param {number} peak
 * @param {string} tone
 * @param {boolean} [underInk] Stay pale enough to print on.
 * @returns {string}
 */
export function heat(value, peak, tone, underInk = false) {
  const share = Math.round(SHADES * clamp(Math.abs(value) / (peak || 1), 0, 1)) / SHADES;
  const strongest = underInk ? 0.46 : value < 0 ? 0.65 : 1;
  return tint(value < 0 ? colour.faint : tone, 0.1 + (strongest - 0.1) * share);
}

/** @type {(value: number, print?: boolean | number) => string} */
function printed(value, print) {
  const words = typeof print === "number" ? value.toFixed(print) : String(value);
  return words.replace("-", Number(words) === 0 ? "" : "−");
}

/** @type {(style: MatrixStyle, rows: number, columns: number) => Shapes} */
function heading({ title, shape, tone }, rows, columns) {
  const indent = title ? textWidth(title, { bold: true }) + 7 : 0;
  const words = shape === true ? `${rows} × ${columns}` : shape;
  return [
    !!title && text(title, 0, -11, { key: "title", bold: true, fill: tone }),
    !!words && text(words, indent, -11, { key: "shape", size: 11, fill: colour.faint }),
  ];
}

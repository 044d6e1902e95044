// Line icons on a 24-unit grid.

const PATHS = {
  play: "M8 5.5v13l10.5-6.5z",
  pause: "M8.5 6v12M15.5 6v12",
  prev: "M14.5 6l-6 6 6 6",
  next: "M9.5 6l6 6-6 6",
  replay: "M5 12a7 7 0 1 0 2.2-5.1L5 9M5 4.5V9h4.5",
  math: "M17 5.5H7l6 6.5-6 6.5h10",
  reset: "M9 6L5 10l4 4M5 10h9.5a4.5 4.5 0 0 1 0 9H11",
  link: "M10 14l4-4M11 7l1-1a4.2 4.2 0 0 1 6 6l-1 1M13 17l-1 1a4.2 4.2 0 0 1-6-6l1-1",
  save: "M12 4.5V15M7.5 10.5L12 15l4.5-4.5M5 19.5h14",
  present: "M4.5 9V4.5H9M15 4.5h4.5V9M19.5 15v4.5H15M9 19.5H4.5V15",
  enlarge: "M13.5 5H19v5.5M19 5l-5.5 5.5M10.5 19H5v-5.5M5 19l5.5-5.5",
  close: "M6 6l12 12M18 6L6 18",
  search: "M10.5 4.5a6 6 0 1 0 0 12 6 6 0 0 0 0-12M15 15l5 5",
  python: "M8.5 7.5L4 12l4.5 4.5M15.5 7.5L20 12l-4.5 4.5",
  check: "M5.5 12.5l4.5 4.5 8.5-9.5",
  moon: "M19.5 14A8 8 0 1 1 10 4.5 6.5 6.5 0 0 0 19.5 14z",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 3v1.5M12 19.5V21M3 12h1.5M19.5 12H21" +
    "M5.6 5.6l1 1M17.4 17.4l1 1M5.6 18.4l1-1M17.4 6.6l1-1",
};

/** @typedef {keyof typeof PATHS} IconName */

/**
 * @param {IconName} name
 * @returns {Node}
 */
export function icon(name) {
  return document.createRange().createContextualFragment(
    `<svg class="icon icon-${name}" viewBox="0 0 24 24" aria-hidden="true">` +
      `<path d="${PATHS[name]}"/></svg>`,
  );
}

// Imports a lesson's modules. They are most of the site's code, so they are not in the import map,
// which the browser must read before it can start Python. Each lesson's are packed together.

import { builtData } from "app/dom.js";
import { unpackJson } from "app/unpack.js";

/** @typedef {Record<string, any>} Module */

const SIBLING_IMPORT =
  /^((?:import|export)[^;]*?from )"(?:lessons\/\w+|pages\/\w+|planner)\/([^"]+)"/gm;

/** @type {Map<string, Promise<Record<string, string>>>} Each lesson's sources, by file name. */
const unpacked = new Map();

/** @type {Map<string, Promise<Module>>} By "lesson/file", so that each runs once. */
const imported = new Map();
/** @type {Map<string, Module>} Those that have run, for their stand-ins. */
export const finished = new Map();

/** @param {string} source */
const addressOf = (source) => `data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`;

/**
 * A module's address holds all of its source. So that it need not hold its siblings' too, each of
 * those is run first, and a few lines that pass on its exports are imported in its place.
 * @param {string} lesson
 * @param {string} file
 */
async function standInFor(lesson, file) {
  const key = `${lesson}/${file}`, module = await importFromLesson(lesson, file);
  finished.set(key, module);
  const exports = Object.keys(module).map((name, i) =>
    `const _${i} = module.${name}; export { _${i} as ${name} };`
  );
  return addressOf(
    `import { finished } from "app/lesson-modules.js"; const module = finished.get("${key}");` +
      exports.join(""),
  );
}

/**
 * @param {string} lesson
 * @param {string} file
 */
async function link(lesson, file) {
  const sources = unpacked.get(lesson) ?? unpackJson(builtData(`modules-${lesson}`));
  unpacked.set(lesson, sources);
  const source = (await sources)[file];
  const standIns = await Promise.all(
    [...source.matchAll(SIBLING_IMPORT)].map(([, , sibling]) => standInFor(lesson, sibling)),
  );
  return import(
    addressOf(source.replace(SIBLING_IMPORT, (_, opening) => `${opening}"${standIns.shift()}"`))
  );
}

/**
 * @param {string} lesson
 * @param {string} file
 * @returns {Promise<Module>}
 */
export function importFromLesson(lesson, file) {
  const key = `${lesson}/${file}`, module = imported.get(key) ?? link(lesson, file);
  imported.set(key, module);
  return module;
}

// Imports a lesson's modules. They are most of the site's code, so they are not in the import map,
// which the browser must read before it can start Python. Each lesson's are packed together.

import { builtData } from "app/dom.js";
import { scriptUrl, unpackJson } from "app/unpack.js";

const SIBLING_IMPORT =
  /^((?:import|export)[^;]*?from )"(?:lessons\/\w+|pages\/\w+|planner)\/([^"]+)"/gm;

/** @type {Map<string, Promise<Record<string, string>>>} Each lesson's sources, by file name. */
const unpacked = new Map();

/**
 * One source always gives one address, so a module that two others import still runs once.
 * @param {Record<string, string>} sources
 * @param {string} file
 * @returns {string}
 */
function addressOf(sources, file) {
  const linked = sources[file].replace(
    SIBLING_IMPORT,
    (_, opening, sibling) => `${opening}"${addressOf(sources, sibling)}"`,
  );
  return scriptUrl(linked);
}

/**
 * @param {string} lesson
 * @param {string} file
 */
export async function importFromLesson(lesson, file) {
  const sources = unpacked.get(lesson) ?? unpackJson(builtData(`modules-${lesson}`));
  unpacked.set(lesson, sources);
  return import(addressOf(await sources, file));
}

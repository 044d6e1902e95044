// Reads the binaries in python/. Each is gzip in base64 inside a script, because a page opened
// from disk may run a file but not fetch one.

import { builtData, element } from "app/dom.js";
import { embeddedFile, isSingleFile } from "app/single-file.js";
import { fromBase64, inflate } from "app/unpack.js";

export class PayloadError extends Error {
  /**
   * @param {string} payload
   * @param {"is missing" | "is damaged" | "is from another version"} problem
   */
  constructor(payload, problem) {
    super(
      isSingleFile
        ? `The “${payload}” part of this file ${problem}.`
        : `The file python/${payload}.js ${problem}.`,
    );
    this.payload = payload;
  }
}

/**
 * Kept, as the stick may be pulled out. As text, which the browser holds anyway while a script of
 * the page is alive, and may put away on disk.
 * @type {Map<string, {digest: string, script: string | (() => void)}>}
 */
const received = new Map();

/** @param {string} script With the data in its one comment. */
const dataIn = (script) =>
  fromBase64(script.slice(script.indexOf("/*") + "/*".length, script.lastIndexOf("*/")));

/**
 * What each of those scripts calls.
 * @param {string} name
 * @param {string} digest
 * @param {() => void} holder Its source is `function(){…}`, with the data in a comment.
 */
function inferlabPayload(name, digest, holder) {
  received.set(name, { digest, script: holder });
}
Object.assign(globalThis, { inferlabPayload });

/** @param {string} name In the single file, its script is there as text, and is never run. */
async function readEmbedded(name) {
  const file = await embeddedFile(`python/${name}.js`);
  if (received.has(name)) return;
  if (!file) throw new PayloadError(name, "is missing");
  const script = file.content.textContent ?? "";
  received.set(name, { digest: script.split('"', 4)[3], script });
  file.remove();
}

/**
 * Reads a payload's file, unless that is done already.
 * @param {string} name
 * @returns {Promise<void>}
 */
export function readPayload(name) {
  if (received.has(name)) return Promise.resolve();
  if (isSingleFile) return readEmbedded(name);
  return new Promise((resolve, reject) => {
    const script = element("script", {
      src: `python/${name}.js`,
      load: () => resolve(),
      error: () => reject(new PayloadError(name, "is missing")),
    });
    script.addEventListener("load", () => script.remove());
    document.head.append(script);
  });
}

/**
 * @param {string} name
 * @returns {Promise<ArrayBuffer>} Its bytes, which gzip's checksum has vouched for.
 */
export async function loadPayload(name) {
  await readPayload(name);
  const payload = received.get(name);
  if (!payload) throw new PayloadError(name, "is damaged");
  if (payload.digest !== /** @type {Record<string, string>} */ (builtData("payloads"))[name]) {
    throw new PayloadError(name, "is from another version");
  }
  try {
    return await inflate(dataIn(String(payload.script)));
  } catch {
    throw new PayloadError(name, "is damaged");
  }
}

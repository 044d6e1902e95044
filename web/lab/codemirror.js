// Loads CodeMirror, which the build joins into one script, when a page first asks.

import { element } from "app/dom.js";
import { loadPayload, PayloadError } from "python/payloads.js";

/** @typedef {ReturnType<typeof JSON.parse>} Untyped The library's own types are not unpacked. */
/** @typedef {Record<string, Untyped>} CodeMirror Its exports, by name. */

// The same as `PACKAGES` in tooling/editor.py.
const IS_USED = /^@codemirror\/(?!streamparser)|^@lezer\/highlight$/;

/** @type {Promise<CodeMirror> | undefined} */
let loading;

/** @returns {Promise<CodeMirror>} */
async function load() {
  const source = new TextDecoder().decode(await loadPayload("editor"));
  await new Promise((resolve, reject) => {
    // The page's policy lets a data: URL run, but no inline script and no eval.
    const script = element("script", {
      src: `data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`,
      load: resolve,
      error: () => reject(new PayloadError("editor", "is damaged")),
    });
    document.head.append(script);
    script.addEventListener("load", () => script.remove());
  });
  const packages = Object.entries(Reflect.get(globalThis, "inferlabEditor"));
  return Object.assign({}, ...packages.map(([name, exports]) => IS_USED.test(name) && exports));
}

/** @returns {Promise<CodeMirror>} After a failure, the next call tries again. */
export function loadCodeMirror() {
  return loading ??= load().catch((error) => {
    loading = undefined;
    throw error;
  });
}

// Turns a failed call or start into words that say what to do.

import { messageOf } from "app/dom.js";
import { isSingleFile } from "app/single-file.js";
import { Refused, Stopped } from "python/client.js";
import { PayloadError } from "python/payloads.js";

const COPY_AGAIN = isSingleFile
  ? "Download or copy the file again: it may have been cut short."
  : "If you opened index.html from inside a zip file, extract the whole folder " +
    "first. Otherwise copy the whole folder again: the copy may have been cut short.";

/**
 * @param {unknown} error
 * @returns {string}
 */
export function explainFailedStart(error) {
  if (error instanceof PayloadError) return `${error.message} ${COPY_AGAIN}`;
  const elsewhere = "open this page in a current Chrome, Edge, Firefox or Safari.";
  return /WebAssembly|wasm/i.test(messageOf(error))
    ? `WebAssembly is turned off or too old in this browser. Allow it for this page, or ${elsewhere}`
    : `The browser said: ${messageOf(error).slice(0, 200)} Reload, or ${elsewhere}`;
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function explainFailedCall(error) {
  if (error instanceof Refused) return error.message;
  if (error instanceof Stopped) return "Stopped.";
  if (error instanceof PayloadError) return explainFailedStart(error);
  console.error(error);
  return "Python met a fault in Inference Lab itself, and has been restarted. Try other settings.";
}

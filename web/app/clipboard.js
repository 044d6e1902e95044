// Copying. A browser may refuse, so what is copied is always shown and selected too.

import { element } from "app/dom.js";

/**
 * @param {string} text
 * @returns {Promise<boolean>} Whether it is on the clipboard.
 */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {HTMLElement} host It must be on show, or the link cannot be selected.
 * @param {string} link
 * @param {string} purpose Completes "This link …".
 */
export async function shareLink(host, link, purpose) {
  const box = element("input", { type: "text", readonly: true, value: link, "aria-label": "Link" });
  const words = element("span", { role: "status" }, `Copy this link. It ${purpose}:`);
  host.replaceChildren(words, box);
  box.select();
  if (await copyText(link)) words.textContent = `Copied. This link ${purpose}:`;
}

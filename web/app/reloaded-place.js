// Chromium sometimes drops a history entry's state at a reload, so the place is kept here too.

/** @import { Place } from "app/place.js" */

const KEY = "inferlab-place";

/** @param {Place | undefined} place */
export function keepForReload(place) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ place }));
  } catch { /* Without storage, the history entry has to do. */ }
}

/** @returns {Place | undefined} Only for the first page shown after a reload. */
export function takeReloadedPlace() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  try {
    const kept = sessionStorage.getItem(KEY);
    sessionStorage.removeItem(KEY);
    return kept && visit?.type === "reload" ? JSON.parse(kept).place : undefined;
  } catch {
    return undefined;
  }
}

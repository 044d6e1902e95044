// The guess that a figure answers. Once it is locked in, the figure moves to the guess's case.

/**
 * @param {HTMLElement} host The figure. It holds its guess, or names one above it in `data-guess`.
 * @param {() => void} onLockedIn Not called for a guess from an earlier visit.
 * @param {AbortSignal} signal
 * @returns {HTMLElement | undefined} The guess, if it is inside the figure.
 */
export function firstBeat(host, onLockedIn, signal) {
  const above = host.dataset.guess;
  const guess = above
    ? document.querySelector(`[data-question="${above}"]`)
    : host.querySelector(":scope > [data-question]");
  if (!(guess instanceof HTMLElement)) return;
  let isSubmitted = false;
  guess.addEventListener("submit", () => isSubmitted = true, { signal });
  guess.addEventListener("graded", () => {
    if (isSubmitted && guess.dataset.outcome) onLockedIn();
    isSubmitted = false;
  }, { signal });
  return above ? undefined : guess;
}

// What a Stepper and a Loop share: a place among the frames, play and pause, and their buttons.

import { element } from "app/dom.js";
import { icon } from "app/icons.js";

/**
 * @import { IconName } from "app/icons.js"
 * @import { Motion } from "figure/tween.js"
 */

/**
 * @param {IconName} action
 * @param {string} label
 * @param {() => void} click
 * @returns {HTMLButtonElement}
 */
export function transportButton(action, label, click) {
  const attributes = { type: "button", class: "icon-button", title: label, "aria-label": label };
  return element("button", { ...attributes, "data-action": action, click }, icon(action));
}

/** On its own it is a calculator's player: one frame, and no buttons. */
export class Player {
  element = element("div", { class: "transport" });
  index = 0;
  count = 1;
  isPlaying = false;
  /** Whether a loop starts again at its end. */
  repeats = true;
  #isOnScreen = false;
  playButton = transportButton("play", "Play", () => this.setPlaying(!this.isPlaying));

  /**
   * @param {HTMLElement} figure
   * @param {(motion: Motion) => void} onMove
   */
  constructor(figure, onMove) {
    this.figure = figure;
    this.onMove = onMove;
  }

  /**
   * Lets it play only while `drawing` can be seen, and gives the figure its keys.
   * @param {HTMLElement} drawing
   * @param {AbortSignal} signal
   */
  attach(drawing, signal) {
    const watcher = new IntersectionObserver((entries) => {
      this.#isOnScreen = entries[entries.length - 1].isIntersecting;
      this.runClock(this.isPlaying && this.#isOnScreen);
    });
    watcher.observe(drawing);
    signal.addEventListener("abort", () => (watcher.disconnect(), this.runClock(false)));
    this.figure.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const isTaken = target.matches(event.key === " " ? "form *, input, button" : "form *, input");
    if (isTaken || event.altKey || event.ctrlKey || event.metaKey || this.count < 2) return;
    /** @type {Record<string, number>} */
    const places = {
      ArrowLeft: this.index - 1,
      ArrowRight: this.index + 1,
      Home: 0,
      End: this.count,
    };
    if (event.key === " ") this.setPlaying(!this.isPlaying);
    else if (Object.hasOwn(places, event.key)) this.seek(places[event.key]);
    else return;
    event.preventDefault();
  }

  /** @param {boolean} isPlaying */
  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    this.figure.toggleAttribute("data-playing", isPlaying);
    this.playButton.replaceChildren(icon(isPlaying ? "pause" : "play"));
    this.playButton.title = this.playButton.ariaLabel = isPlaying ? "Pause" : "Play";
    this.runClock(isPlaying && this.#isOnScreen);
  }

  /**
   * Goes to a frame because the learner asked, which also pauses.
   * @param {number} index
   */
  seek(index) {
    this.setPlaying(false);
    this.goTo(Math.max(0, Math.min(this.count - 1, index)));
  }

  /**
   * A presenter's arrow key.
   * @param {1 | -1} direction
   * @param {number} [frames]
   * @returns {boolean} False if there is no further to go.
   */
  nudge(direction, frames = 1) {
    const from = this.index;
    this.seek(from + direction * frames);
    return this.index !== from;
  }

  /**
   * A presenter's clicker.
   * @param {1 | -1} direction
   * @returns {boolean} False if there is no further to go.
   */
  click(direction) {
    return this.nudge(direction);
  }

  /** @returns {number} The frame to print. */
  get telling() {
    return this.index;
  }

  /** @param {number} index */
  goTo(index) {
    this.index = index;
  }

  /** @param {number} count How many frames the newest run has. */
  setCount(count) {
    this.count = count;
    this.index = Math.min(this.index, count - 1);
  }

  /** @param {boolean} _shouldRun */
  runClock(_shouldRun) {}
}

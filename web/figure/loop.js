// Plays frames round and round: play, replay, a scrubber and a speed.

import { element } from "app/dom.js";
import { Player, transportButton } from "figure/player.js";
import { FOLLOW, INSTANT, prefersStillness } from "figure/tween.js";

/** @import { Motion } from "figure/tween.js" */

// A rest on the last frame, to see how it ended.
const REST_MS = 1400;
const NUDGES = 12;

export class Loop extends Player {
  /** @type {HTMLInputElement} */
  #time = element("input", {
    type: "range",
    name: "time",
    min: 0,
    "aria-label": "Time",
    input: () => this.seek(this.#time.valueAsNumber),
  });
  #speedWords = element("span");
  #speed = element("input", {
    type: "range",
    name: "speed",
    min: 0.25,
    max: 3,
    step: 0.25,
    value: 1,
    "aria-label": "Speed",
    input: () => this.#showSpeed(),
  });
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #seconds;
  #poster;

  /**
   * @param {HTMLElement} figure
   * @param {(motion: Motion) => void} onMove
   * @param {FigureSpec} spec
   */
  constructor(figure, onMove, spec) {
    super(figure, onMove);
    this.#seconds = spec.loopSeconds;
    this.#poster = spec.loopPoster;
    this.count = spec.defaultRun.frames.length;
    this.index = Math.round(spec.loopPoster * (this.count - 1));
    this.playButton.classList.add("primary");
    this.element.append(
      transportButton("replay", "Back to the start", () => this.#restart()),
      this.playButton,
      this.#time,
      element("label", { class: "speed" }, this.#speed, this.#speedWords),
    );
    this.#showSpeed();
    this.setPlaying(!prefersStillness());
  }

  /**
   * @override
   * @param {number} count
   */
  setCount(count) {
    this.index = Math.round(this.index / Math.max(1, this.count - 1) * (count - 1));
    super.setCount(count);
    this.#time.max = String(count - 1);
    this.#showTime();
  }

  /**
   * @override
   * @param {number} index
   * @param {Motion} [motion]
   */
  goTo(index, motion = FOLLOW) {
    super.goTo(index);
    this.#showTime();
    this.onMove(motion);
  }

  /**
   * @override
   * @param {boolean} shouldRun
   */
  runClock(shouldRun) {
    clearTimeout(this.#timer);
    if (!shouldRun) return;
    const milliseconds = 1000 * this.#seconds / this.count / this.#speed.valueAsNumber;
    const isLast = this.index === this.count - 1;
    this.#timer = setTimeout(() => {
      if (isLast) return this.repeats ? this.#restart() : this.seek(this.index);
      // The next frame is timed first, so that drawing this one does not slow the loop.
      this.index = Math.min(this.index + 1, this.count - 1);
      this.runClock(true);
      if (!document.hidden) this.goTo(this.index, { milliseconds, ease: Number });
    }, isLast ? REST_MS : milliseconds);
  }

  /**
   * @override
   * @param {boolean} isPlaying
   */
  setPlaying(isPlaying) {
    const wasPlaying = this.isPlaying;
    if (isPlaying && !wasPlaying && !this.repeats && this.index === this.count - 1) {
      this.goTo(0, INSTANT);
    }
    super.setPlaying(isPlaying);
    // The figure speaks its caption and saves its place only while it stands still.
    if (wasPlaying && !isPlaying) this.onMove(FOLLOW);
  }

  /**
   * @override
   * @param {1 | -1} direction
   */
  nudge(direction) {
    return super.nudge(direction, Math.ceil(this.count / NUDGES));
  }

  /**
   * On: play, then skip to the end. Back: pause, then rewind.
   * @override
   * @param {1 | -1} direction
   */
  click(direction) {
    if (direction > 0 && this.index === this.count - 1) return false;
    if (direction > 0 && !this.isPlaying) this.setPlaying(true);
    else if (direction > 0) this.seek(this.count);
    else if (this.isPlaying) this.setPlaying(false);
    else return super.nudge(-1, this.count);
    return true;
  }

  /** @override */
  get telling() {
    return this.isPlaying ? Math.round(this.#poster * (this.count - 1)) : this.index;
  }

  #restart() {
    this.goTo(0, INSTANT);
    this.setPlaying(this.isPlaying);
  }

  #showTime() {
    this.#time.valueAsNumber = this.index;
    this.#time.style.setProperty("--filled", `${100 * this.index / Math.max(1, this.count - 1)}%`);
  }

  #showSpeed() {
    this.#speedWords.textContent = `${this.#speed.value}× speed`;
  }
}

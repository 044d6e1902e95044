// The address: #/route?v=1&figure.input=value. Links are kept for ever, so the format is versioned.

import { keepForReload, takeReloadedPlace } from "app/reloaded-place.js";
import { ownTurn } from "app/turn.js";

/** @import { Place } from "app/place.js" */

export const LINK_VERSION = 1;
/** @type {Record<string, number | undefined>} The pages whose links have a later version. */
const LATER_VERSIONS = { "/lab/source": 2, "/planner": 2 };
// Safari throws after 100 changes of the history in 30 seconds.
const WRITE_GAP_MS = 350;

/** @param {string} route */
export const linkVersion = (route) => LATER_VERSIONS[route] ?? LINK_VERSION;

/** @param {string} hash Opened afresh, even if it is the address already. */
export function openAddress(hash) {
  if (location.hash !== hash) return void (location.hash = hash);
  history.replaceState(null, "");
  dispatchEvent(new Event("hashchange"));
}

/** @returns {{route: string, query: URLSearchParams}} */
export function readAddress(hash = location.hash) {
  const [, path = "", query = ""] = hash.match(/^#?([^?]*)\??(.*)$/s) ?? [];
  const route = `/${path.toLowerCase().split("/").filter(Boolean).join("/")}`;
  return { route, query: new URLSearchParams(query) };
}

/** The settings of one page's figures and its scroll position, kept in its history entry. */
export class PageAddress {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #isStale = false;
  /** @type {{place: Place | undefined}} Until the page is drawn, what its history entry holds. */
  reader = { place: takeReloadedPlace() ?? history.state?.place };
  /** @type {(() => void) | undefined} Set by a page that follows Back without being built again. */
  onTravel;

  /** @param {AbortSignal} signal Fires when the page is left. */
  constructor(signal) {
    const { route, query } = readAddress();
    this.route = route;
    /** That of the link which was opened, until the page remembers settings of its own. */
    this.version = Number(query.get("v") ?? LINK_VERSION) || LINK_VERSION;
    this.isFromNewerRelease = this.version > linkVersion(route);
    // A page cannot clear the history, so Back would show a new student the last one's work.
    const isLastStudents = history.state?.turn !== undefined && history.state.turn !== ownTurn;
    this.query = this.isFromNewerRelease || isLastStudents ? new URLSearchParams() : query;
    /** The figure, heading or term that the link points at. */
    this.target = this.query.get("at");
    /** After Back or a reload, its settings are the learner's own, and not a link's. */
    this.isRevisit = history.state?.turn !== undefined;
    this.query.delete("v");
    this.query.delete("at");
    this.written = location.hash;
    if (isLastStudents) this.#write();
    // At once, since a page that is never scrolled or changed writes nothing later.
    else if (history.state?.turn === undefined) {
      history.replaceState({ place: this.reader.place, turn: ownTurn }, "");
    }
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
    addEventListener("scroll", () => this.#writeSoon(), { signal, passive: true });
    // A click may be on a link, after which this history entry is out of reach.
    addEventListener("click", ({ target }) => {
      const isOnControl = target instanceof Element && target.closest(".inputs label");
      if (this.#isStale && !isOnControl) this.#write();
    }, { signal, capture: true });
    addEventListener("beforeunload", () => this.#isStale && this.#write(), { signal });
    addEventListener("pagehide", () => keepForReload(this.reader.place), { signal });
  }

  /** What is remembered from now on goes in a new entry of the history. */
  startEntry() {
    if (this.#isStale) this.#write();
    history.pushState(history.state, "");
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  /** @returns {boolean} Whether Back or Forward led to this same page, and it has followed. */
  followTravel() {
    const { route, query } = readAddress(), version = Number(query.get("v") ?? LINK_VERSION);
    const isOwn = route === this.route && history.state?.turn === ownTurn;
    if (!this.onTravel || !isOwn || !(version <= linkVersion(route))) return false;
    for (const name of ["v", "at"]) query.delete(name);
    [this.query, this.version, this.written] = [query, version, location.hash];
    this.onTravel();
    return true;
  }

  /**
   * @param {string} figure
   * @returns {Record<string, string>}
   */
  settingsOf(figure) {
    const own = [...this.query].filter(([key]) => key.startsWith(`${figure}.`));
    return Object.fromEntries(own.map(([key, value]) => [key.slice(figure.length + 1), value]));
  }

  /**
   * @param {string} figure
   * @param {Settings} settings
   */
  remember(figure, settings) {
    this.version = linkVersion(this.route);
    const before = Object.entries(this.settingsOf(figure)).join();
    for (const name of Object.keys(this.settingsOf(figure))) this.query.delete(`${figure}.${name}`);
    for (const [name, value] of Object.entries(settings)) {
      this.query.set(`${figure}.${name}`, String(value));
    }
    // A write costs the browser most of a frame, so the rest of a drag waits until it pauses.
    const isDragged = Object.entries(settings).join() !== before && this.#timer !== undefined;
    if (isDragged) this.#wait();
    if (this.#hash(this.query) !== this.written) this.#writeSoon();
  }

  /**
   * @param {string} figure
   * @param {Settings} settings All of them, so that the link outlives a change of defaults.
   * @param {string} [target] What the link points at.
   * @returns {string}
   */
  linkTo(figure, settings, target = figure) {
    const pairs = Object.entries(settings).map((
      [name, value],
    ) => [`${figure}.${name}`, `${value}`]);
    // The page's own settings say where the figure is, such as under which question.
    const ofPage = [...this.query].filter(([key]) => key.startsWith("page."));
    const query = new URLSearchParams([["at", target], ...ofPage, ...pairs]);
    return new URL(this.#hash(query, linkVersion(this.route)), location.href).href;
  }

  /** @param {URLSearchParams} query */
  #hash(query, version = this.version) {
    return `#${this.route}${query.size ? `?v=${version}&${query}` : ""}`;
  }

  #writeSoon() {
    this.#isStale = true;
    if (this.#timer !== undefined) return;
    this.#write();
    this.#wait();
  }

  #wait() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      if (this.#isStale) this.#writeSoon();
    }, WRITE_GAP_MS);
  }

  #write() {
    this.#isStale = false;
    // The address changes a moment before the router hears of it. It is then no longer ours.
    if (location.hash !== this.written) return;
    const hash = this.isFromNewerRelease && !this.query.size
      ? this.written
      : this.#hash(this.query);
    history.replaceState({ place: this.reader.place, turn: ownTurn }, "", hash);
    this.written = location.hash;
  }
}

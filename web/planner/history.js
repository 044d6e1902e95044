// Each new question gets an entry in the browser's history, so Back undoes a change.

/**
 * @import { PageAddress } from "app/address.js"
 * @import { PlanRequest } from "planner/request.js"
 */

export class QuestionHistory {
  #revision = 0;
  #question = "";
  /** @type {{question: string, hash: string} | undefined} The entry before, if this one is new. */
  #earlier;
  #isTravelling = false;

  /**
   * @param {PlanRequest} request
   * @param {PageAddress} address
   * @param {AbortSignal} signal
   */
  constructor(request, address, signal) {
    this.request = request;
    this.address = address;
    addEventListener("popstate", () => {
      // A refused change leaves an entry like the one before it, where Back would seem to do nothing.
      if (this.#isSpare && location.hash === this.#earlier?.hash) history.back();
      this.#earlier = undefined;
    }, { signal });
  }

  get #isSpare() {
    return this.#earlier?.question === this.#question;
  }

  /** @param {() => void} open Opens the question that the address holds, which is no new one. */
  travel(open) {
    this.#isTravelling = true;
    open();
    this.#isTravelling = false;
  }

  /** Called before the address is told of the request's settings. */
  note() {
    const { settings, viewFields, revision } = this.request;
    const asked = Object.entries(settings)
      .filter(([name, value]) => value !== "" && !viewFields.includes(name));
    const question = asked.map(String).sort().join("\n");
    const isUsers = revision !== this.#revision && !this.#isTravelling;
    if (isUsers && question !== this.#question && !this.#isSpare) {
      this.address.startEntry();
      this.#earlier = { question: this.#question, hash: location.hash };
    }
    [this.#revision, this.#question] = [revision, question];
  }
}

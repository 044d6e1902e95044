// Joining a class, by typing its code or following its link. The code then sets the quiz's numbers.

import { element, find } from "app/dom.js";
import { detailOf, saveDetails } from "app/progress.js";
import { classInLink, fieldOf } from "classroom/class-link.js";
import { python, Superseded } from "python/client.js";
import { explainFailedCall } from "python/explain.js";

/** @import { Page } from "app/router.js" */

/**
 * @param {string} code
 * @param {string} studentId Empty if the numbers are the same for all.
 */
const welcome = (code, studentId) => [
  element("strong", {}, `Class “${code}”.`),
  studentId ? ` These numbers are for student ID “${studentId}”.` : " Everyone has these numbers.",
  " Your teacher will see every try, and whether the first was right. When you have finished, ",
  element("a", { href: "#/progress" }, "hand in from your progress page"),
  ".",
];

/**
 * @param {HTMLElement} article
 * @param {HTMLElement[]} cards
 * @param {Page} page
 */
export function offerClass(article, cards, { address, signal }) {
  const box = find(article, ".class-box"), form = find(box, "form");
  const message = find(box, "p"), leave = find(box, "[data-action=leave]");
  const [code, numbers, studentId] = ["code", "numbers", "studentId"].map((n) => fieldOf(form, n));
  const showId = () => find(form, "label:has([name=studentId])").hidden = numbers.value !== "own";
  /** @type {(way: "resume" | "pose", seed: number) => void} */
  const showNumbers = (way, seed) => {
    for (const card of cards) card.dispatchEvent(new CustomEvent(way, { detail: seed }));
  };

  const savedClass = () =>
    [detailOf("classCode"), detailOf("numbers"), detailOf("studentId")].join();
  let classShown = savedClass();

  async function join() {
    const ownNumbers = numbers.value === "own";
    const [typed, id] = [code.value.trim(), ownNumbers ? studentId.value.trim() : ""];
    box.ariaBusy = "true";
    try {
      const parameters = { code: typed, own_numbers: ownNumbers, student_id: id };
      /** @type {{seed: number}} */
      const { seed } = await python.call("class_seed", parameters, { owner: box });
      saveDetails({ classCode: typed, numbers: numbers.value, ...ownNumbers && { studentId: id } });
      classShown = savedClass();
      address.remember("class", {});
      showNumbers("resume", seed);
      article.dataset.class = "joined";
      const hadFocus = form.contains(document.activeElement);
      [form.hidden, leave.hidden] = [true, false];
      message.replaceChildren(...welcome(typed, id));
      if (hadFocus) find(cards[0], "input").focus();
    } catch (error) {
      if (error instanceof Superseded) return;
      message.textContent = explainFailedCall(error);
    }
    box.ariaBusy = null;
  }

  function showLeft() {
    classShown = savedClass();
    delete article.dataset.class;
    [form.hidden, leave.hidden] = [false, true];
    message.textContent = "You have left the class. Your answers are kept, if you join it again.";
    showNumbers("pose", 0);
  }

  /** @param {{code: string, numbers: string}} wanted */
  function invite(wanted) {
    code.value = wanted.code;
    numbers.value = wanted.numbers === "own" ? "own" : "same";
    studentId.value = detailOf("studentId");
    showId();
    if (!code.value) return;
    find(article, ".quiz-options").setAttribute("open", "");
    // Until the class's numbers are known there are no questions, so none is answered in vain.
    article.dataset.class = "invited";
    join();
  }

  const ownClass = () => ({ code: detailOf("classCode"), numbers: detailOf("numbers") });

  /** @param {StorageEvent} event */
  function followOtherTabs({ newValue }) {
    // Undoing an import empties the storage for a moment, which is not leaving the class.
    if (newValue === null || classShown === (classShown = savedClass())) return;
    if (ownClass().code) invite(ownClass());
    else if (article.dataset.class === "joined") showLeft();
  }

  addEventListener("storage", followOtherTabs, { signal });
  numbers.addEventListener("change", showId);
  form.addEventListener("submit", (event) => (event.preventDefault(), join()));
  leave.addEventListener("click", () => {
    saveDetails({ classCode: "" });
    showLeft();
    code.focus();
  });
  signal.addEventListener("abort", () => python.release(box));

  const linked = classInLink(address);
  invite(linked.code ? linked : ownClass());
}

// Shows progress at once, and again with marks when Python has graded the saved answers.

import { element, find } from "app/dom.js";
import { paths } from "app/outline.js";
import { currentProgress } from "app/progress.js";
import { key, lookOf } from "classroom/marks.js";
import { ownMarks } from "classroom/own-marks.js";
import { offerHandIn, offerMoving } from "pages/progress/files.js";
import { OwnCode } from "pages/progress/own-code.js";
import { nextLesson, resumeCard, rings, trackTable } from "pages/progress/tracks.js";
import { python, Superseded } from "python/client.js";
import { explainFailedCall } from "python/explain.js";

/**
 * @import { Page } from "app/router.js"
 * @import { OwnMarks as Marks } from "classroom/own-marks.js"
 */

/**
 * @param {HTMLElement} article
 * @param {Marks | undefined} marks
 */
function draw(article, marks) {
  const progress = currentProgress();
  find(article, ".resume").replaceWith(resumeCard(nextLesson(progress), progress));
  find(article, ".rings").replaceChildren(...rings(progress, marks));
  find(article, ".tracks").replaceChildren(
    ...paths.map((path) => trackTable(path, progress, marks)),
  );
  if (!marks) return;
  const looks = Object.values(marks.marks).map(lookOf);
  const rare = /** @type {const} */ (["unfinished", "flagged", "unchecked"])
    .filter((look) => looks.includes(look));
  find(article, ".tracks-key")
    .replaceChildren(key(["right", "retried", "wrong", ...rare, "unanswered"]));
}

/**
 * @param {HTMLElement} article
 * @param {Page} page
 */
export default function mount(article, { address, signal }) {
  const ownCode = new OwnCode(find(article, ".own-code"), signal, show);
  const showDetails = offerHandIn(find(article, ".hand-in"), async () => {
    await show();
    ownCode.check();
  });
  /** @type {Marks | undefined} */
  let marks;

  async function show() {
    showDetails();
    draw(article, marks);
    article.ariaBusy = "true";
    try {
      marks = await ownMarks(article);
      ownCode.offer(marks);
      draw(article, marks);
    } catch (error) {
      if (error instanceof Superseded) return;
      const words = `Your answers are saved, but cannot be marked now. ${explainFailedCall(error)}`;
      find(article, ".tracks-key").replaceChildren(element("p", {}, words));
    }
    article.ariaBusy = null;
  }

  offerMoving(article, signal, show);
  if (address.query.has("cleared")) {
    find(article, "[role=status]").textContent = "Cleared, and ready for the next student.";
    address.query.delete("cleared");
    address.remember("progress", {});
  }
  addEventListener("storage", show, { signal });
  signal.addEventListener("abort", () => python.release(article));
  show();
}

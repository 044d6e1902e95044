// Shows progress, and moves it to and from a file.

import { element, find, messageOf } from "app/dom.js";
import { saveFile } from "app/files.js";
import { paths } from "app/outline.js";
import { addProgress, clearProgress, currentProgress } from "app/progress.js";
import { MAX_FILE_BYTES, parseProgress } from "app/progress-format.js";

/** @import { Page } from "app/router.js" */

function rows() {
  const { pages, answers } = currentProgress();
  return paths.flatMap((path) => path.lessons).map(({ id, route, label, title }) => {
    const status = pages[id] ? (pages[id].finished ? "Done" : "Started") : "Not started";
    const given = Object.keys(answers).filter((key) =>
      key.startsWith(`${id}/`) && answers[key].text
    );
    return element(
      "tr",
      {},
      element("td", {}, element("a", { href: `#${route}` }, label ? `${label}: ${title}` : title)),
      element("td", {}, status),
      element("td", {}, String(given.length)),
    );
  });
}

function exportFile() {
  saveFile("inference-lab-progress.json", JSON.stringify(currentProgress(), null, 2));
}

/**
 * @param {File} file
 * @returns {Promise<string>} What happened.
 */
async function importFile(file) {
  try {
    if (file.size > MAX_FILE_BYTES) throw new Error("is too large to be a progress file");
    addProgress(parseProgress(await file.text()));
    return `Imported “${file.name}”, and kept what was already here.`;
  } catch (error) {
    const problem = error instanceof DOMException ? "could not be read" : messageOf(error);
    return `“${file.name}” ${problem}. Nothing was changed.`;
  }
}

/**
 * @param {HTMLElement} article
 * @param {Page} page
 */
export default function mount(article, { signal }) {
  const picker = /** @type {HTMLInputElement} */ (find(article, "[type=file]"));
  const show = (message = "") => {
    find(article, "tbody").replaceChildren(...rows());
    find(article, "[role=status]").textContent = message;
  };
  find(article, "[data-action=export]").addEventListener("click", exportFile);
  find(article, "[data-action=import]").addEventListener("click", () => picker.click());
  find(article, "[data-action=clear]").addEventListener("click", () => {
    if (!confirm("Clear all progress from this browser? Export it first if you want to keep it.")) {
      return;
    }
    clearProgress("#/progress");
  });
  picker.addEventListener("change", async () => {
    if (picker.files?.length) show(await importFile(picker.files[0]));
    // So that choosing the same file again counts as a change.
    picker.value = "";
  });
  addEventListener("storage", () => show(), { signal });
  show();
}

// Files that the learner saves, picks or drops.

import { element } from "app/dom.js";

/**
 * @typedef {{path: string, file: File}} GivenFile The path includes any folder that was given.
 * @typedef {(files: GivenFile[]) => unknown} OnFiles
 */

/** A walk of a dropped folder stops once it has more than this, so check for that. */
export const MAX_FILES = 5000;
// The browser may read the file only once its "Save as" dialog has closed.
const KEEP_MS = 600_000;

/**
 * @param {string} name
 * @param {string | Blob} content Text is saved as UTF-8.
 */
export function saveFile(name, content) {
  // With no type of its own, a browser may add ".txt" to the name.
  const href = URL.createObjectURL(
    content instanceof Blob ? content : new Blob([content], { type: "application/octet-stream" }),
  );
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

/**
 * @param {Blob} file
 * @param {"readAsText" | "readAsDataURL"} way Text follows its byte-order mark, if it has one.
 * @returns {Promise<string>}
 */
export function readFile(file, way) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader[way](file);
  });
}

/** @param {Blob} file Its bytes, in the form that Python takes them. */
export const readBase64 = async (file) =>
  (await readFile(file, "readAsDataURL")).split("base64,")[1] ?? "";

/**
 * A button that opens the browser's file dialog, and the hidden input behind it.
 * @param {string} label
 * @param {{accept?: string, multiple?: boolean, folder?: boolean, primary?: boolean}} options
 * @param {OnFiles} onFiles
 * @returns {[HTMLButtonElement, HTMLInputElement]}
 */
export function filePicker(label, { accept, multiple, folder, primary }, onFiles) {
  const kind = { type: "file", accept, multiple, webkitdirectory: folder };
  const input = element("input", { ...kind, "aria-label": label, hidden: true });
  input.addEventListener("change", () => {
    const files = [...input.files ?? []];
    // So that choosing the same file again counts as a change.
    input.value = "";
    if (!files.length) return;
    onFiles(files.map((file) => ({ path: file.webkitRelativePath || file.name, file })));
  });
  const look = { type: "button", class: primary ? "button primary" : "button" };
  return [element("button", { ...look, click: () => input.click() }, label), input];
}

/**
 * @param {FileSystemEntry} entry
 * @param {GivenFile[]} found
 */
async function walkEntry(entry, found) {
  if (found.length > MAX_FILES) return;
  if (entry.isFile) {
    const fileEntry = /** @type {FileSystemFileEntry} */ (entry);
    const file = await new Promise((resolve, reject) => fileEntry.file(resolve, reject));
    return void found.push({ path: entry.fullPath.slice(1), file });
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  // A reader gives a hundred entries at a time, and then none.
  while (found.length <= MAX_FILES) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return;
    for (const each of batch) await walkEntry(each, found);
  }
}

/**
 * Chromium's way. From a page on disk, it refuses to list a folder through its entry.
 * @param {FileSystemHandle} handle
 * @param {string} path
 * @param {GivenFile[]} found
 */
async function walkHandle(handle, path, found) {
  if (handle instanceof FileSystemFileHandle) found.push({ path, file: await handle.getFile() });
  if (!(handle instanceof FileSystemDirectoryHandle)) return;
  for await (const each of handle.values()) {
    if (found.length > MAX_FILES) return;
    await walkHandle(each, `${path}/${each.name}`, found);
  }
}

/** @param {DataTransferItem & {getAsFileSystemHandle?(): Promise<FileSystemHandle | null>}} item */
function take(item) {
  const entry = item.webkitGetAsEntry(), folder = entry?.isDirectory ? entry : null;
  return { folder, handle: folder && item.getAsFileSystemHandle?.(), file: item.getAsFile() };
}

/** @param {DataTransfer} transfer */
async function droppedFiles(transfer) {
  // The items are gone after the first wait, so all are taken now.
  const items = [...transfer.items].filter(({ kind }) => kind === "file").map(take);
  /** @type {GivenFile[]} */
  const found = [];
  for (const { folder, handle, file } of items) {
    const opened = await handle;
    if (opened) await walkHandle(opened, opened.name, found);
    else if (folder) await walkEntry(folder, found);
    else if (file) found.push({ path: file.name, file });
  }
  return found;
}

/**
 * Takes files and folders dropped on `zone`, which has `data-dropping` while they hover over it.
 * @param {HTMLElement} zone
 * @param {OnFiles} onFiles Given none if a folder is empty, or the browser may not read all of it.
 */
export function acceptDrops(zone, onFiles) {
  zone.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.toggleAttribute("data-dropping", true);
  });
  zone.addEventListener("dragleave", () => zone.removeAttribute("data-dropping"));
  zone.addEventListener("drop", async (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.removeAttribute("data-dropping");
    onFiles(await droppedFiles(event.dataTransfer).catch(() => []));
  });
}

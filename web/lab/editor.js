// A Python editor. Its looks are in editor.css.

import { element } from "app/dom.js";
import { loadCodeMirror } from "lab/codemirror.js";
import { errorLine, hangingIndent, tabIndentsOnceEditing } from "lab/editor-extensions.js";

/** @import { CodeMirror, Untyped } from "lab/codemirror.js" */

/**
 * @typedef {object} EditorOptions
 * @property {string} text
 * @property {string} label What a screen reader calls it.
 * @property {(text: string) => void} [onChange] After the learner's edits, and not after `setText`.
 * @property {() => void} [onRun] On Ctrl+Enter, or ⌘+Enter.
 * @property {boolean} [readOnly]
 * @property {AbortSignal} [signal] Disposes of the editor.
 */
/**
 * @typedef {object} Editor
 * @property {() => string} getText
 * @property {(text: string) => void} setText The learner can undo it.
 * @property {(line: number | null) => void} markError Counts from 1. The next edit clears it.
 * @property {(line: number) => void} goToLine Moves the cursor there, and takes the focus.
 * @property {() => void} focus
 */

let editorCount = 0;

/**
 * Keys for a keyboard; for a touch screen, buttons in place of the keys that it lacks.
 * @param {CodeMirror} cm
 * @param {Untyped} view
 * @param {string} id
 * @param {boolean} canRun
 */
function footer(cm, view, id, canRun) {
  /** @param {string} name */
  const key = (name) => element("kbd", {}, name);
  const commands = { Indent: cm.indentMore, Outdent: cm.indentLess, Undo: cm.undo, Redo: cm.redo };
  const buttons = Object.entries(commands).map(([name, command]) =>
    element("button", {
      type: "button",
      click: () => command(view),
      // The focus stays in the editor, so that the phone's keyboard stays open.
      mousedown: (/** @type {Event} */ event) => event.preventDefault(),
    }, name)
  );
  const modifier = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";
  const keys = [
    canRun && element("span", {}, key(modifier), " ", key("Enter"), " runs. "),
    element("span", {}, key("Tab"), " indents. "),
    element("span", {}, key("Esc"), " then ", key("Tab"), " leaves the editor."),
  ];
  return element(
    "div",
    { class: "editor-footer" },
    element("p", { id }, keys),
    element("div", {}, buttons),
  );
}

/**
 * @param {CodeMirror} cm
 * @param {EditorOptions["onRun"]} onRun
 */
function editing(cm, onRun) {
  const run = () => (onRun?.(), true);
  return [
    cm.history(),
    cm.indentUnit.of("    "),
    cm.indentOnInput(),
    cm.bracketMatching(),
    cm.closeBrackets(),
    // Nothing is chosen until the learner picks it, so Enter still starts a new line.
    cm.autocompletion({ selectOnOpen: false, icons: false }),
    cm.highlightActiveLineGutter(),
    tabIndentsOnceEditing(cm),
    cm.keymap.of([
      { key: "Mod-Enter", run },
      { key: "Ctrl-Enter", run },
      ...cm.closeBracketsKeymap,
      ...cm.defaultKeymap,
      ...cm.historyKeymap,
    ]),
  ];
}

/**
 * Fills `host` with an editor. Rejects with a PayloadError if the editor's file cannot be read.
 * @param {HTMLElement} host
 * @param {EditorOptions} options
 * @returns {Promise<Editor>}
 */
export async function mountEditor(host, { text, label, onChange, onRun, readOnly, signal }) {
  const cm = await loadCodeMirror(), errors = errorLine(cm), hint = `editor-keys-${++editorCount}`;
  const described = readOnly ? {} : { "aria-describedby": hint };
  const view = new cm.EditorView({
    doc: text,
    extensions: [
      cm.python(),
      cm.syntaxHighlighting(cm.classHighlighter),
      cm.lineNumbers(),
      // With these two, no part of a stranger's code can be invisible or off to the side.
      cm.highlightSpecialChars(),
      cm.EditorView.lineWrapping,
      hangingIndent(cm),
      errors.extension,
      cm.EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0", ...described }),
      readOnly ? cm.EditorState.readOnly.of(true) : editing(cm, onRun),
      cm.EditorView.updateListener.of((/** @type {Untyped} */ update) => {
        if (update.docChanged && !update.transactions[0].isUserEvent("replace")) {
          onChange?.(update.state.doc.toString());
        }
      }),
    ],
  });
  host.classList.add("editor");
  host.replaceChildren(view.dom, readOnly ? "" : footer(cm, view, hint, Boolean(onRun)));
  if (signal?.aborted) view.destroy();
  signal?.addEventListener("abort", () => view.destroy());

  /** @param {number} line */
  const startOf = (line) =>
    view.state.doc.line(Math.min(Math.max(line, 1), view.state.doc.lines)).from;
  return {
    getText: () => view.state.doc.toString(),
    setText: (insert) =>
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert },
        userEvent: "replace",
      }),
    markError: (line) => view.dispatch({ effects: errors.mark.of(line ? startOf(line) : null) }),
    goToLine(line) {
      view.dispatch({ selection: { anchor: startOf(line) }, scrollIntoView: true });
      view.focus();
    },
    focus: () => view.focus(),
  };
}

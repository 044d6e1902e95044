// What the lab adds to CodeMirror.

/** @import { CodeMirror, Untyped } from "lab/codemirror.js" */

const DAY_MS = 86_400_000;

/**
 * Marks one line, in the text and in the gutter. `mark` takes the line's start, or null.
 * @param {CodeMirror} cm
 */
export function errorLine(cm) {
  const mark = cm.StateEffect.define();
  const inText = cm.Decoration.line({ class: "error-line" });
  const inGutter = Object.assign(new cm.GutterMarker(), { elementClass: "error-line" });
  const start = cm.StateField.define({
    create: () => null,
    update(/** @type {number | null} */ before, /** @type {Untyped} */ { effects, docChanged }) {
      for (const effect of effects) if (effect.is(mark)) return effect.value;
      return docChanged ? null : before;
    },
  });
  /** @type {(facet: Untyped, marker: Untyped) => Untyped} */
  const show = (facet, marker) =>
    facet.from(
      start,
      (/** @type {number | null} */ at) => cm.RangeSet.of(at === null ? [] : marker.range(at)),
    );
  return {
    mark,
    extension: [start, show(cm.EditorView.decorations, inText), show(cm.gutterLineClass, inGutter)],
  };
}

/**
 * A wrapped line goes on further in than it began, so that Python's blocks stay clear on a phone.
 * @param {CodeMirror} cm
 */
export function hangingIndent(cm) {
  return cm.EditorView.decorations.compute(["doc"], (/** @type {Untyped} */ { doc }) => {
    const indents = new cm.RangeSetBuilder();
    let from = 0;
    for (const line of doc.iterLines()) {
      const style = `--indent: ${line.search(/[^ ]|$/)}`;
      indents.add(from, from, cm.Decoration.line({ attributes: { style } }));
      from += line.length + 1;
    }
    return indents.finish();
  });
}

/**
 * Someone who only tabs through the page passes through. A click or any other key makes Tab indent,
 * and Escape lets it leave again.
 * @param {CodeMirror} cm
 */
export function tabIndentsOnceEditing(cm) {
  /** @type {(howLong: number | false) => (event: Event, view: Untyped) => void} */
  const tabLeaves = (howLong) => (_event, view) => view.setTabFocusMode(howLong);
  return [
    cm.keymap.of([{ key: "Tab", run: cm.acceptCompletion }, cm.indentWithTab]),
    cm.EditorView.domEventObservers({
      focus: tabLeaves(DAY_MS),
      click: tabLeaves(false),
      input: tabLeaves(false),
      // CodeMirror's own Escape lasts two seconds, and only closes a list of completions.
      keyup: (/** @type {KeyboardEvent} */ event, /** @type {Untyped} */ view) =>
        event.key === "Escape" && view.setTabFocusMode(DAY_MS),
    }),
  ];
}

// A cell's editor, in place of its code as built, and the same interface for a plain text box.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentLess, indentMore, isolateHistory } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";

// Pygments' classes, so that the code keeps the page's own colours in light and dark.
const colours = tagHighlighter([
  { tag: tags.keyword, class: "k" },
  { tag: [tags.bool, tags.null], class: "kc" },
  { tag: tags.comment, class: "c1" },
  { tag: tags.string, class: "s2" },
  { tag: tags.number, class: "mi" },
  { tag: [tags.operator, tags.derefOperator], class: "o" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "nf" },
  { tag: tags.meta, class: "nd" },
]);

function offsetIn(root, node, offset) {
  const range = new Range();
  range.setStart(root, 0);
  range.setEnd(node, offset);
  return range.toString().length;
}

function selectionIn(pre, length) {
  const { anchorNode, anchorOffset, focusNode, focusOffset } = getSelection();
  if (!pre.contains(anchorNode) || !pre.contains(focusNode)) return undefined;
  const [anchor, head] = [offsetIn(pre, anchorNode, anchorOffset), offsetIn(pre, focusNode, focusOffset)];
  return { anchor: Math.min(anchor, length), head: Math.min(head, length) };
}

// Tab indents for a reader who is editing, and passes on for one who is moving through the page.
function tabKey() {
  let editing = false;
  const set = (value) => () => void (editing = value);
  return [
    EditorView.domEventHandlers({ blur: set(false), mousedown: set(true), beforeinput: set(true) }),
    keymap.of([
      { key: "Escape", run: set(false) },
      { key: "Tab", run: (view) => editing && indentMore(view), shift: (view) => editing && indentLess(view) },
    ]),
  ];
}

export function codeEditor(pre, original, locked, onChange) {
  const doc = "typed" in pre.dataset ? pre.textContent.replace(/\n$/, "") : original;
  const runKeys = ["Shift-Enter", "Mod-Enter", "Ctrl-Enter"].map((key) => ({ key, run: () => true }));
  // The theme's copy button takes the text that has this ID. The editor's own has no line breaks.
  const copied = Object.assign(document.createElement("span"), { id: pre.id, hidden: true, textContent: doc });
  const changed = ({ state }) => {
    copied.textContent = state.doc.toString();
    onChange();
  };
  const view = new EditorView({
    doc,
    selection: selectionIn(pre, doc.length),
    extensions: [
      tabKey(),
      keymap.of([...runKeys, ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap]),
      [pythonLanguage, syntaxHighlighting(colours), indentUnit.of("    "), indentOnInput()],
      [history(), bracketMatching(), closeBrackets(), EditorState.readOnly.of(locked)],
      getComputedStyle(pre).whiteSpace === "pre-wrap" ? EditorView.lineWrapping : [],
      EditorView.contentAttributes.of({ "aria-label": "Code", "aria-keyshortcuts": "Shift+Enter" }),
      EditorView.updateListener.of((update) => update.docChanged && changed(update)),
    ],
  });
  // A block of the same kind takes the theme's font and spacing, so the page does not move.
  const holder = Object.assign(document.createElement("pre"), { className: "ols-editor" });
  const focused = document.activeElement === pre;
  holder.append(view.dom, copied);
  pre.replaceWith(holder);
  if (focused) view.focus();
  return {
    get: () => view.state.doc.toString(),
    set: (insert) =>
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations: isolateHistory.of("full") }),
  };
}

export function textEditor(box, onChange) {
  box.addEventListener("input", onChange);
  return {
    get: () => box.value,
    set(text) {
      box.value = text;
      onChange();
    },
  };
}

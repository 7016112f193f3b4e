// One cell of the page: its text, its buttons and its line of status.

import { button } from "./dom.js";
import { codeEditor, textEditor } from "./editor.js";

export class Cell {
  // `entry` is the build's account of the cell. A cell that the page does not show has no bar.
  constructor(entry, { onChange, onStop }) {
    Object.assign(this, { entry, id: entry.id, needs: entry.needs, remark: "", activity: "" });
    this.bar = document.querySelector(`.ols-bar[data-cell="${CSS.escape(entry.id)}"]`);
    this.root = this.bar?.closest(".cell, .ols-field");
    this.runnable = Boolean(this.bar?.querySelector(".ols-run"));
    if (!this.bar) return;

    this.storedOutput = this.root.querySelector(".cell_output");
    this.drawsFigure = Boolean(this.root.querySelector(".ols-figure"));
    this.status = this.bar.querySelector("[role=status]");
    const [box, changed] = [this.root.querySelector("textarea"), () => onChange(this)];
    if (box) this.editor = textEditor(box, changed);
    else if (this.runnable) {
      this.editor = codeEditor(this.root.querySelector(".cell_input pre"), entry.text, "locked" in this.bar.dataset, changed);
    }
    this.stop = Object.assign(button("Stop", onStop), { hidden: true });
    this.reset = Object.assign(button("Reset", () => this.toggleReset()), { hidden: true });
    this.status.before(this.stop, this.reset);
  }

  get text() {
    return this.editor?.get() ?? this.entry.text;
  }

  get edited() {
    return this.text !== this.entry.text;
  }

  // Pasted text is data, so it reaches Python as one string and never as code.
  get source() {
    if (!this.edited) return this.entry.source;
    return this.entry.role === "paste" ? `${this.entry.source.split("=")[0]}= ${JSON.stringify(this.text)}` : this.text;
  }

  showStoredOutput() {
    this.root?.querySelector(".ols-output")?.replaceWith(this.storedOutput ?? "");
  }

  toggleReset() {
    const [undone, text] = this.edited ? [this.text, this.entry.text] : [undefined, this.undone];
    this.undone = undone;
    this.editor.set(text);
  }

  unfold() {
    this.bar.querySelector(".ols-unfold[aria-expanded=false]")?.click();
  }

  reveal() {
    this.unfold();
    for (let fold = this.bar.closest("details"); fold; fold = fold.parentNode.closest("details")) fold.open = true;
    this.root.scrollIntoView({ block: "center" });
    this.bar.querySelector("button:not([hidden])")?.focus({ preventScroll: true });
  }

  // `activity` says what the cell is waiting for, and Stop is offered for as long as it does.
  show(stale = this.stale) {
    if (!this.bar) return;
    this.stale = stale;
    const outdated = stale && this.root.querySelector(".cell_output:not(:empty)");
    const words = this.activity || [outdated && "Out of date.", this.remark].filter(Boolean).join(" ");
    if (this.status.textContent !== words) this.status.textContent = words;
    this.root.classList.toggle("ols-stale", Boolean(outdated));
    this.root.ariaBusy = this.activity ? "true" : null;
    if (!this.activity && document.activeElement === this.stop) this.bar.querySelector(".ols-run").focus();
    this.stop.hidden = !this.activity;
    this.reset.hidden = !this.edited && this.undone === undefined;
    this.reset.textContent = this.edited ? "Reset" : "Undo reset";
  }
}

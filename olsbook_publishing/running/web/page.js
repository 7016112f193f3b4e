// The page as a notebook: run a cell, show what comes of it, and mark what is out of date.

import { Cell } from "./cell.js";
import { downloadWithChanges } from "./download.js";
import { Edits } from "./edits.js";
import { Output } from "./output.js";

const PATIENCE = 700; // milliseconds for an explorer's frame, before Stop is offered

export class Notebook {
  constructor({ cells, files }, { python, keptEdits, markDone, source }) {
    Object.assign(this, { files, python, markDone, source, redrawing: false });
    const events = { onChange: (cell) => this.changed(cell), onStop: () => this.stop() };
    this.cells = cells.map((entry) => new Cell(entry, events));
    this.code = this.cells.filter((cell) => cell.entry.role !== "written");
    // `shownFor` holds the source of every cell at the time that this one's output was made.
    this.originals = this.code.map((cell) => cell.entry.source);
    for (const cell of this.code) cell.shownFor = cell.entry.stored ? this.originals : null;

    this.edits = new Edits(keptEdits, this.cells);
    this.edits.restore();
    this.refresh();

    this.nearby = new Set();
    const observer = new IntersectionObserver((entries) => this.moved(entries), { rootMargin: "300px" });
    for (const cell of this.code) if (cell.runnable) observer.observe(cell.root);
  }

  changed(cell) {
    this.edits.keep(cell);
    this.redrawing = false; // half-typed code must not run
    this.refresh();
  }

  refresh() {
    const now = this.code.map((cell) => cell.source);
    this.cells.forEach((cell, own) => {
      const holds = (sources) => [own, ...cell.needs].every((i) => sources[i] === now[i]);
      const stale = () => Boolean(cell.shownFor) && !holds(cell.shownFor);
      // After a Reset, the book's own output is true again.
      if (stale() && cell.entry.stored && holds(this.originals) && !this.python.busy) {
        cell.showStoredOutput();
        cell.shownFor = this.originals;
      }
      cell.show(stale());
    });
  }

  stop() {
    this.redrawing = false;
    this.python.stop();
  }

  moved(entries) {
    for (const { target, isIntersecting } of entries) this.nearby[isIntersecting ? "add" : "delete"](target);
    this.redraw();
  }

  // After a Run, each figure that it put out of date is redrawn as it nears the screen.
  redraw() {
    if (!this.redrawing || this.code.some((cell) => cell.activity)) return;
    const due = this.code.find((cell) => cell.stale && cell.drawsFigure && this.nearby.has(cell.root));
    if (due) this.run(due.id);
  }

  async run(id) {
    const cell = this.code.slice(this.code.findIndex((cell) => cell.id === id)).find((cell) => cell.runnable);
    if (cell.activity) return;
    const cells = this.code.map(({ id, source, entry }) => ({ id, source, original: entry.source, exercise: entry.exercise, check: entry.check }));
    const waiting = this.python.busy ? "Waiting for another cell…" : "Running…";
    cell.activity = this.python.ready ? waiting : "Starting Python…";
    if (!this.edits.unsaved.has(cell)) cell.remark = "";
    this.redrawing = true;
    this.refresh();
    try {
      const { output, failed } = await this.execute(cell, cells);
      if (cell.entry.role === "check") this.markDone(cell.id, !failed);
      if (cell.entry.role === "exercise" && !failed) await this.judge(cell, cells, output);
      if (failed) this.redrawing = false;
      else if (!output.node.hasChildNodes()) cell.remark ||= "Done.";
    } catch (error) {
      this.redrawing = false;
      cell.remark = error.message;
    }
    cell.activity = "";
    this.refresh();
    this.redraw();
  }

  async ask(target, cells, listen) {
    const needs = await this.python.ask({ cells, files: this.files, target: this.code.indexOf(target) }, listen);
    this.code.forEach((cell, i) => (cell.needs = [...new Set([...cell.entry.needs, ...needs[i]])]));
  }

  // An earlier cell that runs on the way shows its output only if the one in the page is not true.
  async execute(target, cells) {
    let [output, failed] = [null, false];
    await this.ask(target, cells, (event) => {
      const cell = this.code.find(({ id }) => id === event.cell);
      if (event.kind === "start") {
        const left = `${event.waiting} earlier cell${event.waiting > 1 ? "s" : ""}`;
        target.activity = event.waiting ? `Running ${left} first…` : "Running…";
        target.show();
        output = cell === target || (cell.runnable && (cell.stale || !cell.shownFor)) ? new Output(cell) : null;
        if (output) cell.shownFor = cells.map(() => null); // until it has run to its end
      } else if (output && event.kind === "end") {
        failed = Boolean(event.error);
        output.end(event, this.code.find(({ id, bar }) => bar && id === event.cause?.cell));
        cell.shownFor = cells.map(({ source }) => source);
      } else if (event.kind === "figure") {
        output?.figure(event.scene, event.explorer === null ? undefined : this.frames(cell, cells, event.explorer));
      } else output?.[event.kind](event.text);
    });
    return { output, failed };
  }

  // An exercise's check is not on the page. Its verdict goes under the reader's answer.
  async judge(cell, cells, output) {
    const check = this.code.find(({ entry }) => entry.role === "verdict" && entry.exercise === cell.entry.exercise);
    if (!check) return;
    let [printed, ending] = ["", null];
    await this.ask(check, cells, (event) => {
      if (event.cell !== check.id) return;
      if (event.kind === "text") printed += event.text;
      if (event.kind === "note") printed += `\n${event.text} Print less, to see the verdict.`;
      if (event.kind === "end") ending = event;
    });
    const correct = output.verdict(printed) && !ending.error;
    const changed = check.needs.map((i) => this.code[i]).find((other) => other !== cell && other.edited);
    output.end(ending);
    if (correct) this.markDone(cell.entry.exercise);
    else if (changed) output.pointTo(changed, "You have changed an earlier cell that this exercise uses.");
  }

  // An explorer keeps to the code that drew it, even after Python has been stopped.
  frames(cell, cells, explorer) {
    return async (positions) => {
      const wait = (activity) => Object.assign(cell, { activity }).show();
      const timer = setTimeout(() => cell.activity || wait("Drawing…"), PATIENCE);
      try {
        return await this.python.ask({ cells, files: this.files, target: this.code.indexOf(cell), explorer, positions });
      } finally {
        clearTimeout(timer);
        if (cell.activity === "Drawing…") wait("");
      }
    };
  }

  async download(control) {
    const status = control.parentNode.querySelector("[role=status]");
    try {
      status.textContent = `Saved as ${await downloadWithChanges(this.source, this.cells, this.edits.homeless)}.`;
    } catch (error) {
      status.textContent = `Nothing was downloaded. ${error.message}`;
    }
  }
}

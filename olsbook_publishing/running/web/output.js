// What one run of a cell shows. It takes the place of the last output when it has something to say.

import { button, element } from "./dom.js";

const list = new Intl.ListFormat("en");
const lacks = (libraries) => `The page has NumPy and olsbook, but not ${list.format(libraries)}`;

export class Output {
  constructor(cell) {
    this.cell = cell;
    this.node = element("div", "cell_output ols-output");
  }

  attach() {
    if (this.node.isConnected) return;
    const last = this.cell.root.querySelector(".cell_output");
    last ? last.replaceWith(this.node) : this.cell.bar.after(this.node);
  }

  add(node) {
    this.attach();
    this.node.append(node);
    return node;
  }

  text(words) {
    const last = this.node.lastChild;
    (last?.matches(".ols-text") ? last : this.add(Object.assign(element("pre", "ols-text"), { tabIndex: 0 }))).append(words);
  }

  note(...parts) {
    this.add(element("p", "ols-remark", ...parts));
  }

  pointTo(cell, words) {
    this.note(`${words} `, button("Go to that cell", () => cell.reveal()));
  }

  figure(scene, ask) {
    this.cell.drawsFigure = true;
    window.olsbookMountPlayer(this.add(element("div", "ols-figure")), scene, ask);
  }

  verdict(printed) {
    const [, before, verdict] = printed.match(/^([^]*?)(Correct\.|Not yet\.[^]*)?\s*$/);
    if (before) this.text(before);
    if (!verdict) return false;
    const correct = verdict === "Correct.";
    const parts = verdict.split("`").map((part, i) => (i % 2 ? element("code", "", part) : part));
    this.add(element("p", `ols-verdict ${correct ? "ols-correct" : ""}`, ...parts)).role = "status";
    return correct;
  }

  // `culprit` is the earlier cell whose failure is the cause of this one's.
  end({ error, cause, absent }, culprit) {
    this.attach();
    if (cause?.library) {
      this.note(`${lacks([cause.library])}, which this cell needs. To run it, download the page and use JupyterLab.`);
    } else if (error) {
      this.add(element("pre", "ols-error", error)).role = "alert";
      if (culprit) this.pointTo(culprit, "It needs an earlier cell, which failed.");
    } else if (Object.keys(absent).length) {
      this.note(`${lacks(new Set(Object.values(absent)))}, so ${list.format(Object.keys(absent))} cannot be used here.`);
    }
  }
}

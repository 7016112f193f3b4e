// Keep each edit with the text that it was made from, and find its cell again in a new edition.

import { button, element } from "./dom.js";

const NOT_KEPT = "This browser cannot store your changes, so download them before you leave.";
const REVISED = "The book's version of this cell has changed since you edited it. Reset shows it.";

// Cells may be renamed, moved and rewritten between editions. The surest sign goes first.
const SIGNS = [
  (edit, { id, entry }) => id === edit.id && entry.text === edit.original,
  (edit, { entry }) => edit.exercise && entry.exercise === edit.exercise && entry.role === "exercise",
  (edit, { entry }) => entry.text === edit.original,
  (edit, { id, entry }) => id === edit.id && entry.role === edit.role,
];

export class Edits {
  constructor(storage, cells) {
    Object.assign(this, { storage, cells, unsaved: new Set(), homeless: [] });
    addEventListener("beforeunload", (event) => this.unsaved.size && event.preventDefault());
    addEventListener("storage", ({ key }) => key?.startsWith(storage.prefix) && this.followOtherTabs());
    // A page that Back brings out of the browser's cache has missed those events.
    addEventListener("pageshow", ({ persisted }) => persisted && this.followOtherTabs());
  }

  // An edit is filed under the cell's ID and original, so a renamed cell cannot overwrite another's.
  nameOf({ id, entry }) {
    const hash = [...entry.text].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) >>> 0, 0);
    return `${id} ${hash}`;
  }

  recordOf({ entry: { id, text: original, exercise, role }, text }) {
    return { id, original, role, exercise: role === "exercise" ? exercise : null, text };
  }

  // Show text that is stored already.
  put(cell, text) {
    this.putting = true;
    cell.editor.set(text);
    this.putting = false;
  }

  keep(cell) {
    if (this.putting) return;
    const kept = this.storage.set(this.nameOf(cell), cell.edited ? this.recordOf(cell) : undefined) || !cell.edited;
    kept ? this.unsaved.delete(cell) : this.unsaved.add(cell);
    cell.remark = kept ? "" : NOT_KEPT;
  }

  restore() {
    let [waiting, free] = [this.storage.entries(), this.cells.filter((cell) => cell.editor)];
    const typedAlready = free.filter((cell) => cell.edited);
    free = free.filter((cell) => !cell.edited);
    for (const fits of SIGNS) {
      waiting = waiting.filter(([name, edit]) => {
        const [cell, rival] = free.filter((cell) => fits(edit, cell));
        if (!cell || rival) return true;
        free = free.filter((other) => other !== cell);
        this.put(cell, edit.text);
        cell.unfold();
        const home = this.nameOf(cell);
        const revised = edit.revised || cell.entry.text !== edit.original;
        if (name !== home && this.storage.set(home, { ...this.recordOf(cell), revised })) this.storage.set(name, undefined);
        if (revised && cell.edited) cell.remark = REVISED;
        return false;
      });
    }
    for (const [name, edit] of waiting) {
      // Text typed before the kept edit came back takes its place, so file that edit apart.
      const taken = typedAlready.some((cell) => this.nameOf(cell) === name);
      const apart = taken ? `${name} ${Date.now()}` : name;
      if (taken) this.storage.set(apart, { ...edit, id: null, original: null, exercise: null });
      this.showHomeless(apart, edit);
    }
    typedAlready.forEach((cell) => this.keep(cell));
  }

  showHomeless(name, edit) {
    const discard = button("Discard it", () => {
      this.storage.set(name, undefined);
      this.homeless = this.homeless.filter((other) => other !== edit);
      notice.remove();
    });
    const words = "You wrote this earlier, and it no longer has a cell on this page. It will be at the end of your download.";
    const notice = element("div", "ols-notice", element("p", "", words), element("pre", "", edit.text), discard);
    document.querySelector(".bd-article h1").after(notice);
    this.homeless.push(edit);
  }

  followOtherTabs() {
    const kept = new Map(this.storage.entries());
    for (const cell of this.cells.filter((cell) => cell.editor && !this.unsaved.has(cell))) {
      const text = kept.get(this.nameOf(cell))?.text ?? cell.entry.text;
      if (text !== cell.text) this.put(cell, text);
    }
  }
}

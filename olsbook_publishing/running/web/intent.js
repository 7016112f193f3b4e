// Fetch the editors and Python only when the reader reaches for a cell.

const yourCopy = document.querySelector(".ols-copy");
const keptEdits = storageOf(pageOf(location), "edit");
const sayIn = (control, words) => (control.closest(".ols-bar, .ols-copy, .cell, .ols-field").querySelector("[role=status]").textContent = words);
let notebook;

function openNotebook() {
  notebook ??= Promise.all([
    import(inRuntime(RUNTIME["page.js"])),
    fetch(inRuntime(yourCopy.dataset.cells)).then((response) => response.json()),
  ]).then(
    ([{ Notebook }, page]) => {
      if (page.version !== yourCopy.dataset.version) throw new Error("The site has a new edition. Reload the page.");
      return new Notebook(page, { python, keptEdits, markDone, source: new URL(yourCopy.dataset.notebook, SITE) });
    },
    () => {
      notebook = null;
      throw new Error("The editor did not load. Check the connection, then try again or reload the page.");
    },
  );
  return notebook;
}

function withNotebook(control, action) {
  const opening = python.unavailable ? Promise.reject(new Error(python.unavailable)) : openNotebook();
  opening.then(action, (error) => sayIn(control, error.message));
}

function listen(type, selector, action) {
  document.querySelector(".bd-article").addEventListener(type, (event) => {
    const control = event.target.closest(selector);
    if (control) action(control, event);
  });
}

function runCellOf(control) {
  const { cell } = control.closest(".cell").querySelector(".ols-bar").dataset;
  python.start();
  if (!python.ready) sayIn(control, "Starting Python…");
  withNotebook(control, (opened) => opened.run(cell));
}

if (yourCopy) {
  // Until its editor comes, the code as it was built takes the typing.
  for (const button of python.unavailable ? [] : document.querySelectorAll(".ols-run")) {
    const code = button.closest(".cell").querySelector(".cell_input pre");
    const locked = "locked" in button.parentNode.dataset;
    Object.assign(code, { role: "textbox", ariaLabel: "Code", ariaMultiLine: true, ariaReadOnly: locked, tabIndex: 0 });
    if (!locked) code.setAttribute("contenteditable", "plaintext-only");
    Object.assign(code, { spellcheck: false, autocapitalize: "off" });
  }
  document.querySelectorAll(".ols-field textarea").forEach((box) => (box.readOnly = Boolean(python.unavailable)));

  const EDITABLE = ".cell [role=textbox], .ols-field textarea";
  listen("focusin", EDITABLE, (control) => withNotebook(control));
  listen("input", ".cell :is([role=textbox], textarea)", (control) => {
    if (control.matches("pre")) control.dataset.typed = "";
    python.start();
  });
  listen("pointerdown", ".cell [role=textbox], .ols-run", () => python.start());
  listen("pointermove", ".ols-run", (button, { movementX, movementY }) => {
    if (!(movementX || movementY) || python.unavailable) return; // the page scrolled under the pointer
    python.start();
    withNotebook(button);
  });
  listen("click", ".ols-run", runCellOf);
  listen("keydown", EDITABLE, (control, event) => {
    event.stopPropagation(); // the theme turns the page on an arrow key
    if (event.key !== "Enter" || !(event.shiftKey || event.ctrlKey || event.metaKey) || !control.closest(".cell")) return;
    event.preventDefault();
    runCellOf(control);
  });
  listen("click", ".ols-unfold", (button) => {
    button.ariaExpanded = !button.closest(".cell").classList.toggle("ols-folded");
  });
  listen("click", ".ols-download", (button) => withNotebook(button, (opened) => opened.download(button)));
  listen("click", ".ols-clear", () => {
    if (!confirm("Delete all that you have typed and done on this page? This cannot be undone.")) return;
    for (const storage of [keptEdits, doneHere]) storage.entries().forEach(([name]) => storage.set(name, undefined));
    location.reload();
  });

  // The theme's own download would hand a student a blank assignment in place of their work.
  const redirect = (event) => {
    const worked = notebook || keptEdits.entries().length;
    if (!worked || !event.target.closest("a")?.pathname.endsWith(encodeURI(yourCopy.dataset.notebook))) return;
    event.preventDefault();
    event.stopPropagation();
    yourCopy.querySelector("button").click();
  };
  if ("assignment" in yourCopy.dataset) document.addEventListener("click", redirect, { capture: true });
  if (keptEdits.entries().length) withNotebook(yourCopy);
}

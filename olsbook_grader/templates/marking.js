// What a marker types is a draft, kept in localStorage until the gradebook has it.
// A draft is { value, key, was, saved }: `key` is the row's key when it was begun, `was` what the
// gradebook then said, and `saved` the values that have gone into sheets.
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const [menu, nameless, unmarked, progress, comments] = all(
  "#question, #nameless, #unmarked, #progress, #comments",
);
const assignment = document.querySelector("main").dataset.assignment;
const [articles, sections, inputs] = [all("article"), all("section"), all(".entry input")];
const current = () => articles[menu.selectedIndex];
const [pointsOf, commentOf] = [0, 1].map((n) => (section) => all("input", section)[n]);

// Where the browser refuses storage, drafts last as long as the page, and leaving it asks first.
const memory = new Map();
let forgetful = false;
function recall(name) {
  if (!memory.has(name)) {
    try {
      memory.set(name, JSON.parse(localStorage.getItem(`olsbook ${assignment} ${name}`)));
    } catch {
      forgetful = true;
    }
  }
  return memory.get(name);
}
function keep(name, value) {
  memory.set(name, value);
  try {
    if (value === null) localStorage.removeItem(`olsbook ${assignment} ${name}`);
    else localStorage.setItem(`olsbook ${assignment} ${name}`, JSON.stringify(value));
  } catch {
    forgetful = true;
  }
}
const nameOf = (input) =>
  JSON.stringify([input.closest("section").dataset.student, input.dataset.column, input.dataset.subject]);
const draftOf = (input) => recall(nameOf(input));
const isUnsaved = (draft) => draft?.value && draft.value !== draft.saved.at(-1);

function restore(input) {
  const draft = draftOf(input);
  const isTaken =
    draft &&
    !isUnsaved(draft) &&
    draft.key !== input.closest("section").dataset.key &&
    JSON.parse(input.dataset.known).includes(draft.value);
  if (isTaken) keep(nameOf(input), null);
  input.value = (!isTaken && draft?.value) || input.defaultValue;
  input.placeholder = input.defaultValue;
}

function edit(input) {
  const section = input.closest("section");
  const { was } = input.dataset;
  let draft = draftOf(input);
  if (draft?.was !== was) draft = { key: section.dataset.key, was, saved: [] };
  let value = input.value.trim();
  if (input === pointsOf(section) && value) {
    const points = Number(value.replace(",", "."));
    value = points >= 0 && points <= current().dataset.points ? String(points) : "";
  }
  // A value that is put back needs no saving, unless a sheet has already said otherwise.
  if (value === was && !draft.saved.length) value = "";
  keep(nameOf(input), { ...draft, value });
  describe(section);
  count();
}

function describe(section) {
  const input = pointsOf(section);
  const [most, points] = [Number(section.closest("article").dataset.points), Number(input.value.replace(",", "."))];
  input.setCustomValidity(points >= 0 && points <= most ? "" : `Give a number from 0 to ${most}.`);
  const { was } = input.dataset;
  const differs = was && was !== input.value.trim();
  section.querySelector(".entry + p").textContent =
    input.validationMessage || (differs ? `The gradebook has: ${was}` : "");
}

const isMarked = (section) => Boolean(draftOf(pointsOf(section))?.value || pointsOf(section).defaultValue);

function count() {
  const answers = all("section", current());
  const unsaved = inputs.filter((input) => isUnsaved(draftOf(input))).length;
  progress.value =
    `${answers.filter(isMarked).length} of ${answers.length} marked` +
    (unsaved ? `, ${unsaved} ${unsaved > 1 ? "entries" : "entry"} not in a sheet yet` : "") +
    (forgetful ? ". This browser will not keep them." : "");
}

// Under a comment, the others on this question that hold what was typed, the most used first.
function offerComments(input) {
  const [own, typed] = [input.closest("section"), input.value.trim().toLowerCase()];
  const uses = new Map();
  for (const section of all("section", current())) {
    const text = commentOf(section).value.trim();
    if (section !== own && text && text.toLowerCase().includes(typed)) uses.set(text, (uses.get(text) ?? 0) + 1);
  }
  const offers = [...uses].sort((a, b) => b[1] - a[1]).slice(0, 6);
  comments.replaceChildren(
    ...offers.map(([textContent]) => Object.assign(document.createElement("button"), { textContent, tabIndex: -1 })),
  );
  own.append(comments);
  comments.hidden = false;
}

function takeComment(offer) {
  const input = commentOf(offer.closest("section"));
  for (const other of comments.children) other.setAttribute("aria-current", other === offer);
  input.value = offer.textContent;
  edit(input);
}

// With names hidden, the alphabet must not give them away either.
function arrange() {
  keep("view", [menu.selectedIndex, nameless.checked, unmarked.checked]);
  document.body.classList.toggle("nameless", nameless.checked);
  for (const article of articles) article.hidden = article !== current();
  const answers = sections.filter((section) => current().contains(section));
  if (nameless.checked) answers.sort((a, b) => a.dataset.alias.localeCompare(b.dataset.alias));
  for (const section of answers) section.hidden = unmarked.checked && isMarked(section);
  current().querySelector(".answers").append(...answers);
  count();
}

function step(section, by) {
  const shown = all("section:not([hidden])", current());
  const next = shown[shown.indexOf(section) + by];
  if (!next) return by > 0 && document.querySelector("#save").focus();
  pointsOf(next).select();
  pointsOf(next).focus({ preventScroll: true });
  next.scrollIntoView();
}

function save() {
  const wrong = inputs.find((input) => !input.validity.valid);
  if (wrong) {
    menu.selectedIndex = articles.indexOf(wrong.closest("article"));
    arrange();
    wrong.closest("section").hidden = false;
    return wrong.focus();
  }
  const columns = [...new Set(inputs.map((input) => input.dataset.column))];
  const rows = new Map();
  for (const input of inputs.filter((input) => draftOf(input)?.value)) {
    const draft = draftOf(input);
    if (isUnsaved(draft)) keep(nameOf(input), { ...draft, saved: [...draft.saved, draft.value] });
    const { student } = input.closest("section").dataset;
    const row = rows.get(draft.key) ?? { student, key: draft.key, cells: {}, earlier: {} };
    const earlier = draftOf(input).saved.slice(0, -1);
    row.cells[input.dataset.column] = draft.value;
    if (earlier.length) row.earlier[input.dataset.column] = earlier;
    rows.set(draft.key, row);
  }
  const lines = [["student", ...columns, "saved_earlier", "row_key"]];
  for (const { student, key, cells, earlier } of rows.values()) {
    const history = Object.keys(earlier).length ? JSON.stringify(earlier) : "";
    lines.push([student, ...columns.map((column) => cells[column] ?? ""), history, key]);
  }
  const quote = (cell) => `"${cell.replace(/(^|;)(?=[\s"]*[-=+@])/g, "$1'").replaceAll('"', '""')}"`;
  const text = `\ufeff${lines.map((line) => line.map(quote).join(",")).join("\r\n")}\r\n`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = `${assignment}-marks.csv`;
  link.click();
  count();
}

function load() {
  memory.clear();
  inputs.forEach(restore);
  sections.forEach(describe);
}

const isComment = (target) => target.dataset?.column && target === commentOf(target.closest("section"));
addEventListener("input", ({ target }) => {
  if (!target.dataset.column) return arrange();
  edit(target);
  if (isComment(target)) offerComments(target);
});
addEventListener("focusin", ({ target }) => (isComment(target) ? offerComments(target) : (comments.hidden = true)));
comments.addEventListener("mousedown", (event) => event.preventDefault()); // The comment keeps the focus.
comments.addEventListener("click", ({ target }) => target !== comments && takeComment(target));
addEventListener("keydown", (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    save();
  } else if (event.key === "Enter" && event.target.dataset.column && !event.isComposing) {
    event.preventDefault();
    const section = event.target.closest("section");
    if (pointsOf(section).validity.valid) step(section, event.shiftKey ? -1 : 1);
    else pointsOf(section).focus();
  } else if (["ArrowDown", "ArrowUp"].includes(event.key) && isComment(event.target) && !event.isComposing) {
    event.preventDefault();
    const offers = all("button", comments);
    const at = offers.indexOf(comments.querySelector("[aria-current=true]"));
    const offer = offers[at + (event.key === "ArrowDown" ? 1 : -1)];
    if (offer) takeComment(offer);
  }
});
addEventListener("storage", () => (load(), count())); // The same page, in another tab.
addEventListener("beforeunload", (event) => {
  if (forgetful && inputs.some((input) => isUnsaved(draftOf(input)))) event.preventDefault();
});
document.querySelector("#save").addEventListener("click", save);

load();
const [question = 0, hideNames = false, hideMarked = false] = recall("view") ?? [];
menu.selectedIndex = Math.min(question, articles.length - 1);
[nameless.checked, unmarked.checked] = [hideNames, hideMarked];
arrange();

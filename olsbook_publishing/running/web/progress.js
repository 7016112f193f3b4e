// Which exercises, checks and predictions have been done, counted beside each page in the contents.

const doneHere = storageOf(pageOf(location), "done");
const tasks = new Map();
for (const node of document.querySelectorAll("[data-task], .predict")) {
  // A title's own words stay the same however its formulas are typeset.
  const title = [...(node.querySelector(".admonition-title")?.childNodes ?? [])];
  const name = node.dataset.task ?? title.map((part) => part.nodeValue ?? "").join("");
  tasks.set(tasks.has(name) ? `${name} ${tasks.size}` : name, node);
}

function showProgress() {
  const done = new Set(doneHere.entries().map(([name]) => name));
  tasks.forEach((node, name) => node.classList.toggle("ols-done", done.has(name)));
  if (done.size) {
    const count = [...tasks.keys()].filter((name) => done.has(name)).length;
    storageOf("", "count").set(pageOf(location), [count, tasks.size]);
  } else storageOf("", "count").set(pageOf(location), undefined);

  const counts = new Map(storageOf("", "count").entries());
  for (const link of document.querySelectorAll(".bd-sidebar-primary .bd-links a")) {
    link.querySelector(".ols-count")?.remove();
    const [count, total] = counts.get(pageOf(link)) ?? [];
    if (!count) continue;
    const badge = Object.assign(document.createElement("span"), { className: "ols-count" });
    badge.textContent = `${count}/${total} done`;
    link.append(badge);
  }
}

function markDone(name, done = true) {
  doneHere.set(name, done || undefined);
  showProgress();
}

tasks.forEach((node, name) => {
  if (!node.dataset.task) node.addEventListener("click", ({ target }) => target.closest("summary") && markDone(name));
});
addEventListener("pageshow", showProgress);

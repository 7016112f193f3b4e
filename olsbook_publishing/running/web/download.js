// The page's notebook with the reader's changes in it, and no outputs, which might be out of date.

function asComment(text) {
  return ["# From an earlier edition of this page:", ...text.split("\n").map((line) => `# ${line}`)].join("\n");
}

export async function downloadWithChanges(address, cells, homeless) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`The site answered ${response.status}.`);
  const notebook = await response.json();
  const changes = new Map(cells.filter((cell) => cell.edited).map((cell) => [cell.id, cell.source]));
  notebook.cells.forEach((cell, position) => {
    const id = cell.id ?? `at-${position}`;
    if (changes.has(id)) cell.source = changes.get(id);
    changes.delete(id);
    if (cell.cell_type === "code") Object.assign(cell, { outputs: [], execution_count: null });
  });
  if (changes.size) throw new Error("The site has a new edition. Reload the page: your changes are kept.");
  homeless.forEach(({ text }, i) => {
    const cell = { cell_type: "code", metadata: {}, source: asComment(text), outputs: [], execution_count: null };
    notebook.cells.push(notebook.nbformat_minor < 5 ? cell : { ...cell, id: `earlier-edit-${i}` });
  });
  const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
  const download = decodeURIComponent(address.pathname.split("/").pop());
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
  return download;
}

// The page's notebook with the reader's changes in it, and no outputs, which might be out of date.

function asComment(text) {
  return ["# From an earlier edition of this page:", ...text.split("\n").map((line) => `# ${line}`)].join("\n");
}

export async function downloadWithChanges(address, cells, homeless) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`The site answered ${response.status}.`);
  const notebook = await response.json();
  window.olsbookAddress(notebook);
  for (const { id, entry, source } of cells.filter((cell) => cell.edited)) {
    // The cells of an old notebook have no IDs.
    const alike = notebook.cells.filter((cell) => [cell.source].flat().join("") === entry.source);
    const cell = alike.length === 1 ? alike[0] : alike.find((cell) => cell.id === id);
    if (!cell) throw new Error("The site has a new edition. Reload the page: your changes are kept.");
    cell.source = source;
  }
  for (const cell of notebook.cells) if (cell.cell_type === "code") Object.assign(cell, { outputs: [], execution_count: null });
  homeless.forEach(({ text }, i) => {
    const cell = { cell_type: "code", metadata: {}, source: asComment(text), outputs: [], execution_count: null };
    notebook.cells.push(notebook.nbformat_minor < 5 ? cell : { ...cell, id: `earlier-edit-${i}` });
  });
  const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
  const download = decodeURIComponent(address.pathname.split("/").pop());
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
  return download;
}

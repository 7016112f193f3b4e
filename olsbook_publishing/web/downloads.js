// The install line names the wheel at the address where the reader found the site.
{
  const wheel = new URL(document.querySelector("meta[name=olsbook-wheel]")?.content, location).href;
  const LINE = /pip install "(?:\.\/\S+\.whl|olsbook)(\[[\w,]+\])[^"]*"/g;
  const fromHere = (text) => text.replace(LINE, (_, extras) => `pip install "olsbook${extras} @ ${wheel}"`);

  for (const line of document.querySelectorAll("pre.ols-install, .ols-install pre")) {
    line.textContent = fromHere(line.textContent);
  }

  /** Put this site's address into a notebook's first cell, if that is the install line. */
  window.olsbookAddress = (notebook) => {
    const [first] = notebook.cells;
    if (first.id === "install-olsbook") first.source = fromHere([first.source].flat().join(""));
    return notebook;
  };

  // A page opened from a file may not fetch, so there the link gives the notebook as it was built.
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("a[download][href$='.ipynb']");
    if (!link || location.protocol === "file:") return;
    event.preventDefault();
    const save = document.createElement("a");
    try {
      const notebook = olsbookAddress(await (await fetch(link.href)).json());
      save.href = URL.createObjectURL(new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" }));
    } catch {
      save.href = link.href; // and the browser says what went wrong
    }
    save.download = decodeURIComponent(link.pathname.split("/").pop());
    save.click();
  });
}

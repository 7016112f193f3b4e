// Back and reload bring the reader to the same place, with the same drop-downs open.
// It runs apart from the other scripts, because a browser may refuse storage.
queueMicrotask(() => {
  const folds = [...document.querySelectorAll("article details")];
  // A place is a block and its height on the screen, since what is above may have changed size.
  const blocks = [...document.querySelectorAll("article section > :not(section)")];
  const openKey = `olsbook-open ${location.pathname}`;
  const recall = (key) => JSON.parse(sessionStorage.getItem(key));
  const keep = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));

  function returnTo({ block, top }) {
    const go = () => blocks[block] && scrollBy({ top: blocks[block].getBoundingClientRect().top - top, behavior: "instant" });
    go();
    // The browser makes an attempt of its own while the page loads. The reader's comes first.
    addEventListener("pageshow", go, { once: true });
    for (const kind of ["wheel", "pointerdown", "keydown"]) {
      addEventListener(kind, () => removeEventListener("pageshow", go), { once: true, passive: true });
    }
  }

  // Each entry in the history has a name, so an entry that has one is being visited again.
  const nameEntry = () => {
    if (!history.state?.entry) history.replaceState({ ...history.state, entry: `olsbook-place ${Math.random()}` }, "");
  };
  if (history.state?.entry) {
    recall(openKey)?.forEach((index) => folds[index]?.toggleAttribute("open", true));
    const place = recall(history.state.entry);
    if (place) returnTo(place);
  }
  nameEntry();
  addEventListener("hashchange", nameEntry);

  addEventListener("pagehide", () => {
    keep(openKey, folds.flatMap((fold, index) => (fold.open ? [index] : [])));
    const block = blocks.findIndex((one) => one.getBoundingClientRect().bottom > 1);
    if (block >= 0 && history.state?.entry) keep(history.state.entry, { block, top: blocks[block].getBoundingClientRect().top });
  });
});

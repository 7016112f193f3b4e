// Back and reload bring the reader to the same place, with the same drop-downs open.
// It runs apart from the other scripts, because a browser may refuse storage.
queueMicrotask(() => {
  const folds = [...document.querySelectorAll("article details")];
  const openKey = `olsbook-open ${location.pathname}`;
  const recall = (key) => JSON.parse(sessionStorage.getItem(key));

  // Each entry in the history has a name, so an entry that has one is being visited again.
  const nameEntry = () => {
    if (!history.state?.entry) history.replaceState({ ...history.state, entry: `olsbook-place ${Math.random()}` }, "");
  };
  if (history.state?.entry) {
    recall(openKey)?.forEach((index) => folds[index]?.toggleAttribute("open", true));
    const top = recall(history.state.entry);
    if (top !== null) scrollTo({ top, behavior: "instant" });
  }
  nameEntry();
  addEventListener("hashchange", nameEntry);
  addEventListener("pagehide", () => {
    sessionStorage.setItem(openKey, JSON.stringify(folds.flatMap((fold, index) => (fold.open ? [index] : []))));
    if (history.state?.entry) sessionStorage.setItem(history.state.entry, scrollY);
  });
});

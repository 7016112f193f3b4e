// What the theme's page lacks: a drawer that closes, a sign on what scrolls sideways, light print.
{
  const root = document.documentElement;

  document.addEventListener("click", ({ target }) => target.closest("dialog a[href]")?.closest("dialog").close());

  const markEdge = (box) => {
    const hidden = box.scrollWidth - box.clientWidth;
    box.classList.toggle("ols-more", hidden - box.scrollLeft > 2);
    if (hidden > 0) box.tabIndex = 0;
  };
  const resized = new ResizeObserver((entries) => entries.forEach(({ target }) => markEdge(target)));
  for (const box of document.querySelectorAll("article :is(.ols-formula, .text_html, .text_html [tabindex], .pst-scrollable-table-container, pre)")) {
    resized.observe(box);
    box.addEventListener("scroll", () => markEdge(box), { passive: true });
  }

  addEventListener("beforeprint", () => {
    const { theme } = root.dataset;
    const closed = document.querySelectorAll("details.ols-fold:not([open])");
    const show = (printing) => {
      root.dataset.theme = printing ? "light" : theme;
      closed.forEach((fold) => (fold.open = printing));
    };
    show(true);
    addEventListener("afterprint", () => show(false), { once: true });
  });

  let typesetter;
  /** Typeset a formula that was made in the page into `box`. The first call loads the typesetter. */
  window.olsbookTypeset = async (box, tex, displayMode = false) => {
    await (typesetter ??= new Promise((onload, onerror) => {
      const src = `${root.dataset.content_root}_static/math/temml.min.js`;
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    }));
    box.innerHTML = temml.renderToString(tex, { displayMode });
  };
}

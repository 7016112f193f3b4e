// Formulas come from students, so the TeX that makes links, styles or requests is left out.
window.MathJax = {
  tex: {
    packages: ["base", "ams", "boldsymbol", "cancel", "configmacros", "newcommand", "noundefined"],
    macros: { mmlToken: "" },
  },
  startup: {
    // Start afresh for each answer, so that one student's macros cannot change another's.
    pageReady() {
      for (const part of document.querySelectorAll(":is(.answer, h2, h3):has(.math)")) {
        MathJax.startup.getComponents();
        MathJax.startup.makeMethods();
        MathJax.typeset(part.querySelectorAll(".math"));
      }
      return Promise.resolve();
    },
  },
  options: { enableMenu: false },
};

// Formulas come from students, so the TeX that makes links, styles or requests is left out.
window.MathJax = {
  tex: {
    packages: ["base", "ams", "boldsymbol", "cancel", "configmacros", "newcommand", "noundefined"],
    macros: { mmlToken: "" },
  },
  startup: { elements: [".math"] },
  options: { enableMenu: false },
};

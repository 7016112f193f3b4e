title: Least Squares through Matrix Derivatives
author: The olsbook contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", "**/.*", _build, assignments, dist, docs, node_modules, "olsbook*", tests]

execute:
  execute_notebooks: cache
  timeout: 600
  stderr_output: warn

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: olsbook.tex

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx_proof
    - sphinx_exercise
    - olsbook_publishing
  config:
    language: en
    html_use_index: false
    exercise_style: solution_follow_exercise
    html_scaled_image_link: false
    myst_heading_anchors: 3
    nb_execution_show_tb: true
    nb_ipywidgets_js: {}
    nb_code_prompt_show: Show the check
    nb_code_prompt_hide: Hide the check
    pdf_leaves_out: [book/calculator, book/playground, book/assignments/*]
    latex_domain_indices: false
    latex_use_xindy: false
    latex_elements:
      papersize: a4paper
      extraclassoptions: openany,oneside
      fncychap: ""
      makeindex: ""
      printindex: ""
      fvset: \fvset{fontsize=\footnotesize}
    html_theme_options:
      navbar_persistent: []

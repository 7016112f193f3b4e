// The calculator and its practice. Python does the mathematics; this script asks and shows.

const python = window.olsbookPython;
const ask = (name, ...values) => python.call(`page_calculator:${name}`, ...values);
const withProperties = (node, properties) => Object.assign(node, properties);

function formula(tex, display = true) {
  const box = element(display ? "div" : "span", display ? "ols-formula" : "", tex);
  if (display) box.tabIndex = 0;
  window.olsbookTypeset(box, tex, display);
  return box;
}

function textBox(words, onEnter) {
  const options = { rows: 2, spellcheck: false, autocapitalize: "off", onfocus: () => python.start() };
  const box = withProperties(element("textarea", ""), options);
  box.setAttribute("autocorrect", "off");
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    onEnter();
  });
  return [box, element("label", "", words, box)];
}

function menu(options, chosen, onchange) {
  const choices = options.map((name) => new Option(name, name, false, name === chosen));
  return withProperties(element("select", "", ...choices), { onchange });
}

function copier(words, text) {
  const press = button(words, async () => {
    try {
      await navigator.clipboard.writeText(text());
      press.textContent = "Copied";
      setTimeout(() => (press.textContent = words), 1500);
    } catch {
      prompt("Copy this:", text());
    }
  });
  return press;
}

/** A line for news, and `run`, which says there why a request to Python is slow or failed. */
function reporter() {
  const line = withProperties(element("p", "ols-news", python.unavailable), { role: "status" });
  const say = (words, kind = "") => withProperties(line, { textContent: words, className: `ols-news ${kind}` });
  const run = async (name, ...values) => {
    say(python.ready ? "Working…" : "Starting Python in your browser. The first time, this takes a few seconds…");
    try {
      const reply = await ask(name, ...values);
      say(reply.error ?? "", reply.error ? "ols-wrong" : "");
      return reply;
    } catch (error) {
      say(error.message, "ols-wrong");
    }
  };
  return { line, say, run };
}

/** The steps, with a button that opens the next one. */
function working(steps, words) {
  const list = element("ol", "ols-steps");
  list.setAttribute("aria-live", "polite");
  const open = () => {
    const step = steps[list.children.length];
    const rule = withProperties(element("a", "", step.rule), { href: step.link });
    list.append(element("li", "", element("p", "", rule, ": ", formula(step.identity, false)), formula(step.formula)));
    next.disabled = list.children.length === steps.length;
  };
  const next = button(words, open);
  return { list, next, open };
}

function calculator(root) {
  const { line, run } = reporter();
  const [box, label] = textBox("Expression", () => work());
  const [names, result] = [element("div", "ols-row ols-names"), element("div", "")];
  let problem;

  const fromAddress = (search) => {
    const given = new URLSearchParams(search);
    const list = (name) => given.get(name)?.split(",").filter(Boolean) ?? [];
    problem = { variable: given.get("by") ?? "", scalars: list("scalars"), symmetric: list("symmetric"), chosen: [] };
    box.value = given.get("f") ?? "";
  };

  function showNames({ names: all, variable, scalars, shapes }) {
    const focused = [...names.querySelectorAll("select")].indexOf(document.activeElement);
    const kinds = all.map((name) => {
      const [usual, other] = name[0] === name[0].toLowerCase() ? ["vector", []] : ["matrix", ["symmetric"]];
      const kind = scalars.includes(name) ? "number" : problem.symmetric.includes(name) ? "symmetric" : usual;
      const choose = ({ target }) => {
        for (const [list, word] of [["scalars", "number"], ["symmetric", "symmetric"]])
          problem[list] = [...problem[list].filter((n) => n !== name), ...(target.value === word ? [name] : [])];
        problem.chosen.push(name);
        work();
      };
      const shape = kind === "number" ? "" : (shapes?.[name] ?? "");
      return element("label", "", element("code", "", name), " is ", menu([usual, "number", ...other], kind, choose), ` ${shape}`);
    });
    const by = menu(all, variable, ({ target }) => ((problem.variable = target.value), work()));
    names.replaceChildren(element("label", "", "With respect to ", by), ...kinds);
    names.querySelectorAll("select")[focused]?.focus();
  }

  // A link says what each name is, so nothing is guessed for it.
  async function work({ guess = true } = {}) {
    const reply = await run("work", { ...problem, expression: box.value }, guess);
    result.replaceChildren();
    if (!reply?.names) return names.replaceChildren();
    problem.variable = reply.variable;
    // A guess is made afresh for each expression, so it is shown and linked to, but not kept.
    const taken = { ...problem, scalars: reply.scalars };
    if (!guess) problem.chosen = [...reply.names];
    const query = new URLSearchParams({ f: box.value, by: reply.variable });
    for (const list of ["scalars", "symmetric"]) {
      const present = taken[list].filter((name) => reply.names.includes(name));
      if (present.length) query.set(list, present);
      problem[list] = problem[list].filter((name) => present.includes(name));
    }
    history.replaceState(history.state, "", `?${query}`);
    showNames(reply);
    if (reply.error) return;
    const { list, next, open } = working(reply.steps, "Next step");
    const all = button("All steps", () => {
      while (!next.disabled) open();
    });
    const again = button("Differentiate this", () => ((box.value = reply.code), work()));
    const copies = [copier("Copy LaTeX", () => reply.latex), copier("Copy NumPy", () => reply.code), copier("Copy link", () => location.href)];
    result.append(
      element("div", "ols-result", formula(reply.steps.at(-1).formula), element("p", "", element("code", "", reply.code))),
      element("div", "ols-row", ...copies, again),
      list,
      element("div", "ols-row", next, all),
    );
    open();
  }

  const examples = [...root.querySelectorAll("li")].map((item) => {
    const [expression, variable, ...kinds] = [...item.querySelectorAll("code")].map((code) => code.textContent);
    const isMatrix = (name) => name[0] !== name[0].toLowerCase();
    const use = () => {
      problem = { variable, scalars: kinds.filter((name) => !isMatrix(name)), symmetric: kinds.filter(isMatrix), chosen: [] };
      box.value = expression;
    };
    return { use, name: item.textContent.split(":")[0].trim() };
  });
  const pick = menu(["Choose…", ...examples.map(({ name }) => name)], "", () => {
    examples[pick.selectedIndex - 1]?.use();
    work();
  });
  const go = withProperties(button("Differentiate", () => work()), { className: "ols-main" });
  root.replaceChildren(label, element("div", "ols-row", go, element("label", "", "Example ", pick)), line, names, result);
  fromAddress(location.search);
  box.value ? work({ guess: false }) : examples[0].use();
}

function practice(root) {
  const { line, say, run } = reporter();
  const levels = [...root.querySelectorAll("li")].map((item) => item.textContent.split(":")[0].trim());
  const level = menu(levels, "", () => draw());
  const [box, label] = textBox("Your answer", () => check());
  const task = element("div", "");
  let problem;

  async function check() {
    const marked = await run("mark", problem, box.value);
    if (marked) say(marked.ok ? "Correct." : `Not yet. ${marked.hint}`, marked.ok ? "ols-right" : "ols-wrong");
  }

  async function draw() {
    const drawn = await run("practise", level.selectedIndex + 1, Math.floor(Math.random() * 2 ** 31));
    if (!drawn) return;
    problem = drawn;
    const { list, next } = working(problem.steps, "Hint: the next step");
    const shapes = Object.entries(problem.shapes).map(([name, shape]) =>
      shape === "()" ? `${name} is a number` : `${name} is ${problem.symmetric.includes(name) ? "symmetric, " : ""}${shape}`,
    );
    box.value = "";
    task.replaceChildren(
      element("p", "", "Differentiate with respect to ", element("code", "ols-variable", problem.variable), ":"),
      formula(problem.question),
      element("p", "", "That is ", element("code", "ols-question", problem.expression), `, where ${shapes.join("; ")}.`),
      label,
      element("div", "ols-row", withProperties(button("Check", check), { className: "ols-main" }), next),
      line,
      list,
    );
  }

  task.append(line);
  root.replaceChildren(element("div", "ols-row", button("New problem", draw), element("label", "", "Level ", level)), task);
}

calculator(document.querySelector(".ols-calculator"));
practice(document.querySelector(".ols-practice"));

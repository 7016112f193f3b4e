// The controls, legend and read-out around a scene's panels. The site and JupyterLab share it.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(words, action) {
  const node = element("button", "", words);
  node.type = "button";
  node.addEventListener("click", action);
  return node;
}

function unpackFrame(packed, index) {
  const [readout, ...panels] = packed.frames[index];
  const mark = (i) => ({ ...packed.marks[i], xy: packed.arrays[packed.marks[i].xy] });
  return { readout, panels: panels.map((marks) => marks.map(mark)) };
}

function legendEntry(mark) {
  const sample = { points: [[12, 7]], area: [[2, 1], [22, 1], [22, 13], [2, 13]] }[mark.kind] ?? [[2, 7], [22, 7]];
  const swatch = svgNode("svg", { viewBox: "0 0 24 14", "aria-hidden": true });
  swatch.append(markNode(mark, [sample]));
  return element("span", "", swatch, mark.label);
}

function trackMarks(control) {
  const places = control.marks.map(([position]) => position / (control.shown.length - 1));
  const marks = control.marks.map(([, name], i) => {
    const mark = element("span", "", name);
    mark.style.left = 100 * places[i] + "%";
    const nearNext = places[i] > 0.1 && places[i + 1] - places[i] < 0.25;
    const nearEnd = places[i] > 0.9 && !(places[i] - places[i - 1] < 0.25);
    if (nearNext || nearEnd) mark.className = "ols-before";
    return mark;
  });
  return marks.length ? [element("span", "ols-marks", ...marks)] : [];
}

function makeSlider(control, onInput) {
  const input = Object.assign(element("input"), { type: "range", min: 0, max: control.shown.length - 1 });
  const value = element("span", "ols-value");
  const set = (position) => {
    input.value = position;
    value.textContent = control.shown[position];
    input.setAttribute("aria-valuetext", control.shown[position]);
  };
  set(control.start);
  input.setAttribute("aria-label", control.label);
  input.addEventListener("input", () => {
    set(input.valueAsNumber);
    onInput();
  });
  const track = element("span", "ols-track", input, ...trackMarks(control));
  const row = element("label", "ols-slider", element("span", "ols-label", control.label + " ", value), track);
  return { row, set, position: () => input.valueAsNumber, last: control.shown.length - 1 };
}

function makePlayButton(slider, update) {
  let timer = null;
  const stop = () => {
    clearInterval(timer);
    timer = null;
    node.textContent = "Play";
  };
  const advance = () => {
    slider.set(slider.position() + 1);
    update();
    if (slider.position() === slider.last || !node.isConnected) stop();
  };
  const node = button("Play", () => {
    if (timer) return stop();
    if (slider.position() === slider.last) slider.set(0);
    update();
    node.textContent = "Pause";
    timer = setInterval(advance, Math.max(60, Math.min(500, 6000 / slider.last)));
  });
  return { node, stop };
}

// `getFrame(positions)` returns a frame or a promise of one.
function mountScene(root, scene, firstFrame, getFrame) {
  const panels = scene.panels.map(makePanel);
  const grid = element("div", "ols-panels", ...panels.map((panel) => panel.svg));
  const legend = element("div", "ols-legend");
  const readout = element("p", "ols-readout");
  const spacer = element("p", "ols-spacer"); // the longest read-out, so that the controls stay put
  const sliders = scene.controls.map((control) => makeSlider(control, () => (stopPlaying(), update())));
  const players = sliders.filter((_, i) => scene.controls[i].play).map((slider) => makePlayButton(slider, update));
  const stopPlaying = () => players.forEach((player) => player.stop());
  const legendLabels = new Set();
  const reserve = (words) => words.length > spacer.textContent.length && (spacer.textContent = words);

  function show(frame) {
    panels.forEach((panel, i) => panel.show(frame.panels[i]));
    readout.textContent = frame.readout;
    reserve(frame.readout);
    const named = new Map(frame.panels.flat().filter((m) => m.label && m.kind !== "text").map((m) => [m.label, m]));
    if (named.size !== legendLabels.size || [...named.keys()].some((name) => !legendLabels.has(name))) {
      legendLabels.clear();
      named.forEach((_, name) => legendLabels.add(name));
      legend.replaceChildren(...[...named.values()].map(legendEntry));
    }
  }

  // One request at a time, always for the latest positions, so that dragging builds no backlog.
  let [waiting, stale] = [false, false];
  async function update() {
    stale = true;
    if (waiting) return;
    waiting = true;
    root.setAttribute("aria-busy", true);
    while (stale) {
      stale = false;
      show(await getFrame(sliders.map((slider) => slider.position())));
    }
    waiting = false;
    root.removeAttribute("aria-busy");
  }

  function jump(positions) {
    stopPlaying();
    positions.forEach((position, i) => position !== null && sliders[i].set(position));
    update();
  }

  function resize() {
    const total = grid.clientWidth;
    if (!total) return;
    const rest = scene.panels.filter((panel, i) => !(i === 0 && panel.lead && panels.length > 1));
    const across = Math.max(1, Math.min(rest.length === 4 ? 2 : 3, Math.floor(total / 225), rest.length));
    const column = Math.min(Math.floor(total / across), 560);
    const tallest = across < panels.length ? (panels.length < 3 ? 250 : 205) : 320;
    grid.style.gridTemplateColumns = `repeat(${across}, minmax(0, ${column}px))`;
    panels.forEach((panel, i) => {
      const leads = !rest.includes(scene.panels[i]);
      const width = leads ? across * column : column;
      const square = leads || across === 1 ? scene.panels[i].equal : rest.some((other) => other.equal);
      const extra = panel.solid ? 110 : leads && across > 1 ? 100 : square ? 50 : 0;
      panel.svg.style.gridColumn = leads ? "1 / -1" : "";
      const height = Math.max(205, Math.min((extra ? 0.95 : 0.75) * width, tallest + extra));
      const { equal, sides } = scene.panels[i];
      const needed = equal && !panel.solid ? ((width - 50) * sides[1]) / sides[0] + 64 : Infinity;
      panel.resize([width, Math.round(Math.min(height, needed))]);
    });
  }

  root.classList.add("ols-player");
  root.setAttribute("role", "group");
  root.setAttribute("aria-label", scene.alt);
  root.append(grid, legend);
  if (panels.some((panel) => panel.solid)) root.append(element("div", "ols-hint", "Drag the 3D view to rotate it."));
  if (sliders.length) {
    const reset = button("Reset", () => {
      panels.forEach((panel) => panel.resetView());
      jump(scene.controls.map((control) => control.start));
    });
    const jumps = scene.jumps.map(([name, positions]) => button(name, () => jump(positions)));
    const buttons = element("div", "ols-buttons", ...players.map((player) => player.node), ...jumps, reset);
    readout.setAttribute("aria-live", "polite");
    scene.frames.forEach((frame) => reserve(frame[0]));
    root.append(element("div", "ols-controls", element("div", "ols-words", readout, spacer), ...sliders.map((s) => s.row), buttons));
  }
  // Keep the arrow keys from turning the site's page or moving between notebook cells.
  root.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
  root.dataset.lmSuppressShortcuts = true;
  show(firstFrame);
  resize();
  let lastWidth = grid.clientWidth;
  new ResizeObserver(() => {
    if (grid.clientWidth !== lastWidth) requestAnimationFrame(resize);
    lastWidth = grid.clientWidth;
  }).observe(grid);
}

// Put a player in `root`, in place of any that is there. A scene holds every frame, or else
// its first, and then `ask(positions)` promises any other as `Explorer.answer` packs it.
function mountPlayer(root, scene, ask) {
  const index = (positions) => positions.reduce((sum, p, i) => sum * scene.controls[i].shown.length + p, 0);
  const get = ask ? async (positions) => unpackFrame(await ask(positions), 0) : (positions) => unpackFrame(scene, index(positions));
  root.querySelectorAll(":scope > div").forEach((old) => old.remove());
  mountScene(root, scene, ask ? unpackFrame(scene, 0) : get(scene.controls.map((control) => control.start)), get);
}

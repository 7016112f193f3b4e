// A scene's panels, legend, read-out and controls in one box. The site and JupyterLab share it.

function unpackFrame(packed, index) {
  const [readout, ...panels] = packed.frames[index];
  const mark = (i) => ({ sides: "", normal: [], ...packed.marks[i], xy: packed.arrays[packed.marks[i].xy] });
  return { readout, panels: panels.map((marks) => marks.map(mark)) };
}

function legendEntry(mark) {
  const sample = { points: [[12, 7]], area: [[2, 1], [22, 1], [22, 13], [2, 13]] }[mark.kind] ?? [[2, 7], [22, 7]];
  const swatch = svgNode("svg", { viewBox: "0 0 24 14", "aria-hidden": true });
  swatch.append(markNode(mark, [sample]));
  return element("span", "", swatch, mark.label);
}

// Put a player in `root`, in place of any that is there. A scene holds every frame, or else
// its first, and then `ask(positions)` promises any other as `Explorer.answer` packs it.
function mountPlayer(root, scene, ask, onChange = () => {}) {
  const { controls } = scene;
  const index = (positions) => positions.reduce((sum, p, i) => sum * controls[i].shown.length + p, 0);
  const starts = controls.map((control) => control.start);
  const panels = scene.panels.map((panel, i) => makePanel(panel, (...held) => grab(i, ...held), onChange));
  const sliders = controls.map((control) => makeSlider(control, () => (stopPlaying(), update())));
  const players = sliders.filter((_, i) => controls[i].play).map((slider) => makePlayButton(slider, update));
  const stopPlaying = () => players.forEach((player) => player.stop());
  const positions = () => sliders.map((slider) => slider.position());
  const grid = element("div", "ols-panels", ...panels.map((panel) => panel.svg));
  const [legend, readout] = [element("div", "ols-legend"), element("p", "ols-readout")];
  const spacer = element("p", "ols-spacer"); // the longest read-out, so that the controls stay put
  const stage = element("div", "ols-stage", element("div", "ols-view", grid, legend));
  const reserve = (words) => words.length > spacer.textContent.length && (spacer.textContent = words);
  const say = (words) => reserve((readout.textContent = words));
  let shown = ask ? unpackFrame(scene, 0) : unpackFrame(scene, index(starts));

  function show(frame) {
    shown = frame;
    panels.forEach((panel, i) => panel.show(frame.panels[i]));
    say(frame.readout);
    stage.classList.toggle("ols-stale", Boolean(frame.stale));
    const marks = frame.panels.flat();
    const named = new Map(marks.filter((m) => m.label && m.kind !== "text").map((m) => [m.label, m]));
    const hint = [marks.some((m) => m.drag.length) && "Drag what is circled.", panels.some((p) => p.solid) && "Drag to turn the 3D view."];
    const key = [...named.keys(), ...hint].join();
    if (key === legend.dataset.key) return;
    legend.dataset.key = key;
    legend.replaceChildren(...[...named.values()].map(legendEntry), element("em", "ols-hint", hint.filter(Boolean).join(" ")));
  }

  async function frameAt(wanted) {
    if (!ask) return unpackFrame(scene, index(wanted));
    const stale = (words) => ({ ...shown, readout: words, stale: true });
    const late = setTimeout(() => show(stale("Python has not answered yet. If it was restarted, run this cell again.")), 2000);
    try {
      return unpackFrame(await ask(wanted), 0);
    } catch (error) {
      return stale(error.message);
    } finally {
      clearTimeout(late);
    }
  }

  // One request at a time, always for the latest positions, so that a slider builds no backlog.
  let [waiting, behind] = [false, false];
  async function update() {
    behind = true;
    onChange();
    if (waiting) return;
    waiting = true;
    while (behind) {
      behind = false;
      show(await frameAt(positions()));
    }
    waiting = false;
  }

  function jump(wanted) {
    stopPlaying();
    wanted.forEach((position, i) => position !== null && sliders[i].set(position));
    update();
  }

  function grab(panel, mark, marks, measure) {
    stopPlaying();
    const choose = (wanted, frame) => (wanted.forEach((position, i) => sliders[i].set(position)), show(frame), onChange());
    return startDrag({ mark, marks, measure, panel, controls, start: positions(), frameAt, stored: !ask, choose });
  }

  // Where the text is larger, as on a projector, the panels grow with it.
  function resize() {
    const zoom = parseFloat(getComputedStyle(stage).fontSize) / 14;
    if (!grid.clientWidth) return;
    arrangeCells(scene.panels, grid.clientWidth / zoom, grid.clientHeight / zoom).forEach((cell, i) => {
      ["left", "top", "width", "height"].forEach((key, j) => (panels[i].svg.style[key] = cell[j] * zoom + "px"));
      panels[i].resize(cell.slice(2));
    });
  }

  const reset = button("Reset", () => {
    panels.forEach((panel, i) => panel.look(scene.panels[i].view));
    jump(starts);
  });
  const jumps = scene.jumps.map(([name, wanted]) => button(name, () => jump(wanted)));
  const buttons = element("div", "ols-buttons", ...players.map((player) => player.node), ...jumps, reset);
  if (sliders.length) {
    readout.setAttribute("aria-live", "polite");
    scene.frames.forEach((frame) => reserve(frame[0]));
    const rows = element("div", "ols-sliders", ...sliders.map((slider) => slider.row));
    stage.append(element("div", "ols-controls", element("div", "ols-words", readout, spacer), rows, buttons));
  }
  // Plain keys must not turn the site's page or edit a notebook. Ctrl+S and Shift+Enter go through.
  stage.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter"))) event.stopPropagation();
  });
  const room = element("div", "ols-room", stage);
  room.style.cssText = scene.room;
  root.querySelector(":scope > .ols-room")?.remove();
  root.append(room);
  root.classList.add("ols-player");
  root.classList.toggle("ols-explore", sliders.length > 0);
  root.setAttribute("role", "group");
  root.setAttribute("aria-label", scene.alt);
  show(shown);
  resize();
  new ResizeObserver(resize).observe(grid);
  return { panels, buttons, positions, jump, update };
}

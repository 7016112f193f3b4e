// One panel: it draws its marks, turns if it is 3D, and hands a grabbed mark to `onGrab`.

function makePanel(panel, onGrab, onTurn) {
  const solid = panel.axes.length === 3;
  const name = panel.axes.map((axis) => axis.label).reverse().join(" against ");
  const svg = svgNode("svg", { role: "img", "aria-label": name + (solid ? ". Drag or use the arrow keys to rotate." : "") });
  const plot = svgNode("svg"); // a nested svg clips what it holds
  let [size, view, marks, layout, handles] = [null, panel.view, [], null, []];
  const measure = (mark) => piecesOf(mark, panel, layout.place);

  function show(next) {
    marks = next;
    if (!layout) return;
    const drawn = marks.map((mark) => [mark, measure(mark)]);
    handles = drawn.filter(([mark, pieces]) => mark.drag.length && pieces.length)
      .map(([mark, pieces]) => ({ mark, pieces, grips: gripsOf(mark, pieces, layout.box) }));
    const halos = handles.flatMap(({ mark, grips }) =>
      grips.map(([cx, cy]) => svgNode("circle", { cx, cy, r: 11, color: mark.color, class: "ols-grip" })));
    plot.replaceChildren(...(solid ? solidNodes(drawn, layout.eye) : drawn.map((pair) => markNode(...pair))), ...halos);
  }

  function arrange(nextSize, nextView) {
    [size, view] = [nextSize, [nextView[0], Math.max(-89, Math.min(89, nextView[1]))]];
    if (!size) return;
    layout = (solid ? solidLayout : flatLayout)(panel, ...size, view);
    svg.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    svg.classList.toggle("ols-small", isSmall(...size));
    ["x", "y", "width", "height"].forEach((key, i) => plot.setAttribute(key, layout.box[i]));
    plot.setAttribute("viewBox", layout.box.join(" "));
    svg.replaceChildren(...layout.nodes, plot);
    show(marks);
  }
  const turn = (across, up) => (arrange(size, [view[0] + across, view[1] + up]), onTurn());

  const pointerAt = ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
    return [x, y];
  };
  // A mouse can take a line anywhere. A finger takes only a grip, so that a swipe elsewhere scrolls.
  function handleAt(event) {
    const [at, mouse] = [pointerAt(event), event.pointerType === "mouse"];
    const gap = ({ mark, pieces, grips }) =>
      Math.min(...grips.map((grip) => distance(grip, at)), mouse ? gapTo(mark, pieces, at) + 8 : Infinity);
    const near = handles.filter((handle) => gap(handle) < (mouse ? 16 : 22));
    return near.length ? leastBy(near, gap) : null;
  }

  let [follow, last] = [null, null];
  svg.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    const handle = handleAt(event);
    follow = handle && onGrab(handle.mark, marks, measure);
    last = follow || solid ? event : null;
    if (last) svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("pointermove", (event) => {
    if (follow) follow(pointerAt(event));
    else if (last) turn(0.6 * (last.clientX - event.clientX), 0.6 * (event.clientY - last.clientY));
    else svg.style.cursor = handleAt(event) ? "move" : "";
    last &&= event;
  });
  svg.addEventListener("lostpointercapture", (event) => event.target === svg && (follow = last = null));
  svg.addEventListener("touchstart", (event) => follow && event.preventDefault(), { passive: false });
  if (solid) {
    svg.classList.add("ols-solid");
    svg.setAttribute("tabindex", 0);
    svg.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: [6, 0], ArrowRight: [-6, 0], ArrowUp: [0, -6], ArrowDown: [0, 6] }[event.key];
      if (step) (event.preventDefault(), turn(...step));
    });
  }
  return { svg, solid, show, view: () => view, resize: (next) => arrange(next, view), look: (next) => arrange(size, next) };
}

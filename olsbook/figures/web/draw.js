// Draws one panel as SVG. Python has already placed every point inside the panel's box,
// so all that happens here is scaling to pixels and, in 3D, turning the camera.

function svgNode(tag, attributes = {}, words = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (words) node.textContent = words;
  return node;
}

const pathData = (points) => "M" + points.map((p) => p[0].toFixed(1) + " " + p[1].toFixed(1)).join("L");
const label = (words, [x, y], anchor = "middle", more = {}) =>
  svgNode("text", { x, y, dy: "0.35em", "text-anchor": anchor, ...more }, words);

function arrowHead([[x0, y0], [x1, y1]], width) {
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const scale = Math.min(5 + 2 * width, length) / length;
  const [dx, dy] = [(x1 - x0) * scale, (y1 - y0) * scale];
  const barb = (side) => [x1 - dx + side * dy, y1 - dy - side * dx];
  return pathData([barb(0.4), [x1, y1], barb(-0.4)]);
}

function pointData(shape, [x, y], r) {
  if (shape === "cross") return `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
  if (shape === "ring") return `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
  return `M${x.toFixed(1)} ${y.toFixed(1)}h0`;
}

// `pieces` are lists of pixel positions. A tinge of the text colour suits light and dark pages.
function markNode(mark, pieces) {
  const node = svgNode("g", { opacity: mark.opacity, "stroke-width": mark.size, class: "ols-mark" });
  node.style.color = `color-mix(in srgb, ${mark.color} 88%, currentColor)`;
  const add = (d, more) => node.append(svgNode("path", { d, ...more }));
  if (mark.kind === "text") {
    const [dx, dy, anchor] = { center: [0, 0], above: [0, -12], below: [0, 13], left: [-7, 0, "end"], right: [7, 0, "start"] }[mark.at];
    for (const [x, y] of pieces.flat()) node.append(label(mark.label, [x + dx, y + dy], anchor, { class: "ols-note" }));
  } else if (mark.kind === "points") {
    const d = pieces.flat().map((p) => pointData(mark.shape, p, mark.size / 2)).join("");
    add(d, { "stroke-width": { dot: mark.size, ring: 1.6, cross: 2.5 }[mark.shape] });
  } else if (mark.kind === "area") {
    node.setAttribute("opacity", 1);
    for (const piece of pieces) add(pathData(piece) + "Z", { class: "ols-area", "fill-opacity": mark.opacity });
  } else {
    add(pieces.map(pathData).join(""), mark.dash ? { "stroke-dasharray": "5 5" } : {});
    if (mark.kind === "arrows") add(pieces.filter((p) => p.length === 2).map((p) => arrowHead(p, mark.size)).join(""));
  }
  return node;
}

function piecesOf(mark, panel, place) {
  const d = panel.axes.length;
  const end = Math.min(mark.xy.length, (mark.upto ?? Infinity) * d);
  const pieces = [[]];
  for (let i = 0; i < end; i += d) {
    if (mark.xy[i] === null) pieces.push([]);
    else pieces.at(-1).push(place(mark.xy.slice(i, i + d).map((v) => v / panel.units)));
  }
  return pieces.filter((piece) => piece.length);
}

// Each layout returns where a point of the unit box goes, the clipping box, and the axes' nodes.
function flatLayout(panel, width, height) {
  const [xAxis, yAxis] = panel.axes;
  const margin = 27 + 6.6 * Math.max(1, ...yAxis.ticks.map((tick) => tick[1].length));
  let top = panel.title ? 24 : 8;
  let [w, h] = [width - margin - 14, height - top - 40];
  let left = margin;
  if (panel.equal) {
    const unit = Math.min(w / panel.sides[0], h / panel.sides[1]);
    left += (w - unit * panel.sides[0]) / 2;
    top += (h - unit * panel.sides[1]) / 2;
    [w, h] = panel.sides.map((side) => unit * side);
  }
  const place = ([x, y]) => [left + x * w, top + (1 - y) * h];
  const grid = [
    ...xAxis.ticks.map(([t]) => [place([t, 0]), place([t, 1])]),
    ...yAxis.ticks.map(([t]) => [place([0, t]), place([1, t])]),
  ];
  const room = 6.6 * Math.max(1, ...xAxis.ticks.map((tick) => tick[1].length)) + 4;
  const every = xAxis.ticks.length > 3 && w * (xAxis.ticks[1][0] - xAxis.ticks[0][0]) < room ? 2 : 1;
  const nodes = [
    svgNode("path", { d: grid.map(pathData).join(""), class: "ols-grid" }),
    svgNode("path", { d: pathData([[0, 1], [0, 0], [1, 0]].map(place)), class: "ols-axis" }),
    ...xAxis.ticks.filter((_, i) => i % every === 0).map(([t, s]) => label(s, [left + t * w, top + h + 11])),
    ...yAxis.ticks.map(([t, s]) => label(s, [left - 5, place([0, t])[1]], "end")),
    label(xAxis.label, [left + w / 2, top + h + 29], "middle", { class: "ols-name" }),
    label(yAxis.label, [0, 0], "middle", { class: "ols-name", transform: `translate(${left - margin + 9} ${top + h / 2}) rotate(-90)` }),
    label(panel.title, [left + w / 2, top - 13], "middle", { class: "ols-name" }),
  ];
  return { place, box: [left, top, w, h], nodes };
}

function solidLayout(panel, width, height, view) {
  const [azimuth, elevation] = view.map((degrees) => (degrees * Math.PI) / 180);
  const [ca, sa, ce, se] = [Math.cos(azimuth), Math.sin(azimuth), Math.cos(elevation), Math.sin(elevation)];
  const [a, b, c] = panel.sides;
  const headroom = panel.title ? 18 : 0;
  const across = Math.hypot(a, b); // the floor's diagonal, so that turning sideways keeps the scale
  const scale = Math.min((width - 88) / across, (height - 48 - headroom) / (across * Math.abs(se) + c * ce));
  const centre = [width / 2, (height + headroom) / 2 - 12];
  const place = (point) => {
    const [x, y, z] = point.map((v, i) => (v - 0.5) * panel.sides[i] * scale);
    return [centre[0] - x * sa + y * ca, centre[1] + (x * ca + y * sa) * se - z * ce];
  };
  const back = [ca > 0 ? 0 : 1, sa > 0 ? 0 : 1, se >= 0 ? 0 : 1];
  const edges = [[0, 1 - back[1], back[2]], [1 - back[0], 0, back[2]], ca * sa < 0 ? [back[0], 1 - back[1], 0] : [1 - back[0], back[1], 0]];
  const set = (point, i, value) => point.map((v, j) => (j === i ? value : v));
  const grid = [];
  const nodes = [label(panel.title, [centre[0], 10], "middle", { class: "ols-name" })];
  panel.axes.forEach((axis, i) => {
    for (const t of [0, 1, ...axis.ticks.map((tick) => tick[0])]) {
      const [j, k] = [(i + 1) % 3, (i + 2) % 3];
      const corner = set(back, i, t);
      grid.push([set(corner, j, 1 - back[j]), corner, set(corner, k, 1 - back[k])].map(place));
    }
    const [from, middle, to] = [0, 0.5, 1].map((t) => place(set(edges[i], i, t)));
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    nodes.push(svgNode("path", { d: pathData([from, to]), class: "ols-axis" }));
    if (length < 40) return; // seen end on
    let out = [(to[1] - from[1]) / length, (from[0] - to[0]) / length];
    if (out[0] * (middle[0] - centre[0]) + out[1] * (middle[1] - centre[1]) < 0) out = out.map((v) => -v);
    const beside = (point, gap) => [point[0] + gap * out[0], point[1] + gap * out[1]];
    axis.ticks.forEach(([t, s], n) => {
      const crowded = length / axis.ticks.length < 22 && n % 2;
      if (!crowded && t > 0.04 && t < 0.96) nodes.push(label(s, beside(place(set(edges[i], i, t)), 14)));
    });
    let turn = (Math.atan((to[1] - from[1]) / (to[0] - from[0])) * 180) / Math.PI;
    if (i === 2) turn = -90;
    if (axis.label.length < 4) turn = 0;
    nodes.push(label(axis.label, [0, 0], "middle", { class: "ols-name", transform: `translate(${beside(middle, 34)}) rotate(${turn})` }));
  });
  nodes.unshift(svgNode("path", { d: grid.map(pathData).join(""), class: "ols-grid" }));
  return { place, box: [0, 0, width, height], nodes };
}

// A horizontal swipe turns the view. CSS leaves vertical swipes to the page, so it still scrolls.
function makeRotatable(svg, turn) {
  let last = null;
  svg.classList.add("ols-solid");
  svg.setAttribute("tabindex", 0);
  svg.addEventListener("pointerdown", (event) => {
    last = event;
    svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("lostpointercapture", (event) => event.target === svg && (last = null));
  svg.addEventListener("pointermove", (event) => {
    if (!last) return;
    turn(0.6 * (last.clientX - event.clientX), 0.6 * (event.clientY - last.clientY));
    last = event;
  });
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [6, 0], ArrowRight: [-6, 0], ArrowUp: [0, -6], ArrowDown: [0, 6] }[event.key];
    if (!step) return;
    event.preventDefault();
    turn(...step);
  });
}

function makePanel(panel) {
  const solid = panel.axes.length === 3;
  const name = panel.axes.map((axis) => axis.label).reverse().join(" against ");
  const svg = svgNode("svg", { role: "img", "aria-label": name + (solid ? ". Drag or use the arrow keys to rotate." : "") });
  const plot = svgNode("svg"); // a nested svg clips what it holds
  let [size, view, marks, layout] = [null, panel.view, [], null];

  function show(next) {
    marks = next;
    if (layout) plot.replaceChildren(...marks.map((mark) => markNode(mark, piecesOf(mark, panel, layout.place))));
  }
  function arrange(nextSize, nextView) {
    [size, view] = [nextSize, nextView];
    if (!size) return;
    layout = (solid ? solidLayout : flatLayout)(panel, ...size, view);
    svg.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
    svg.style.height = size[1] + "px";
    ["x", "y", "width", "height"].forEach((key, i) => plot.setAttribute(key, layout.box[i]));
    plot.setAttribute("viewBox", layout.box.join(" "));
    svg.replaceChildren(...layout.nodes, plot);
    show(marks);
  }
  if (solid) makeRotatable(svg, (da, de) => arrange(size, [view[0] + da, Math.max(-89, Math.min(89, view[1] + de))]));
  return { svg, solid, show, resize: (next) => arrange(next, view), resetView: () => arrange(size, panel.view) };
}

// Draws marks as SVG. Python has already placed every point inside its panel's unit box.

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

const BESIDE = { center: [0, 0], above: [0, -12], below: [0, 13], left: [-7, 0, "end"], right: [7, 0, "start"] };
const distance = (p, q) => Math.hypot(p[0] - q[0], p[1] - q[1]);
const leastBy = (items, cost) => items.map((item) => [cost(item), item]).reduce((a, b) => (b[0] < a[0] ? b : a))[1];

// Lists of [x, y, side]: a position in pixels, and "+", "-" or "0" for above, below or on the plane.
function piecesOf(mark, panel, place) {
  const d = panel.axes.length;
  const pieces = [[]];
  for (let i = 0; i < Math.min(mark.xy.length / d, mark.upto ?? Infinity); i++) {
    const point = mark.xy.slice(i * d, i * d + d);
    if (point[0] === null || mark.kind === "points") pieces.push([]);
    if (point[0] !== null) pieces.at(-1).push([...place(point.map((v) => v / panel.units)), mark.sides[i] ?? "0"]);
  }
  return pieces.filter((piece) => piece.length);
}

// A tinge of the text colour suits light and dark pages.
function markNode(mark, pieces) {
  const node = svgNode("g", { opacity: mark.opacity, "stroke-width": mark.size, class: "ols-mark" });
  node.style.color = `color-mix(in srgb, ${mark.color} var(--ols-pure, 88%), currentColor)`;
  const add = (d, more) => node.append(svgNode("path", { d, ...more }));
  const dots = (shape, points, size) => {
    const width = { dot: size, ring: Math.min(1.6, size / 4), cross: 2.5 }[shape];
    if (points.length) add(points.map((p) => pointData(shape, p, size / 2)).join(""), { "stroke-width": width });
  };
  if (mark.kind === "text") {
    const [dx, dy, anchor] = BESIDE[mark.at];
    for (const [x, y] of pieces.flat()) node.append(label(mark.label, [x + dx, y + dy], anchor, { class: "ols-note" }));
  } else if (mark.kind === "points") {
    dots(mark.shape, pieces.flat(), mark.size);
  } else if (mark.kind === "area") {
    node.setAttribute("opacity", 1);
    for (const piece of pieces) add(pathData(piece) + "Z", { class: "ols-area", "fill-opacity": mark.opacity });
  } else {
    add(pieces.map(pathData).join(""), mark.dash ? { "stroke-dasharray": "5 5" } : {});
    if (mark.kind === "arrows") add(pieces.filter((p) => p.length === 2).map((p) => arrowHead(p, mark.size)).join(""));
    else dots("dot", pieces.filter((piece) => sideOf(piece) !== "0").flat().filter((p) => p[2] === "0"), mark.size + 2);
  }
  return node;
}

const sideOf = (piece) => piece.find((point) => point[2] !== "0")?.[2] ?? "0";

// What the plane hides is drawn first, and faint. Names go last, on the side away from their neighbours.
function solidNodes(drawn, eye) {
  const normal = drawn.find(([mark]) => mark.normal.length)?.[0].normal ?? [0, 0, 1];
  const order = normal.reduce((sum, v, i) => sum + v * eye[i], 0) > 0 ? "-0+" : "+0-";
  const shapes = [...order].flatMap((side, layer) =>
    drawn.flatMap(([mark, pieces]) => {
      const here = pieces.filter((piece) => sideOf(piece) === side);
      const look = { opacity: mark.opacity * (layer ? 1 : mark.faint), shape: side === "-" ? mark.below : mark.shape };
      return here.length && mark.kind !== "text" ? [markNode({ ...mark, ...look }, here)] : [];
    }),
  );
  const names = drawn.filter(([mark, pieces]) => mark.kind === "text" && pieces.length);
  const taken = names.map(([, [[point]]]) => ({ point, at: point, half: 4 }));
  return shapes.concat(
    names.map(([mark, [[point]]]) => {
      const half = 2 + 4 * mark.label.length;
      const box = (at) => ({ half, at: [point[0] + Math.sign(BESIDE[at][0]) * (5 + half), point[1] + BESIDE[at][1]] });
      const gap = (a, b) => Math.max(Math.abs(a.at[0] - b.at[0]) - a.half - b.half, Math.abs(a.at[1] - b.at[1]) - 15);
      const room = (at) => (at === mark.at ? 4 : 0) + Math.min(60, ...taken.filter((other) => other.point !== point).map((other) => gap(other, box(at))));
      const at = leastBy([mark.at, "above", "right", "left", "below"], (choice) => -room(choice));
      taken.push(box(at));
      return markNode({ ...mark, at }, [[point]]);
    }),
  );
}

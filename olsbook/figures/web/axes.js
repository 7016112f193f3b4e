// Each layout returns where a point of the unit box goes, the clipping box, and the axes' nodes.

const isSmall = (width, height) => width < 230 || height < 190;

// A name that is too long for its place is squeezed, never cut off.
function nameNode(words, [x, y], room, letter, turn = 0) {
  const squeeze = words.length * letter > room ? { textLength: room, lengthAdjust: "spacingAndGlyphs" } : {};
  return label(words, [0, 0], "middle", { class: "ols-name", transform: `translate(${x} ${y}) rotate(${turn})`, ...squeeze });
}

function flatLayout(panel, width, height) {
  const [xAxis, yAxis] = panel.axes;
  const [letter, line] = isSmall(width, height) ? [6.4, 13] : [7.3, 18];
  const longest = (axis) => letter * Math.max(1, ...axis.ticks.map((tick) => tick[1].length));
  const margin = line + 7 + longest(yAxis);
  let [left, top] = [margin, panel.title ? line + 6 : 7];
  let [w, h] = [width - margin - Math.max(8, longest(xAxis) / 2), height - top - 2 * line - 4].map((v) => Math.max(1, v));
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
  const spaced = (ticks, length, size) =>
    ticks.reduce((kept, tick) => {
      const last = kept.at(-1);
      return last && Math.abs(tick[0] - last[0]) * length < (size(tick[1]) + size(last[1])) / 2 ? kept : [...kept, tick];
    }, []);
  const across = (words, y) => {
    const half = Math.min(words.length * letter, width - 4) / 2;
    return nameNode(words, [Math.min(left + w / 2, width - half - 2), y], width - 4, letter);
  };
  const nodes = [
    svgNode("path", { d: grid.map(pathData).join(""), class: "ols-grid" }),
    svgNode("path", { d: pathData([[0, 1], [0, 0], [1, 0]].map(place)), class: "ols-axis" }),
    ...spaced(xAxis.ticks, w, (s) => letter * s.length + 4).map(([t, s]) => label(s, [left + t * w, top + h + 0.65 * line])),
    ...spaced(yAxis.ticks, h, () => 12).map(([t, s]) => label(s, [left - 5, place([0, t])[1]], "end")),
    across(xAxis.title, top + h + 1.6 * line),
    across(panel.title, top - 0.7 * line),
    nameNode(yAxis.title, [left - margin + line / 2 + 1, Math.max(top + h / 2, Math.min(yAxis.title.length * letter, height) / 2)], height - 4, letter, -90),
  ];
  return { place, box: [left, top, w, h], nodes };
}

function solidLayout(panel, width, height, view) {
  const [azimuth, elevation] = view.map((degrees) => (degrees * Math.PI) / 180);
  const [ca, sa, ce, se] = [Math.cos(azimuth), Math.sin(azimuth), Math.cos(elevation), Math.sin(elevation)];
  const [a, b, c] = panel.sides;
  const headroom = panel.title ? 18 : 0;
  const gap = isSmall(width, height) ? 25 : 34; // from an axis to its name
  const across = Math.hypot(a, b); // the floor's diagonal, so that turning sideways keeps the scale
  const scale = Math.max(1, Math.min((width - 2 * gap - 16) / across, (height - gap - 12 - headroom) / (across * Math.abs(se) + c * ce)));
  const centre = [width / 2, (height + headroom) / 2 - gap / 3];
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
    const beside = (point, by) => [point[0] + by * out[0], point[1] + by * out[1]];
    axis.ticks.forEach(([t, s], n) => {
      const crowded = length / axis.ticks.length < 22 && n % 2;
      if (!crowded && t > 0.04 && t < 0.96) nodes.push(label(s, beside(place(set(edges[i], i, t)), 0.42 * gap)));
    });
    let turn = (Math.atan((to[1] - from[1]) / (to[0] - from[0])) * 180) / Math.PI;
    if (i === 2) turn = -90;
    if (axis.title.length < 4) turn = 0;
    nodes.push(label(axis.title, [0, 0], "middle", { class: "ols-name", transform: `translate(${beside(middle, gap)}) rotate(${turn})` }));
  });
  nodes.unshift(svgNode("path", { d: grid.map(pathData).join(""), class: "ols-grid" }));
  return { place, box: [0, 0, width, height], nodes, eye: [ca * ce, sa * ce, se] };
}

// Share a box among the panels in whichever way draws them largest. A cell is [x, y, width, height].
function arrangeCells(panels, width, height) {
  const n = panels.length;
  const grid = (count, across, [x, y, w, h]) =>
    Array.from({ length: count }, (_, i) => {
      const [row, down] = [Math.floor(i / across), Math.ceil(count / across)];
      const indent = Math.max(0, (row + 1) * across - count) / 2;
      return [x + (((i % across) + indent) * w) / across, y + (row * h) / down, w / across, h / down];
    });
  const ways = panels.map((_, i) => grid(n, i + 1, [0, 0, width, height]));
  for (const share of n === 2 || (n > 2 && panels[0].lead) ? [0.4, 0.5, 0.6] : []) {
    const [w, h] = [share * width, share * height];
    ways.push([[0, 0, width, h], ...grid(n - 1, n - 1, [0, h, width, height - h])]);
    ways.push([[0, 0, w, height], ...grid(n - 1, 1, [w, 0, width - w, height])]);
  }
  const trim = ([x, y, w, h], i) => {
    const { equal, sides } = panels[i];
    const [least, most] = sides[2] ? [0.85, 1.15] : equal ? [sides[0] / sides[1], sides[0] / sides[1]] : [0.9, 2];
    const [plotW, plotH] = [Math.min(w - 50, (h - 45) * most), Math.min(h - 45, (w - 50) / least)].map((v) => Math.max(1, v));
    const [W, H] = [Math.min(w, plotW + 90), Math.min(h, plotH + 70)];
    return { cell: [x + (w - W) / 2, y + (h - H) / 2, W, H], worth: (panels[i].lead || sides[2] ? 2 : 1) * Math.log(plotW * plotH) };
  };
  const best = leastBy(ways.map((way) => way.map(trim)), (way) => -way.reduce((sum, { worth }) => sum + worth, 0));
  return best.map(({ cell }) => cell.map(Math.round));
}

// Dragging a mark: find the setting of its controls that brings it nearest to the pointer.

const between = (p, q, t) => [p[0] + t * (q[0] - p[0]), p[1] + t * (q[1] - p[1])];
const isLine = (mark) => mark.kind === "line" || mark.kind === "area";
const tipsOf = (pieces) => pieces.map((piece) => piece.at(-1));

// Where a mark offers itself: a point, an arrow's tip, or places along what can be seen of a line.
function gripsOf(mark, pieces, [left, top, width, height]) {
  if (!isLine(mark)) return tipsOf(pieces);
  const [piece] = pieces;
  const along = piece.length > 2 ? piece : Array.from({ length: 201 }, (_, i) => between(piece[0], piece.at(-1), i / 200));
  const seen = along.filter(([x, y]) => x >= left && x <= left + width && y >= top && y <= top + height);
  return seen.length ? (mark.drag.length > 1 ? [0.12, 0.88] : [0.8]).map((t) => seen[Math.floor(t * seen.length)]) : [];
}

function gapTo(mark, pieces, at) {
  const nearest = (p, q) => {
    const t = ((at[0] - p[0]) * (q[0] - p[0]) + (at[1] - p[1]) * (q[1] - p[1])) / (distance(p, q) ** 2 || 1);
    return between(p, q, Math.max(0, Math.min(1, t)));
  };
  const places = isLine(mark) ? pieces.flatMap((piece) => piece.map((p, i) => nearest(p, piece[i + 1] ?? p))) : tipsOf(pieces);
  return Math.min(...places.map((place) => distance(place, at)));
}

// Every copy of `positions` in which control i takes one of `choices(i)`, for each i in `free`.
const variations = (positions, free, choices) =>
  free.reduce((all, i) => all.flatMap((one) => choices(i).map((p) => one.map((v, j) => (j === i ? p : v)))), [positions]);

// Returns a function to call with each place of the pointer. Stored frames are all tried.
// Frames that must be computed are tried in strides from the best so far.
function startDrag({ mark, marks, measure, panel, controls, start, frameAt, stored, choose }) {
  const alike = (others) => others.filter((m) => m.kind === mark.kind && String(m.drag) === String(mark.drag));
  const [which, first] = [alike(marks).indexOf(mark), measure(mark).flat()];
  const free = mark.drag.map((name) => controls.findIndex((control) => control.name === name));
  // Many settings put a line through the pointer, so each pays a toll for how far it moves the line.
  const loose = isLine(mark) && free.length > 1;
  const count = (i) => controls[i].shown.length;
  const tried = new Map();

  async function attempt(positions) {
    if (tried.has(String(positions))) return;
    const frame = await frameAt(positions);
    const moved = alike(frame.panels[panel])[which];
    const pieces = moved ? measure(moved) : [];
    const shifts = loose ? pieces.flat().map((p, i) => distance(p, first[i] ?? p)) : [];
    tried.set(String(positions), { positions, frame, pieces, toll: (0.4 * Math.hypot(...shifts)) / Math.sqrt(shifts.length || 1) });
  }

  let [pointer, chosen, busy] = [null, null, false];
  function improve() {
    const best = leastBy([...tried.values()], ({ pieces, toll }) => Math.max(gapTo(mark, pieces, pointer), loose ? 3 : 0) + toll);
    const better = best !== chosen;
    if (better) choose((chosen = best).positions, best.frame);
    return better;
  }

  return async (at) => {
    pointer = at;
    if (busy) return;
    busy = true;
    const every = (i) => [...Array(count(i)).keys()];
    if (!tried.size) await Promise.all([start, ...(stored ? variations(start, free, every) : [])].map(attempt));
    improve();
    for (let stride = stored ? 0 : 1; stride; stride = improve() ? Math.min(2 * stride, 16) : stride >> 1) {
      const around = (i) => [0, -stride, stride].map((step) => (chosen.positions[i] + step + 16 * count(i)) % count(i));
      await Promise.all(variations(chosen.positions, free, around).map(attempt));
    }
    if (!stored) choose(chosen.positions, chosen.frame); // in place of any notice that Python was slow
    busy = false;
  };
}

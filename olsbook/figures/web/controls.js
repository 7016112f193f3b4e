// Sliders and buttons.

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
  let [position, touch] = [null, null];
  const set = (next) => {
    input.value = position = next;
    value.textContent = control.shown[position];
    input.setAttribute("aria-valuetext", control.shown[position]);
  };
  const move = (next) => (set(next), onInput());
  set(control.start);
  input.setAttribute("aria-label", control.label);

  // A browser moves the thumb at the first touch. Hold it until the touch is a tap or runs along the track.
  const onTouch = (type, action) => input.addEventListener(type, (event) => action(event.touches[0]), { passive: true });
  onTouch("touchstart", (finger) => (touch = { x: finger.screenX, y: finger.screenY }));
  onTouch("touchmove", (finger) => {
    const [dx, dy] = [Math.abs(finger.screenX - touch.x), Math.abs(finger.screenY - touch.y)];
    if (Math.max(dx, dy) > 8) touch.along ??= dx > dy;
  });
  onTouch("touchend", () => {
    if (touch.along !== false && "held" in touch) move(touch.held);
    touch = null;
  });
  onTouch("touchcancel", () => (touch = null));
  input.addEventListener("input", () => {
    if (touch) touch.held = input.valueAsNumber;
    if (touch && !touch.along) input.value = position;
    else move(input.valueAsNumber);
  });

  // The longest value keeps its place, so that the track stays put.
  const widest = element("span", "ols-value ols-spacer", leastBy(control.shown, (words) => -words.length));
  const name = element("span", "ols-label", control.label + " ", element("span", "ols-words", value, widest));
  const row = element("label", "ols-slider", name, element("span", "ols-track", input, ...trackMarks(control)));
  return { row, set, position: () => position, last: control.shown.length - 1 };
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

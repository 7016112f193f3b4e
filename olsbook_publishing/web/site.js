// On the site, each figure starts as a picture and loads its frames when it nears the screen.
// They come as scripts, because a page opened from a file may not fetch.

const waitingFigures = new Map();

window.olsbookScene = (scene) => {
  const root = waitingFigures.get(document.currentScript);
  const index = (positions) => positions.reduce((sum, p, i) => sum * scene.controls[i].shown.length + p, 0);
  const frameAt = (positions) => unpackFrame(scene, index(positions));
  mountScene(root, scene, frameAt(scene.controls.map((control) => control.start)), frameAt);
};

const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearScreen.unobserve(target);
      const script = Object.assign(element("script"), { src: target.querySelector("a.download").href });
      waitingFigures.set(script, target);
      document.head.append(script);
    }
  },
  { rootMargin: "800px" },
);
document.querySelectorAll(".ols-scene").forEach((root) => nearScreen.observe(root));

// On the site, each figure loads its frames when it nears the screen.
// They come as scripts, because a page opened from a file may not fetch.

const waitingFigures = new Map();

window.olsbookMountPlayer = mountPlayer;
window.olsbookScene = (scene) => {
  const root = waitingFigures.get(document.currentScript);
  if (root.classList.contains("ols-player")) return; // the reader's own run has drawn it
  const page = root.querySelector("a.ols-alone")?.getAttribute("href");
  const link = Object.assign(element("a", "ols-enlarge", "Full screen"), { href: page });
  const player = mountPlayer(root, scene, null, () => (link.href = page + addressOf(scene, player)));
  if (page) player.buttons.append(link);
};

const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearScreen.unobserve(target);
      const script = Object.assign(element("script"), { src: target.querySelector("a.download").href });
      script.onerror = () => target.classList.remove("ols-scene"); // which shows the still
      waitingFigures.set(script, target);
      document.head.append(script);
    }
  },
  { rootMargin: "800px" },
);
document.querySelectorAll(".ols-scene").forEach((root) => nearScreen.observe(root));

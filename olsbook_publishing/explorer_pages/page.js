// The address holds the settings, so a bookmark, a link or an iframe opens on the same picture.

window.olsbookScene = (scene) => {
  let pause;
  const remember = () => history.replaceState(null, "", location.pathname + addressOf(scene, player));
  const player = mountPlayer(document.querySelector("main > div"), scene, null, () => {
    clearTimeout(pause);
    pause = setTimeout(remember, 200); // browsers limit how often a page may do this
  });
  applyAddress(scene, player, location.search);
};

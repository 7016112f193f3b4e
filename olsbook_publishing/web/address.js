// An explorer's settings as the query of an address, such as ?rate=0.003&view=-60,20.

function addressOf(scene, player) {
  const query = new URLSearchParams();
  player.positions().forEach((position, i) => {
    const { name, values, start } = scene.controls[i];
    if (position !== start) query.set(name, values[position]);
  });
  const views = player.panels.filter((panel) => panel.solid).map((panel) => panel.view().map(Math.round));
  if (player.panels.some((panel, i) => String(panel.view()) !== String(scene.panels[i].view))) query.set("view", views);
  return String(query) && "?" + String(query).replaceAll("%2C", ",");
}

// A number goes to the nearest value of its slider. Whatever cannot be read keeps its default.
function applyAddress(scene, player, search) {
  const query = new URLSearchParams(search);
  const angles = query.get("view")?.split(",").map(parseFloat) ?? [];
  player.panels.filter((panel) => panel.solid).forEach((panel, i) => {
    if (Number.isFinite(angles[2 * i] + angles[2 * i + 1])) panel.look(angles.slice(2 * i, 2 * i + 2));
  });
  player.jump(
    scene.controls.map(({ name, values }) => {
      const wanted = query.get(name);
      if (values.includes(wanted)) return values.indexOf(wanted);
      const gaps = values.map((value) => Math.abs(value - parseFloat(wanted)));
      return gaps.every(Number.isFinite) ? gaps.indexOf(Math.min(...gaps)) : null;
    }),
  );
}

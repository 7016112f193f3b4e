// In a notebook, the kernel computes each frame when it is asked for.

export default {
  render({ model, el }) {
    const scene = model.get("scene");
    const root = el.appendChild(element("div", scene.controls.length ? "ols-explore" : ""));
    const id = Math.random(); // every view of the widget hears every reply
    let deliver;
    model.on("msg:custom", (reply) => reply.id === id && deliver(unpackFrame(reply, 0)));
    const ask = (positions) =>
      new Promise((resolve) => {
        deliver = resolve;
        model.send({ id, positions });
      });
    mountScene(root, scene, unpackFrame(scene, 0), ask);
  },
};

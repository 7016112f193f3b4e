// In a notebook, the kernel computes each frame when it is asked for.

export default {
  render({ model, el }) {
    const waiting = new Map(); // every view of the widget hears every reply
    model.on("msg:custom", (reply) => {
      waiting.get(reply.id)?.(reply);
      waiting.delete(reply.id);
    });
    const ask = (positions) =>
      new Promise((resolve) => {
        const id = Math.random();
        waiting.set(id, resolve);
        model.send({ id, positions });
      }).catch(() => Promise.reject(Error("The kernel has stopped or restarted, so run this cell again.")));
    mountPlayer(el.appendChild(element("div")), model.get("scene"), ask);
  },
};

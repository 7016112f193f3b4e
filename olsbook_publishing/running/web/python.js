// The one Python of a page, in a worker that starts when it is first wanted.
// Any script may use it: `await olsbookPython.call("olsbook.module:function", ...arguments)`.

const inRuntime = (address) => new URL(address, new URL("_static/run/", SITE)).href;

function whyNoPython() {
  if (!RUNTIME) return "This site was built without npm, so it has no Python. Install Node.js and build it again.";
  if (location.protocol !== "file:") return "";
  return (
    "A browser will not start Python in a page that was opened from a folder. Run “make serve”, or " +
    "“python -m http.server” in the site's top folder, and open the address that it prints."
  );
}

const python = {
  unavailable: whyNoPython(),
  ready: false,
  worker: null,
  pending: [], // the worker answers in order

  get busy() {
    return this.pending.length > 0;
  },

  start() {
    if (this.worker || this.unavailable) return;
    const worker = (this.worker = new Worker(inRuntime(RUNTIME["worker.js"]), { type: "module" }));
    const lost = (reason) =>
      this.stop(this.ready ? `Python has crashed (${reason}), and will start afresh.` : `Python did not load (${reason}). Check the connection, and try again.`);
    worker.postMessage({ python: inRuntime(RUNTIME.python), packages: inRuntime(RUNTIME["packages.zip"]) });
    worker.onerror = (event) => lost(event.message ?? "no worker");
    worker.onmessage = ({ data }) => {
      if (worker !== this.worker) return;
      if (data.ready) this.ready = true;
      else if (data.fatal) lost(data.fatal);
      else if (data.event) this.pending[0].listen?.(JSON.parse(data.event));
      else {
        const [{ resolve, reject }, { value, error, name }] = [this.pending.shift(), JSON.parse(data.reply)];
        name ? reject(Object.assign(new Error(error), { name })) : resolve(value);
      }
    };
  },

  // Nothing short of ending the worker can interrupt it on a static host.
  stop(message = "Stopped.") {
    this.worker?.terminate();
    [this.worker, this.ready] = [null, false];
    for (const { reject } of this.pending.splice(0)) reject(new Error(message));
  },

  ask(request, listen) {
    if (this.unavailable) return Promise.reject(new Error(this.unavailable));
    this.start();
    this.worker.postMessage(JSON.stringify(request));
    return new Promise((resolve, reject) => this.pending.push({ resolve, reject, listen }));
  },

  call(name, ...values) {
    return this.ask({ function: name, arguments: values });
  },
};
window.olsbookPython = python;

// Start Pyodide with NumPy and our packages, and pass each request to page_kernel.requests.

async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${response.status} for ${address}`);
  return response.arrayBuffer();
}

async function start({ python, packages }) {
  const [pyodide, ...archives] = await Promise.all([
    import(`${python}pyodide.mjs`).then(({ loadPyodide }) => loadPyodide({ indexURL: python })),
    download(`${python}numpy.zip`),
    download(packages),
  ]);
  const extractDir = pyodide.runPython("import sys; sys.path[-1]");
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir });
  const answer = pyodide.pyimport("page_kernel.requests").serve((event) => postMessage({ event }));
  postMessage({ ready: true });
  return answer;
}

let started;
onmessage = async ({ data }) => {
  try {
    if (!started) await (started = start(data));
    else postMessage({ reply: (await started)(data) });
  } catch (error) {
    postMessage({ fatal: String(error.message ?? error).trim().split("\n").pop() });
  }
};

// Run precompile.py in Pyodide itself, since only it can write bytecode that it will load.
// Usage: node pack.cjs NUMPY_WHEEL FOLDER

const { readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");

const [wheel, folder] = process.argv.slice(2);
require("pyodide")
  .loadPyodide()
  .then((pyodide) => {
    pyodide.FS.writeFile("numpy.whl", readFileSync(wheel));
    pyodide.runPython(readFileSync(join(__dirname, "precompile.py"), "utf8"));
    for (const name of ["python_stdlib.zip", "numpy.zip"]) writeFileSync(join(folder, name), pyodide.FS.readFile(name));
    // Pyodide wants a list of packages, and the page installs none by name.
    const { info } = require("pyodide/pyodide-lock.json");
    writeFileSync(join(folder, "pyodide-lock.json"), JSON.stringify({ info, packages: {} }));
  });

"""Run the named benchmarks, or all of them, each in a process of its own."""

import subprocess
import sys

ALL = ["descent", "functions", "fit", "derive", "explorers", "reading", "running", "grading"]

if __name__ == "__main__":
    for name in sys.argv[1:] or ALL:
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)

"""What every benchmark shares: one way to time a call and one way to print a table."""

import statistics
import time
from itertools import chain


def median_seconds(call, budget=1.0, least=5):
    """The median time of `call()`, after one warm-up, over `least` runs or `budget` seconds."""
    call()
    times = []
    while len(times) < least or sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def print_table(title, header, rows):
    """Print a Markdown table under a heading."""
    print(f"\n### {title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)

"""One module of figures and explorers for each chapter."""

from olsbook_drawings.solutions import keep_solutions_folded

keep_solutions_folded()  # here, because every chapter's first cell imports its drawings

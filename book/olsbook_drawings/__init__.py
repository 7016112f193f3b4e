"""One module of figures and explorers for each chapter."""

from olsbook.classroom.solutions import keep_solutions_folded

keep_solutions_folded()  # here, because every chapter's first cell imports its drawings

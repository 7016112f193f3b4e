"""One module of figures and explorers for each chapter."""

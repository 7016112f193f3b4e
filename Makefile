PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/installed
export PATH := $(BIN):$(PATH)

.PHONY: book serve test quick lab pdf bench lint requirements clean

book: $(READY)
	$(BIN)/jupyter-book build . --warningiserror --keep-going

serve: $(READY)
	$(BIN)/python -m olsbook_publishing.serve

test: $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

quick: $(READY)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 \
		-m "not (browser or build or notebook or sandbox or tex)"

lab: $(READY)
	$(BIN)/jupyter lab book/intro.ipynb

pdf: $(READY)
	$(BIN)/python -m olsbook_publishing.typeset

bench: $(READY)
	$(BIN)/python -m benchmarks $(ONLY)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

requirements:
	echo "-e .[dev]" | uv pip compile - --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make requirements" --quiet -o requirements.txt

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"olsbook needs Python 3.11 or later. Name one, as in: make book PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

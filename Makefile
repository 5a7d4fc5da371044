# `make report` and `make test` each set up what they need. ARGS goes to Snakemake or pytest.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: report test lint pins

report: $(INSTALLED)
	$(BIN)/noisefit run $(ARGS)

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

# Pin the newest versions that pyproject.toml allows.
pins:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable '.[dev]'
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > envs/pins.txt

$(INSTALLED): pyproject.toml envs/pins.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'noisefit needs Python 3.11 or newer: make PYTHON=python3.11 ...'; exit 2; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint envs/pins.txt --editable '.[dev]'
	touch $@

PYTHON ?= python3
VENV := .venv/bin/python
READY := .venv/.installed

.PHONY: run test lint

# Variables of project.yml go in ARGS: make run ARGS="--vars.corpus my_notes/"
run: $(READY)
	$(VENV) -m scripts.run $(ARGS)

test: $(READY)
	OMP_NUM_THREADS=1 $(VENV) -m pytest -n 2 --dist loadfile

lint: $(READY)
	$(VENV) -m ruff check .
	$(VENV) -m ruff format --check .
	$(VENV) -m mypy
	.venv/bin/lint-imports --no-cache

# The egg-info that a build leaves here would shadow the installed entry points.
$(READY): pyproject.toml requirements-dev.txt
	test -x $(VENV) || $(PYTHON) -m venv .venv
	$(VENV) -m pip install --quiet -r requirements-dev.txt -e ".[all]"
	rm -rf medner_spacy.egg-info
	touch $@

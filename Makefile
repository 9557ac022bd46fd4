# `make help` lists the targets. Each one installs what it needs.

# The interpreter from which .venv is made.
PYTHON ?= $(firstword $(foreach name,python3 python python3.14 python3.13 python3.12 python3.11, \
	$(shell $(name) -c 'import sys; sys.version_info >= (3, 11) and print("$(name)")' 2>/dev/null)))

# environment.yml sets GEMERGENCE_CONDA. Any other conda environment is left alone.
ifneq ($(and $(CONDA_PREFIX),$(GEMERGENCE_CONDA)),)
ENV_DIR := $(CONDA_PREFIX)
PIP_OPTIONS := --no-build-isolation
else
ENV_DIR := .venv
PIP_OPTIONS := --constraint requirements.txt
endif

RUN := $(ENV_DIR)/bin/python -m
# pip would report what we leave out of trajectorytools on purpose (see below) as an error.
INSTALL := $(RUN) pip install --quiet --disable-pip-version-check --no-warn-conflicts $(PIP_OPTIONS)
# $(HAS)NAME is a file that says the extra NAME is installed.
HAS := $(ENV_DIR)/.has-
FIGURES := $(RUN) gemergence figures $(if $(OUT),--out "$(OUT)") $(if $(SCHEDULER),--scheduler "$(SCHEDULER)") \
	$(if $(SEEDS),--seeds "$(SEEDS)")
FOR_FIGURES := $(HAS)lab $(HAS)data $(if $(SCHEDULER),$(HAS)dask)
FOR_READING := $(HAS)neuro $(HAS)pose $(HAS)formats
NUMBERS := $(foreach path,$(wildcard notebooks/[0-9][0-9]_*.ipynb),$(firstword $(subst _, ,$(notdir $(path)))))

# Run this checkout's code, even if the environment was set up from another.
export PYTHONPATH := $(CURDIR)/lib

.PHONY: figures quick lab test lint site bench pins clean help $(NUMBERS)
.NOTPARALLEL:

figures: $(FOR_FIGURES) ## Recompute every figure and verdict that is out of date
	@$(FIGURES)

$(NUMBERS): $(FOR_FIGURES)
	@$(FIGURES) $@

quick: $(FOR_FIGURES) ## Run every notebook at a small size, into build/quick
	@$(FIGURES) --quick

lab: $(FOR_FIGURES) ## Open the notebooks in JupyterLab
	PATH="$(abspath $(ENV_DIR))/bin:$$PATH" $(RUN) jupyterlab $(ARGS)

test: $(FOR_FIGURES) $(FOR_READING) $(HAS)dask $(HAS)dev ## Run the tests, with every notebook at a small size
	$(RUN) pytest $(ARGS)

lint: $(HAS)dev ## Check style, types and the direction of imports
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(ENV_DIR)/bin/lint-imports --no-cache --no-logo

site: $(HAS)site $(HAS)dask ## Render the notebooks and docs as HTML, into build/site
	$(ENV_DIR)/bin/python site/build.py

bench: $(HAS)bench ## Measure speed beside other libraries
	$(RUN) benchmarks $(ARGS)

pins: ## Resolve requirements.txt again after a change to pyproject.toml (needs uv)
	uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.txt

clean: ## Delete finished runs and build/; keep the environment and the committed outputs
	rm -rf build dist data/cache .hypothesis .mypy_cache .pytest_cache .ruff_cache

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-8s %s\n", $$1, $$2 }' Makefile
	@echo "  make NN       Recompute one notebook: $(NUMBERS)"
	@echo "Options: OUT=folder, SEEDS=name, SCHEDULER=tcp://host:8786, PYTHON=python3.12, ARGS='-k boids'"

.venv/bin/pip:
	$(if $(PYTHON),,$(error Python 3.11 or newer was not found: name it with PYTHON=path))
	$(PYTHON) -m venv .venv

$(HAS)%: pyproject.toml requirements.txt | $(ENV_DIR)/bin/pip
	$(INSTALL) --editable ".[$*]"
	@touch $@

# Only its data file is read, and one of its dependencies would need a C++ compiler.
$(HAS)data: requirements.txt | $(ENV_DIR)/bin/pip
	$(INSTALL) --no-deps trajectorytools
	@touch $@

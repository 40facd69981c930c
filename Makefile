# Each target installs what it needs into $(VENV), so any of them works on a fresh clone.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist worksteal
RUNS ?= 200
SEED ?= 0
TARGETS ?=
EXTRAS ?=
FUZZ := -m fuzz --runs $(RUNS) --seed $(SEED) $(TARGETS)
KERNELS := $(shell find src -name '*.pyx' -o -name '*.pxd')
TESTING := $(VENV)/test-requirements.txt $(VENV)/encoder-runtime-requirements.txt
DEMO := build/demo
# In a variable, since `call` would split it at the comma.
PARALLEL_TEST := parallel/test.de,data/samples/parallel/test.en

SANITIZED := build/sanitize
# Python itself is not instrumented, so the runtime is preloaded, and with it the C++ one for LIBLINEAR.
SANITIZED_PYTHON = SEARN_SANITIZE=1 PYTHONPATH=$(abspath $(SANITIZED)/lib) ASAN_OPTIONS=detect_leaks=0 \
	LD_PRELOAD="$(foreach library,libasan.so libstdc++.so,$(shell $(CC) -print-file-name=$(library)))" $(BIN)/python
KERNEL_TESTS ?= $(addprefix tests/,runtime/test_ranking.py data/test_cells.py features learners structured search tasks)
QUICK_TESTS := $(addprefix tests/,config data io text features learners searn search tasks metrics pipeline \
	api/test_model.py cli/test_train.py)

.PHONY: demo install quick test lint fuzz sanitize docs record bench check-wheel clean
.DELETE_ON_ERROR:

# $(call demonstrate,TASK,TEST_DATA[,INPUT]). Decoding goes to a file, since a pipe would hide its failure.
define demonstrate
	@printf '\n== $(1) ==\n'
	$(BIN)/searn train --task $(1) --config configs/$(1).yaml --model $(DEMO)/$(1).searn
	$(BIN)/searn decode --model $(DEMO)/$(1).searn < data/samples/$(or $(3),input.txt) > $(DEMO)/$(1).out
	@head -n 12 $(DEMO)/$(1).out
	$(BIN)/searn eval --model $(DEMO)/$(1).searn data/samples/$(2)
endef

demo: install
	@mkdir -p $(DEMO)
	$(call demonstrate,pos,treebank/test.conllu)
	$(call demonstrate,chunk,chunk/test.txt)
	$(call demonstrate,ner,ner/test.txt)
	$(call demonstrate,rel,relations/test.jsonl,relations/input.txt)
	$(call demonstrate,class,classes/test.csv,classes/input.txt)
	$(call demonstrate,intent,requests/test.jsonl,requests/input.txt)
	$(call demonstrate,dep,treebank/test.conllu)
	$(call demonstrate,const,trees/test.ptb)
	$(call demonstrate,mt,$(PARALLEL_TEST),parallel/input.de)

# `make install EXTRAS="encoder cluster"` adds extras.
install: $(VENV)/installed.stamp build/kernels.stamp $(EXTRAS:%=$(VENV)/%-requirements.txt)

quick: install $(TESTING)
	$(PYTEST) $(QUICK_TESTS)

test: install $(TESTING)
	$(PYTEST)

lint: install $(TESTING) $(VENV)/lint-requirements.txt
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# `make fuzz RUNS=1000 SEED=7 TARGETS="config model-parts"`. RUNS is for each target.
fuzz: install
	$(BIN)/python $(FUZZ)

# A copy of the package gets kernels of its own. pytest must not capture the report of a process that dies.
sanitize: install $(TESTING)
	SEARN_SANITIZE=1 $(BIN)/python setup.py --quiet build --build-base $(SANITIZED) --build-lib $(SANITIZED)/lib
	$(SANITIZED_PYTHON) -m pytest --capture sys $(KERNEL_TESTS)
	$(SANITIZED_PYTHON) $(FUZZ) --seconds 120

docs: install
	$(BIN)/python docs/generate_config.py > docs/reference/config.md

record: install $(TESTING)
	$(BIN)/python tests/released/record.py
	PYTHONPATH=tests $(BIN)/python -m released.record_kinds
	PYTHONPATH=tests $(BIN)/python -m released.surface

# `make bench SECTIONS="tagging speed"` runs a part.
bench: install $(VENV)/encoder-runtime-requirements.txt $(VENV)/bench-requirements.txt
	@$(BIN)/python -m compileall -q src
	@$(BIN)/python -m benchmarks $(SECTIONS)

check-wheel: $(VENV)/build-requirements.txt
	bash .ci/check-wheel $(BIN)/python

clean:
	rm -rf .venv build dist src/*.egg-info .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache
	find src tests benchmarks fuzz \( -name __pycache__ -o -name '*.so' -o -name '*.pyd' \) -prune -exec rm -rf {} +

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# An extra's packages alone: `pip install -e '.[extra]'` would compile every kernel again.
$(VENV)/%-requirements.txt: pyproject.toml | $(BIN)/python
	@$(BIN)/python -c 'import sys, tomllib; project = tomllib.load(sys.stdin.buffer)["project"]; \
	print(*project["optional-dependencies"]["$*"], sep="\n")' < $< > $@
	$(PIP) --requirement $@

$(VENV)/installed.stamp: setup.py $(VENV)/build-requirements.txt
	$(PIP) --no-build-isolation --editable .
	@mkdir -p build && touch $@ build/kernels.stamp

# Compiles only the kernels that changed.
build/kernels.stamp: $(KERNELS) | $(VENV)/installed.stamp
	$(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

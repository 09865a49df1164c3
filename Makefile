PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test slow-test lint pictures benchmark

demo: .venv/has-base
	@mkdir -p build
	@$(BIN)/nandnet compile examples/full_adder.bool -o build/full_adder.npz
	@echo
	@$(BIN)/nandnet table build/full_adder.npz
	@echo
	@echo "Open build/full_adder.svg to see the network."

# Each core runs tests of its own, so numerical libraries must not start a thread for every core.
test: .venv/has-test
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --dist worksteal

slow-test: .venv/has-test
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --dist worksteal -m slow

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pictures: .venv/has-test
	for script in docs/pictures/*.py; do $(BIN)/python $$script || exit; done

# Needs NANDNET_CIRCUITS. `make benchmark ONLY=size` runs one.
ONLY ?= size functions proofs threshold relu llama formats verilog speed compiling scaling smooth models page course
benchmark: .venv/has-benchmark
	for name in $(ONLY); do $(BIN)/python -m benchmarks.$$name || exit; done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter base,$*),,[$*])"
	@touch $@

"""The public clocked circuits, against a simulator that shares no code with nandnet.

Each file is translated to Python statements over integers, whose bits are independent runs.
"""

import re
from graphlib import TopologicalSorter

import numpy as np
import pytest

import nandnet
from nandnet.ir import bit_names

CYCLES, RUNS = 1000, 8
BENCH_GATES = {"AND": "&", "NAND": "&", "OR": "|", "NOR": "|", "NOT": "&", "BUFF": "&"}
QUICK = ["iscas89/s27.bench", "mcnc/lion.blif", "mcnc/shiftreg.blif"]
SLOW = ["iscas89/s298.bench", "iscas89/s344.bench", "iscas89/s1196.bench", "mcnc/bbara.blif"]
LARGE = ["iscas89/s5378.bench", "iscas89/s38417.bench"]


def parse_bench(text):
    """Each gate as its operands and a formula over them; each latch as its input and start."""
    gates, latches = {}, {}
    for name, kind, listed in re.findall(r"^(\S+) = (\w+)\((.*)\)", text, re.MULTILINE):
        operands = listed.split(", ")
        if kind == "DFF":
            latches[name] = listed, 0
        else:
            formula = BENCH_GATES[kind].join(["{}"] * len(operands))
            gates[name] = operands, f"~({formula})" if kind[0] == "N" else formula
    return gates, latches


def parse_blif(text):
    gates, latches = {}, {}
    for statement in text.replace("\\\n", "").split("\n."):
        (keyword, *words), *rows = map(str.split, statement.strip().split("\n"))
        if keyword == "latch":
            latches[words[1]] = words[0], -int(words[2])
        elif keyword == "names":
            assert {value for _, value in rows} == {"1"}
            forms = {"1": "{%d}", "0": "~{%d}"}
            terms = [[forms[c] % k for k, c in enumerate(cube) if c != "-"] for cube, _ in rows]
            gates[words[-1]] = words[:-1], "|".join(map("&".join, terms))
    return gates, latches


def simulate(path, inputs, outputs, bits):
    gates, latches = (parse_bench if path.suffix == ".bench" else parse_blif)(path.read_text())
    order = TopologicalSorter({name: gate[0] for name, gate in gates.items()}).static_order()
    local = {name: f"w{k}" for k, name in enumerate([*inputs, *latches, *gates])}
    lines = [f"def step({', '.join(local[name] for name in [*inputs, *latches])}):"]
    for name in filter(gates.__contains__, order):
        operands, formula = gates[name]
        lines.append(f" {local[name]} = {formula.format(*map(local.get, operands))}")
    sinks = [*outputs, *(next_state for next_state, _ in latches.values())]
    exec("\n".join([*lines, f" return {', '.join(map(local.get, sinks))}"]), scope := {})

    state, results = [start for _, start in latches.values()], []
    for words in (bits.astype(int) << np.arange(RUNS)[:, None]).sum(axis=1).tolist():
        values = scope["step"](*words, *state)
        results.append(values[: len(outputs)])
        state = values[len(outputs) :]
    return np.array(results)[:, None, :] >> np.arange(RUNS)[:, None] & 1


@pytest.mark.parametrize(
    "name", QUICK + [pytest.param(name, marks=pytest.mark.slow) for name in SLOW + LARGE]
)
def test_a_thousand_random_cycles_before_and_after_optimisation(circuits, name):
    levels = (0, 1) if name in LARGE else (0, 2)
    plain, optimised = (nandnet.compile_file(circuits / name, opt=n, layout="skip") for n in levels)
    bits = np.random.default_rng(1).integers(0, 2, (CYCLES, RUNS, plain.input_bits), np.uint8)
    expected = simulate(circuits / name, bit_names(plain.inputs), bit_names(plain.outputs), bits)
    assert 0 < expected.mean() < 1
    assert np.array_equal(plain.simulate(bits), expected)
    assert np.array_equal(optimised.simulate(bits), expected)

from dataclasses import replace
from itertools import product
from random import Random

import pytest

from gate_by_gate import wire_values
from nandnet import parse
from nandnet.logic.sat import sweeping
from nandnet.proof import labels
from nandnet.proof.miters import miter_of
from proof_cases import RIPPLE, disguised, mutated, random_netlist


def find_wires(source, emitted):
    miter, of_source, of_emitted = miter_of(source, emitted)
    wanted = {name: of_source[wire] for name, wire in source.names.items()}
    return labels.find_wires(miter, wanted, of_emitted)[0]


def tables(netlist):
    rows = [wire_values(netlist, bits) for bits in product((0, 1), repeat=netlist.input_bits)]
    return list(zip(*rows, strict=True))


@pytest.mark.parametrize("table_words", [1 << 20, 0], ids=["tables", "sweeping"])
def test_exactly_the_wires_that_survive_are_named(table_words, monkeypatch):
    monkeypatch.setattr(labels, "_MOST_TABLE_WORDS", table_words)
    random = Random(5)
    for _ in range(20):
        source = random_netlist(random, inputs=6, gates=20)
        source = replace(source, names={f"w{wire}": wire for wire in range(source.wire_count)})
        emitted = mutated(disguised(source, random), random)
        wanted, offered = tables(source), tables(emitted)
        assert list(find_wires(source, emitted).items()) == [
            (name, offered.index(wanted[wire]))
            for name, wire in source.names.items()
            if wanted[wire] in offered
        ]


def test_a_wire_that_only_looks_the_same_is_not_named():
    text = "module m(a[40], b) -> (y) {{ near = {}; y = near & a[0] }}"
    source, emitted = parse(text.format("b ^ (a == 0x123456789a)")), parse(text.format("b"))
    assert "m.near" in source.names
    assert "m.near" not in find_wires(source, emitted)


def test_less_effort_gives_fewer_names_and_no_false_ones(monkeypatch):
    source, random = parse(RIPPLE), Random(6)
    emitted = disguised(source, random)
    assert find_wires(source, emitted).keys() == source.names.keys()
    monkeypatch.setattr(labels, "_MOST_STEPS", 0)
    monkeypatch.setattr(sweeping, "_STEPS_PER_CALL", 100)
    found = find_wires(source, emitted)
    assert 0 < len(found) < len(source.names)
    for _ in range(20):
        bits = [random.randrange(2) for _ in range(64)]
        wanted, offered = wire_values(source, bits), wire_values(emitted, bits)
        assert all(offered[wire] == wanted[source.names[name]] for name, wire in found.items())

"""Each cell, synthesised, against Python's integers on every input."""

import random
from itertools import product

import pytest

from nandnet.ir import FALSE, TRUE, DesignBuilder, Port
from nandnet.logic.cells.sums import Comparison, Sum, add, is_positive
from nandnet.logic.cells.synthesis import alternatives, synthesise, synthesise_with_cells
from nandnet.logic.cells.tables import RowTable, entries, look_up


def design_of(function, **widths):
    builder = DesignBuilder("cell")
    bus = function(builder, *(builder.input(Port(name, width)) for name, width in widths.items()))
    builder.output(Port("y", len(bus)), bus)
    return builder.design()


def wire_values(netlist, bits):
    values = [0, 1, *bits]
    for a, b in netlist.operands.tolist():
        values.append(1 - (values[a] & values[b]))
    return values


def number(values, wires):
    return sum(values[wire] << place for place, wire in enumerate(wires))


def result(netlist, bits):
    return number(wire_values(netlist, bits), netlist.output_wires)


def terms(bus, scale=1):
    return [(scale << place, wire) for place, wire in enumerate(bus)]


@pytest.mark.parametrize("seed", range(150))
def test_sums_and_comparisons_are_exact(seed):
    rng = random.Random(seed)
    largest, width = rng.choice([1, 4, 40, 2**70]), rng.choice([1, 3, 9, 80])
    picks = [(rng.randint(-largest, largest), rng.randrange(6)) for _ in range(rng.randrange(9))]
    constant = rng.randint(-largest, largest)

    def both(builder, x):
        pairs = [(weight, (FALSE, TRUE, *x)[at]) for weight, at in picks]
        return (is_positive(builder, pairs, constant), *add(builder, pairs, constant, width))

    netlist = synthesise(design_of(both, x=4), shallow=seed % 2)
    for bits in product((0, 1), repeat=4):
        exact = constant + sum(weight * (0, 1, *bits)[at] for weight, at in picks)
        assert divmod(result(netlist, bits), 2) == (exact % 2**width, exact > 0)


def adder(width):
    def total(builder, a, b, carry):
        return add(builder, terms(a) + terms(b) + terms(carry), 0, width + 1)

    return design_of(total, a=width, b=width, carry=1)


@pytest.mark.parametrize("width", [1, 8])
def test_a_ripple_adder_is_nine_gates_a_bit(width):
    assert synthesise(adder(width)).gate_count == 9 * width


def test_only_a_long_carry_chain_has_a_shallow_alternative():
    assert list(alternatives(adder(1))) == []
    [shallow] = alternatives(adder(32))
    assert shallow.depth < synthesise(adder(32)).depth / 3


def test_a_run_of_ones_in_a_weight_is_one_subtraction():
    def gates(factor):
        return synthesise(design_of(lambda b, a: add(b, terms(a, factor), 0, 16), a=8)).gate_count

    assert gates(255) < gates(0b10101)


@pytest.mark.parametrize("words", [[5], [3, 0, -1, 9, 2**70], list(range(40, 0, -3))])
def test_a_rom_gives_its_words_and_then_0(words):
    netlist = synthesise(design_of(lambda builder, i: look_up(builder, words, 72, i), i=3))
    for index, word in enumerate([*words, *[0] * 8][:8]):
        assert result(netlist, [index >> place & 1 for place in range(3)]) == word % 2**72


def test_the_cells_are_found_on_the_netlists_wires():
    def chain(builder, a, b):
        total = add(builder, terms(map(builder.and_, a, b)) + terms(a, 3), 1, 4)
        return [builder.not_(is_positive(builder, terms(total) + terms(b, -2), -3))]

    netlist, cells = synthesise_with_cells(design_of(chain, a=2, b=2))
    assert [type(instance.cell) for instance in cells] == [Sum, Comparison]
    for bits, instance in product(product((0, 1), repeat=4), cells):
        values, cell = wire_values(netlist, bits), instance.cell
        pairs = zip(cell.weights, instance.inputs, strict=True)
        exact = cell.constant + sum(weight * values[wire] for weight, wire in pairs)
        assert number(values, instance.outputs) == (exact if type(cell) is Sum else exact > 0)


@pytest.mark.parametrize("default", [0, 1])
def test_a_table_with_no_rows_gives_its_default(default):
    table = RowTable(entries([], 2), entries([], 1), default)
    netlist = synthesise(design_of(lambda builder, x: builder.cell(table, x), x=2))
    assert [result(netlist, bits) for bits in product((0, 1), repeat=2)] == [default] * 4

"""Netlists that are proved equal to a network, and are easier than it to compare with a source."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from nandnet.ir import (
    NUMBER_TYPES,
    TRUE,
    Design,
    Interface,
    Netlist,
    Network,
    Unfolded,
)
from nandnet.logic.budget import Budget
from nandnet.logic.cells.adder_trees import with_sums
from nandnet.logic.cells.counting import Counting, most_total
from nandnet.logic.cells.sums import WeightedSum
from nandnet.logic.cells.synthesis import synthesise
from nandnet.proof.arithmetic import Unconfirmed
from nandnet.proof.comparisons import without_cells
from nandnet.proof.miters import proved_equal
from nandnet.proof.reference import reference_gates
from nandnet.proof.steps import with_plain_sums
from nandnet.recovery import exact_types

_STEPS_PER_GATE = 500
"""For a network that may have been made from rebuilt sums. If it was not, no budget is enough."""


def stand_in(network: Network, logic: Netlist, source: Design | None, budget: Budget) -> Netlist:
    """A netlist that is proved equal to the network's `logic`, and is as near its source as any.

    It is only to be compared with that source, since it may differ where that has don't-cares.
    """
    if not (source and _ports(source) == _ports(network)):
        return _earliest_hint(network, logic, budget)
    written = reference_gates(source)
    has_kept_constants = any(written.names.get(x, TRUE + 1) <= TRUE for x in network.names)
    if has_kept_constants and proved_equal(reference_gates(source, network.names), logic, budget):
        return written
    if proved_by_counting(source, _likely_countings(network), network, budget):
        return written
    logic = _earliest_hint(network, logic, budget)
    plain = with_plain_sums(written, budget) if network.hints and not source.cells else None
    if plain and proved_equal(plain, logic, budget.at_most(_STEPS_PER_GATE * plain.gate_count)):
        return written
    return logic


def _earliest_hint(network: Network, logic: Netlist, budget: Budget) -> Netlist:
    for hint in reversed(network.hints):
        earlier = replace(logic, operands=hint.operands, output_wires=hint.output_wires)
        if not proved_equal(earlier, logic, budget):
            break
        logic = earlier
    return logic


def _likely_countings(network: Network) -> list[Counting]:
    """As for the narrowest `--precision` that the weights keep to, and as by default."""
    narrowest = exact_types(network)[-1:] if network.has_only_steps else []
    totals = dict.fromkeys(most_total(NUMBER_TYPES[name].whole) for name in [*narrowest, "float32"])
    return [Counting(unary, total=total) for total in totals for unary in (True, False)]


def may_help(network: Network, source: Design | None) -> bool:
    return bool(network.hints or (source and (source.cells or _is_wide(network))))


def proved_by_counting(
    design: Design,
    countings: Sequence[Counting],
    network: Network,
    budget: Budget,
    unfolded: Unfolded | None = None,
) -> bool:
    """Whether the network is proved to take the design's sums whole, and to equal it."""
    is_readable = network.gives_bits if unfolded else network.has_only_steps
    if not (is_readable and _is_wide(network)):
        return False
    summed = cache(partial(_with_proved_sums, design, budget))
    for counting in countings:
        found = summed(only_tall=counting.unary)
        if any(isinstance(each.cell, WeightedSum) for each in found.cells):
            with suppress(Unconfirmed):
                if proved_equal(*without_cells(found, counting, network, unfolded), budget):
                    return True
    return False


def _with_proved_sums(design: Design, budget: Budget, *, only_tall: bool) -> Design:
    """The sums that the compiler finds in a design of gates are a guess, until this proves them."""
    if design.cells or not (summed := with_sums(synthesise(design), only_tall=only_tall)).cells:
        return design
    is_equal = proved_equal(reference_gates(design), reference_gates(summed), budget)
    return summed if is_equal else design


def _is_wide(network: Network) -> bool:
    return bool(np.diff(network.weights.indptr).max(initial=0) > 2)


def _ports(circuit: Interface) -> object:
    return circuit.inputs, circuit.outputs, circuit.registers

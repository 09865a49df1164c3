"""The proof that ends every compile: the emitted weights against the source.

Most networks still share so many wires with their source that one sweep proves them. If that fails,
the proof goes through the netlists that the optimiser made on its way, each against the one before.
Those are never trusted. They only cut a hard proof into easy ones, or show which step is to blame.
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter

import numpy as np

from nandnet.ir import Design, Netlist, Network, Unfolded, forward
from nandnet.layout import closed_gates
from nandnet.logic.budget import UNLIMITED, Exhausted
from nandnet.logic.cells.cut_points import named_outputs
from nandnet.logic.cells.dont_cares import care_of
from nandnet.logic.sat.simulation import random_vectors
from nandnet.mapping import Mapped
from nandnet.proof.labels import find_wires, named
from nandnet.proof.miters import Miter, Outcome, miter_of, proved_equal
from nandnet.proof.reference import CompilerFault, evaluate, reference_gates
from nandnet.proof.satisfy import Impossible
from nandnet.proof.stand_ins import proved_by_counting
from nandnet.proof.unfolded_relus import unfolded_relu_logic
from nandnet.proof.unfolded_steps import unfolded_step_logic
from nandnet.recovery import Logic, recover_logic
from nandnet.support.arrays import Bits
from nandnet.support.errors import summarise
from nandnet.support.packing import WORD_BITS, unpack_bits, word_count

_SAMPLES, _SAMPLED_WEIGHTS = 256, 20_000_000
"""Every compile runs so many vectors, or fewer if they would take more multiplications."""
_SPOT_CHECKS = 4096
_HELD_VALUES = 1 << 24
_CUT_SHORT = "a step of the optimiser could not be proved, so it and those after it were left out"


@dataclass(frozen=True)
class UnprovedStep:
    before: Netlist
    """The last of the optimiser's netlists that is proved. The network must be made from it."""


def certify(network: Network, mapped: Mapped, design: Design) -> Network | UnprovedStep:
    """The network that was laid out from `mapped`, with its names, `check` and `hints`.

    If it is wrong and the optimiser is not to blame, that is an error.
    """
    ports = attrgetter("inputs", "outputs", "registers")
    if ports(network) != ports(design):
        raise CompilerFault("the compiled network has other ports or registers than its source")
    found = _proved(network, mapped, design)
    if isinstance(found, Network):
        size = network.weights.nnz + network.unit_count + len(design.operands)
        _run_both(design, network, _vectors(design, min(_SAMPLES, 2 + _SAMPLED_WEIGHTS // size)))
    return found


def _proved(network: Network, mapped: Mapped, design: Design) -> Network | UnprovedStep:
    source = reference_gates(design, network.names)
    check = "proved equal to its source" + (", wherever an output matters" if source.care else "")
    network = replace(network, check=check)
    for unfolded in dict.fromkeys([mapped.unfolded, None]):
        emitted, counting = _logic(network, unfolded), mapped.counting
        labelled, miter = _labelled(network, design, source, emitted)
        if counting and proved_by_counting(design, counting, network, UNLIMITED, unfolded):
            return labelled
        if isinstance(outcome := miter.solve(UNLIMITED), Impossible):
            return labelled
        if unfolded and isinstance(outcome, Exhausted):
            if network.gives_bits:  # That its outputs are bits must be proved in any case.
                labelled, _ = _labelled(network, design, source, recover_logic(network))
            break  # Without the hints there are more gates, so a second try is in vain.
    network = labelled
    steps = () if unfolded else mapped.steps  # They would leave the conditions unproved.
    found = steps and _step_by_step(network, source, steps, emitted.netlist)
    return found or replace(network, check=_spot_check(design, network, outcome))


def _logic(network: Network, unfolded: Unfolded | None) -> Logic:
    """With its mapper's `unfolded` neurons, the logic is right if its named wires are always 0."""
    if not unfolded:
        return recover_logic(network)
    return (unfolded_relu_logic if network.gives_bits else unfolded_step_logic)(network, unfolded)


def _labelled(
    network: Network, design: Design, source: Netlist, emitted: Logic
) -> tuple[Network, Miter]:
    """With its names, and what is left to prove. That includes that `emitted`'s names are 0."""
    miter, of_source, of_emitted = miter_of(source, emitted.netlist)
    conditions = [of_emitted[wire] for wire in emitted.netlist.names.values()]
    known = {*network.names, *named_outputs(design)}
    wanted = {name: of_source[wire] for name, wire in source.names.items() if name not in known}
    wires, miter = find_wires(Miter(miter.aig, [*miter.goals, *conditions]), wanted, of_emitted)
    if emitted.highest_values:
        network = replace(network, highest_values=emitted.highest_values())
    return named(network, design, emitted, wires), miter


def _step_by_step(
    network: Network, source: Netlist, steps: Sequence[Netlist], emitted: Netlist
) -> Network | UnprovedStep | None:
    """The first step stands for the source. None if only the mapping of the last is not proved."""

    @cache
    def link(number: int) -> Netlist:
        if 0 < number < len(steps):
            return replace(closed_gates(steps[number]), care=source.care)
        return emitted if number else source

    *hints, reached = _path_by_halves(link, 0, len(steps))
    if reached == len(steps):
        return replace(network, hints=tuple(map(link, hints[1:])))
    if reached == len(steps) - 1:
        return None
    before, notes = steps[reached].pruned(), (*steps[reached].notes, _CUT_SHORT)
    return UnprovedStep(replace(before, steps=tuple(steps[:reached]), notes=notes))


def _path_by_halves(link: Callable[[int], Netlist], start: int, stop: int) -> list[int]:
    """Links from `start` towards `stop`, which it is not proved to equal at once.

    Each is proved equal to the one before.
    """
    path = [start]
    for end in ((start + stop) // 2, stop) if stop - start > 1 else ():
        if proved_equal(link(path[-1]), link(end), UNLIMITED):
            path.append(end)
        else:
            path += _path_by_halves(link, path[-1], end)[1:]
        if path[-1] != end:
            break
    return path


def _spot_check(design: Design, network: Network, outcome: Outcome) -> str:
    """Run both on random vectors, and on any counterexample. Returns what can then be said."""
    vectors = _vectors(design, _SPOT_CHECKS)
    if isinstance(outcome, np.ndarray):
        vectors = np.vstack([outcome, vectors])
    _run_both(design, network, vectors)
    return f"on {_SPOT_CHECKS:,} random vectors; no proof was found"


def _vectors(design: Design, count: int) -> Bits:
    random = np.random.default_rng(0)
    words = random_vectors(random, design.source_count, word_count(count))
    return random.permutation(unpack_bits(words, WORD_BITS * words.shape[1]))[:count]


def _run_both(design: Design, network: Network, vectors: Bits) -> None:
    """The matrices beside the design in whole numbers, with no gates made from either."""
    parts = np.array_split(vectors, 1 + len(vectors) * network.unit_count // _HELD_VALUES)
    matrices = copy(network)  # Its layers are let go afterwards.
    found = np.vstack([forward.outputs(matrices, part) for part in parts if len(part)])
    wrong = found != evaluate(design, vectors)
    if wrong.any() and (care := care_of(design)):
        wrong &= evaluate(care, vectors) == 1
    if names := [f"`{design.sink_names[sink]}`" for sink in np.flatnonzero(wrong.any(axis=0))]:
        raise CompilerFault(f"the compiled network differs from its source at {summarise(names)}")

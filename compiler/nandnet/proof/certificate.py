"""The proof that ends every compile: the emitted weights against the source.

Most networks still share so many wires with their source that one short sweep proves them. If not,
the proof goes through the netlists that the optimiser made on its way, with their witnesses.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from nandnet.ir import Design, Netlist, Network, Unfolded, forward
from nandnet.layout import closed_gates
from nandnet.logic.budget import UNLIMITED, Budget, Exhausted
from nandnet.logic.cells.cut_points import named_outputs
from nandnet.logic.cells.dont_cares import care_of
from nandnet.logic.forms import Form
from nandnet.logic.graphs.aig import Literal
from nandnet.logic.sat.simulation import random_vectors
from nandnet.mapping import Mapped
from nandnet.proof.labels import find_wires, named
from nandnet.proof.miters import Miter, Outcome, miter_of
from nandnet.proof.reference import CompilerFault, evaluate, reference_gates
from nandnet.proof.satisfy import Impossible
from nandnet.proof.stand_ins import proved_by_counting
from nandnet.proof.steps import joined, proved_steps
from nandnet.proof.unfolded_relus import unfolded_relu_logic
from nandnet.proof.unfolded_steps import unfolded_step_logic
from nandnet.recovery import Logic, recover_logic
from nandnet.support.arrays import Bits
from nandnet.support.errors import summarise
from nandnet.support.packing import WORD_BITS, unpack_bits, word_count

_SAMPLES, _SAMPLED_WEIGHTS = 256, 20_000_000
"""Every compile runs so many vectors, or fewer if they would take more multiplications."""
_SHORT_STEPS, _SHORT_STEPS_PER_GATE = 100_000, 12
"""About what it costs to go through the optimiser's netlists."""
_HINTS = 3
"""About so many of those are saved with the network, for `verify`."""
_SPOT_CHECKS = 4096
_HELD_VALUES = 1 << 24
_CUT_SHORT = "a step of the optimiser could not be proved, so it and those after it were left out"


@dataclass(frozen=True)
class UnprovedStep:
    before: Form
    """The last of the optimiser's netlists that is proved. The network must be made from it."""


def certify(
    network: Network, design: Design, steps: Sequence[Netlist], mapped: Mapped
) -> Network | UnprovedStep:
    """The network that was laid out from `mapped`, with its names, `check` and `hints`.

    If it is wrong and the optimiser is not to blame, that is an error.
    """
    ports = attrgetter("inputs", "outputs", "registers")
    if ports(network) != ports(design):
        raise CompilerFault("the compiled network has other ports or registers than its source")
    found = _proved(network, design, steps, mapped)
    if isinstance(found, Network):
        size = network.weights.nnz + network.unit_count + len(design.operands)
        _run_both(design, network, _vectors(design, min(_SAMPLES, 2 + _SAMPLED_WEIGHTS // size)))
    return found


def _proved(
    network: Network, design: Design, steps: Sequence[Netlist], mapped: Mapped
) -> Network | UnprovedStep:
    source, unfolded = reference_gates(design, network.names), mapped.unfolded
    check = "proved equal to its source" + (", wherever an output matters" if source.care else "")
    network, emitted = replace(network, check=check), _logic(network, unfolded)
    labelled, miter = _labelled(network, design, source, emitted)
    if mapped.counting and proved_by_counting(
        design, [mapped.counting], network, UNLIMITED, unfolded
    ):
        return labelled
    short = Budget(steps=_SHORT_STEPS + _SHORT_STEPS_PER_GATE * len(miter.aig))
    outcome = miter.solve(short if len(steps) > 1 else UNLIMITED)
    if isinstance(outcome, Impossible):
        return labelled
    if len(steps) > 1:
        if not (count := proved_steps(source, steps)):
            return _proved(network, design, (), mapped)
        if count < len(steps):
            gates = replace(steps[count - 1].pruned(), notes=(*steps[count - 1].notes, _CUT_SHORT))
            return UnprovedStep(Form(gates, steps=steps[:count]))
        if last := joined(steps[-1]):
            miter, of_last, _ = _miter(replace(last, care=source.care), emitted)
            outcome = miter.with_halves_matched(max(of_last) >> 1).solve(UNLIMITED)
        if isinstance(outcome, Impossible):
            hints = steps[-1 : 0 : -max(1, len(steps) // _HINTS)][::-1]
            return replace(labelled, hints=tuple(closed_gates(each).pruned() for each in hints))
    if unfolded and not isinstance(outcome, Exhausted):  # The witness may be what is wrong.
        return _proved(network, design, steps, replace(mapped, unfolded=None))
    if unfolded and network.gives_bits:  # That its outputs are bits must be proved in any case.
        labelled, _ = _labelled(network, design, source, recover_logic(network))
    return replace(labelled, check=_spot_check(design, network, outcome))


def _logic(network: Network, unfolded: Unfolded | None) -> Logic:
    """With its mapper's `unfolded` neurons, the logic is right if its named wires are always 0."""
    if not unfolded:
        return recover_logic(network)
    return (unfolded_relu_logic if network.gives_bits else unfolded_step_logic)(network, unfolded)


def _miter(source: Netlist, emitted: Logic) -> tuple[Miter, list[Literal], list[Literal]]:
    """As `miter_of`, and it must also be proved that `emitted`'s named wires are 0."""
    miter, of_source, of_emitted = miter_of(source, emitted.netlist)
    conditions = [of_emitted[wire] for wire in emitted.netlist.names.values()]
    return Miter(miter.aig, [*miter.goals, *conditions]), of_source, of_emitted


def _labelled(
    network: Network, design: Design, source: Netlist, emitted: Logic
) -> tuple[Network, Miter]:
    """With its names, and what is left to prove."""
    miter, of_source, of_emitted = _miter(source, emitted)
    known = {*network.names, *named_outputs(design)}
    wanted = {name: of_source[wire] for name, wire in source.names.items() if name not in known}
    wires, miter = find_wires(miter, wanted, of_emitted)
    if emitted.highest_values:
        network = replace(network, highest_values=emitted.highest_values())
    return named(network, design, emitted, wires), miter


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

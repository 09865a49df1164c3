"""From two circuits to a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from nandnet.ir import Builder, Design, Interface, Port, Wire, bit_ranges
from nandnet.logic.budget import Budget
from nandnet.proof.pairing import Pairing, pair_by_name, pair_by_position
from nandnet.proof.questions import QuestionBuilder, may_be_open, run_trace
from nandnet.proof.satisfy import Impossible
from nandnet.proof.search import SearchLimits, Trace, search
from nandnet.proof.verdicts import Behaviour, Counterexample, Proved, Unknown, Verdict
from nandnet.runtime import IntRows
from nandnet.support.arrays import Bits
from nandnet.support.errors import NandnetError

_QUICK_STEPS = 4_000_000

_Goal = Callable[[Builder, Wire, Wire], Wire]
"""For a pair of output bits, from whether they differ and whether both matter."""


def compare(
    a: Design,
    b: Design,
    limits: SearchLimits,
    *,
    by_position: bool = False,
    source_is_second: bool = False,
    stand_ins: Callable[[Budget], Sequence[Design]] | None = None,
) -> Verdict:
    """If a quick search fails, `stand_ins` gives an easier pair, proved equal to `a` and to `b`."""
    pairing = (pair_by_position if by_position else pair_by_name)(a, b)
    pairing = replace(pairing, second_goes_first=source_is_second)
    miter = _miter(a, b, pairing)
    found = search(miter, "difference", limits.at_most(_QUICK_STEPS) if stand_ins else limits)
    if stand_ins and isinstance(found, Unknown):
        first, second = stand_ins(limits.budget)
        found = search(_miter(first, second, pairing), "difference", limits)
    free = [each for each in (a, b) if may_be_open(each)]
    verdict: Verdict
    if isinstance(found, Impossible):
        if free and not _leaves_some_out(a, b, free, pairing, limits):
            free = []
        verdict = Proved(method=found.method, only_where_specified=bool(free))
    else:
        verdict = _replay(a, b, pairing, miter, found) if isinstance(found, Trace) else found
    whose = "either" if free[1:] else "the first" if a in free else "the second"
    notes = [f"outputs were not compared where {whose} circuit has a don't-care"] * bool(free)
    return replace(verdict, notes=(*pairing.notes, *notes, *verdict.notes))


def difference_in_edges(a: Interface, b: Interface) -> Counterexample | None:
    """Cycle by cycle the two may agree, but their cycles are not the same stretches of time."""
    if not (a.clock_edge and b.clock_edge) or a.clock_edge == b.clock_edge:
        return None
    first, second = (Behaviour(({port.name: 0 for port in x.inputs},), {}) for x in (a, b))
    reason = f"the first circuit acts on the {a.clock_edge} edge of its clock,"
    return Counterexample(
        a=first, b=second, reason=f"{reason} and the second on the {b.clock_edge} edge"
    )


def _miter(a: Design, b: Design, pairing: Pairing, goal: _Goal = Builder.and_) -> Design:
    """Both circuits on the shared inputs, with a goal for each of a's output bits."""
    builder = QuestionBuilder(f"{a.name} and {b.name}")
    shared = builder.input(Port("shared", pairing.input_count))
    sides = {"a": (a, shared[: a.input_bits]), "b": (b, [shared[bit] for bit in pairing.inputs])}
    added = {x: builder.add(*sides[x], x) for x in ("ba" if pairing.second_goes_first else "ab")}
    (of_a, matters_a), (of_b, matters_b) = added["a"], added["b"]
    return builder.asking(
        [
            goal(builder, builder.xor(of_a[x], of_b[y]), builder.and_(matters_a[x], matters_b[y]))
            for x, y in enumerate(pairing.outputs)
        ]
    )


def _leaves_some_out(
    a: Design, b: Design, free: Sequence[Design], pairing: Pairing, limits: SearchLimits
) -> bool:
    """Whether some output may go uncompared. It is an error if all of them always do."""

    def is_never(goal: _Goal, limits: SearchLimits) -> bool:
        return isinstance(search(_miter(a, b, pairing, goal), "input", limits), Impossible)

    if is_never(lambda _, __, matter: matter, limits):
        raise NandnetError(
            "there is nothing to compare: wherever one circuit specifies an output,"
            " the other has a don't-care"
            if free[1:]
            else f"there is nothing to compare: every output of `{free[0].name}`"
            " is always a don't-care",
            hint="`nandnet table` shows the don't-cares",
        )
    return not is_never(lambda gates, _, matter: gates.not_(matter), limits.at_most(_QUICK_STEPS))


def _replay(a: Design, b: Design, pairing: Pairing, miter: Design, found: Trace) -> Counterexample:
    """Run each circuit by itself on the trace."""
    trace = found.inputs
    inputs_a, inputs_b = trace[:, : a.input_bits], trace[:, list(pairing.inputs)]
    outputs_a, outputs_b = run_trace(a, inputs_a)[-1], run_trace(b, inputs_b)[-1]
    differ = outputs_a != outputs_b[list(pairing.outputs)]
    if may_be_open(a) or may_be_open(b):
        differ &= run_trace(miter, trace)[-1] > 0
    assert differ.any(), "a counterexample did not replay"
    bits_a = np.flatnonzero(differ).tolist()
    return Counterexample(
        a=behaviour(a, inputs_a, outputs_a, set(bits_a)),
        b=behaviour(b, inputs_b, outputs_b, {pairing.outputs[bit] for bit in bits_a}),
        notes=found.notes,
    )


def behaviour(circuit: Interface, inputs: Bits, outputs: Bits, differing: set[int]) -> Behaviour:
    values = IntRows(circuit.outputs).values(outputs)
    ranges = bit_ranges(circuit.outputs)
    return Behaviour(
        trace=tuple(map(IntRows(circuit.inputs).values, inputs)),
        outputs={name: values[name] for name in ranges if not differing.isdisjoint(ranges[name])},
    )

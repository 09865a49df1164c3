"""From two netlists to a verdict."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from nandnet.ir import FALSE, TRUE, Interface, Netlist, bit_ranges
from nandnet.logic.budget import Budget, Exhausted
from nandnet.logic.cells.dont_cares import care_set, masked
from nandnet.logic.graphs.aig import Aig
from nandnet.proof import clocked
from nandnet.proof.pairing import Pairing, pair_by_name, pair_by_position, side_by_side
from nandnet.proof.reachability import reachable_trace
from nandnet.proof.satisfy import Impossible, satisfy
from nandnet.proof.verdicts import Behaviour, Counterexample, Proved, Unknown, Verdict
from nandnet.runtime import IntRows
from nandnet.support import progress
from nandnet.support.arrays import Bits
from nandnet.support.errors import NandnetError, counted

DEFAULT_TIMEOUT = 300.0
DEFAULT_CYCLES = 32
_QUICK_STEPS = 4_000_000

_Finding = Proved | Unknown | Bits
"""A difference is first a trace of the shared inputs, as (cycles, bits)."""


def compare(
    a: Netlist,
    b: Netlist,
    *,
    by_position: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    cycles: int = DEFAULT_CYCLES,
    source_is_second: bool = False,
    stand_ins: Callable[[Budget], Sequence[Netlist]] | None = None,
) -> Verdict:
    """If a quick search fails, `stand_ins` gives an easier pair, proved equal to `a` and to `b`."""
    check_limits(timeout, cycles)
    budget = Budget.lasting(timeout)
    pairing = (pair_by_position if by_position else pair_by_name)(a, b)
    pairing = replace(pairing, second_goes_first=source_is_second)
    both = _where_both_care(side_by_side(a, b, pairing), a, b, pairing)
    found = _search(both, cycles, budget.at_most(_QUICK_STEPS) if stand_ins else budget)
    if stand_ins and not isinstance(found, Proved | np.ndarray):
        first, second = stand_ins(budget)
        easier = _where_both_care(side_by_side(first, second, pairing), first, second, pairing)
        found = _search(easier, cycles, budget)
    if isinstance(found, Proved) and (a.care or b.care):
        found = replace(found, only_where_specified=_leaves_some_out(a, b, pairing, cycles, budget))
    if found is None:
        found = Unknown(reason=f"no proof and no difference was found in {timeout:g} s")
    verdict = _replay(a, b, pairing, both, found) if isinstance(found, np.ndarray) else found
    is_whole = isinstance(verdict, Proved) and not verdict.only_where_specified
    return replace(verdict, notes=(*pairing.notes, *([] if is_whole else _on_dont_cares(a, b))))


def difference_in_edges(a: Interface, b: Interface) -> Counterexample | None:
    """Cycle by cycle the two may agree, but their cycles are not the same stretches of time."""
    if not (a.clock_edge and b.clock_edge) or a.clock_edge == b.clock_edge:
        return None
    first, second = (Behaviour(({port.name: 0 for port in x.inputs},), {}) for x in (a, b))
    reason = f"the first circuit acts on the {a.clock_edge} edge of its clock,"
    return Counterexample(
        a=first, b=second, reason=f"{reason} and the second on the {b.clock_edge} edge"
    )


def check_limits(timeout: float, cycles: int) -> None:
    if not timeout > 0:
        raise NandnetError(f"the timeout is {timeout}, and must be a number of seconds above 0")
    if cycles < 1:
        raise NandnetError(f"the number of cycles is {cycles}, and must be at least 1")


def _where_both_care(both: Netlist, a: Netlist, b: Netlist, pairing: Pairing) -> Netlist:
    """Two sides, with 0 on both wherever `a` or `b` has a don't-care."""
    if not (a.care or b.care):
        return both
    cares = side_by_side(care_set(a), care_set(b), pairing)
    of_a, of_b, state = np.split(cares.output_wires, [a.output_bits, 2 * a.output_bits])
    crossed = replace(cares, output_wires=np.concatenate([of_b, of_a, state]))
    return masked(masked(both, cares), crossed)


def _leaves_some_out(a: Netlist, b: Netlist, pairing: Pairing, cycles: int, budget: Budget) -> bool:
    """Whether some output may go uncompared. It is an error if all of them always do."""
    both, width = side_by_side(a, b, pairing), a.output_bits
    ones = np.concatenate([np.full(2 * width, TRUE), both.output_wires[2 * width :]])
    compared = _where_both_care(replace(both, output_wires=ones), a, b, pairing)

    def is_always(constant: int, budget: Budget) -> bool:
        wires = np.concatenate([np.full(width, constant), compared.output_wires[width:]])
        return isinstance(_search(replace(compared, output_wires=wires), cycles, budget), Proved)

    if is_always(FALSE, budget):
        raise NandnetError(
            "there is nothing to compare: wherever one circuit specifies an output,"
            " the other has a don't-care"
            if a.care and b.care
            else f"there is nothing to compare: every output of `{(a if a.care else b).name}`"
            " is always a don't-care",
            hint="`nandnet table` shows the don't-cares",
        )
    return not is_always(TRUE, budget.at_most(_QUICK_STEPS))


def _on_dont_cares(a: Netlist, b: Netlist) -> list[str]:
    whose = (
        "either circuit" if a.care and b.care else f"the {'first' if a.care else 'second'} circuit"
    )
    return [f"outputs were not compared where {whose} has a don't-care"] if a.care or b.care else []


def _search(both: Netlist, cycles: int, budget: Budget) -> _Finding | None:
    with suppress(Exhausted):
        return _clocked(both, cycles, budget) if both.registers else _combinational(both, budget)
    return None


def _combinational(both: Netlist, budget: Budget) -> _Finding:
    aig = Aig(both.input_bits)
    miter, _ = clocked.one_cycle(aig, both, aig.inputs, budget)
    found = satisfy(aig, miter, budget)
    return Proved(method=found.method) if isinstance(found, Impossible) else found[None]


def _clocked(both: Netlist, cycles: int, budget: Budget) -> _Finding:
    # No method may use up the time of those after it.
    with suppress(Exhausted):
        if (trace := clocked.random_trace(both, cycles, budget.share(0.2))) is not None:
            return trace
    obstacle = "the registers do not correspond"
    try:
        if clocked.equal_by_induction(both, budget.share(0.75)):
            return Proved(method="induction over corresponding registers")
    except Exhausted:
        obstacle = "the time ran out on matching the registers"
    with suppress(Exhausted):
        trace = reachable_trace(both, budget.share(0.5))
        return Proved(method="visiting every reachable state") if trace is None else trace
    return _search_cycles(both, cycles, obstacle, budget)


def _search_cycles(both: Netlist, cycles: int, obstacle: str, budget: Budget) -> _Finding:
    """Unroll twice as far each time, so that a shallow difference is found early."""
    reach = min(cycles, max(1, clocked.MAX_UNROLLED_GATES // both.wire_count))
    searched, limit = 0, "" if reach == cycles else ", which is as far as these circuits unroll"
    with progress.task("searching cycles", reach) as advance:
        try:
            while searched < reach:
                depth = min(reach, max(1, 2 * searched))
                if (trace := clocked.bounded_trace(both, depth, budget)) is not None:
                    return trace
                advance(depth - searched)
                searched = depth
        except Exhausted:
            if not searched:
                raise
            limit = ", which is as far as the time allowed"
    agree = f"the outputs agree for {counted(searched, 'cycle')} from the initial state"
    return Unknown(reason=f"{obstacle}; {agree}{limit}", cycles=searched)


def _replay(a: Netlist, b: Netlist, pairing: Pairing, both: Netlist, trace: Bits) -> Counterexample:
    """Run each circuit by itself on the trace, up to the first difference that matters."""
    inputs_a, inputs_b = trace[:, : a.input_bits], trace[:, list(pairing.inputs)]
    outputs_a, outputs_b = _run(a, inputs_a), _run(b, inputs_b)
    differ = outputs_a != outputs_b[:, list(pairing.outputs)]
    if a.care or b.care:
        differ &= np.not_equal(*np.hsplit(_run(both, trace), 2))
    assert differ.any(), "a counterexample did not replay"
    stop = int(differ.any(axis=1).argmax()) + 1
    bits_a = np.flatnonzero(differ[stop - 1]).tolist()
    bits_b = [pairing.outputs[bit] for bit in bits_a]
    return Counterexample(
        a=behaviour(a, inputs_a[:stop], outputs_a[stop - 1], set(bits_a)),
        b=behaviour(b, inputs_b[:stop], outputs_b[stop - 1], set(bits_b)),
    )


def _run(netlist: Netlist, inputs: Bits) -> Bits:
    cycles = clocked.run_cycles(netlist, iter(inputs.astype(np.uint64)[:, :, None]))
    return np.array([outputs[:, 0] & 1 for outputs in cycles], dtype=np.uint8)


def behaviour(netlist: Interface, inputs: Bits, outputs: Bits, differing: set[int]) -> Behaviour:
    values = IntRows(netlist.outputs).values(outputs)
    ranges = bit_ranges(netlist.outputs)
    return Behaviour(
        trace=tuple(map(IntRows(netlist.inputs).values, inputs)),
        outputs={name: values[name] for name in ranges if not differing.isdisjoint(ranges[name])},
    )

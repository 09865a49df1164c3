"""A design's assertions, proved under its assumptions, or a trace that breaks one.

A run counts up to the cycle in which an assumption first fails. So assumptions that no run can keep
would prove anything, and those are looked for.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import compress

import numpy as np

from nandnet.ir import (
    ASSERTIONS_LEFT_OUT,
    TRUE,
    Assertions,
    Bus,
    Cell,
    Design,
    Port,
    Register,
    Wire,
)
from nandnet.logic.budget import Exhausted
from nandnet.logic.cells.synthesis import synthesise
from nandnet.logic.cells.tables import TableCell
from nandnet.proof.clocked import bounded_trace, cone_of_influence
from nandnet.proof.equivalence import behaviour, compare, difference_in_edges
from nandnet.proof.questions import QuestionBuilder, run_trace
from nandnet.proof.satisfy import Impossible
from nandnet.proof.search import SearchLimits, Trace, search
from nandnet.proof.verdicts import Counterexample, Proved, Unknown, Verdict
from nandnet.support.errors import NandnetError, counted, summarise

_SOUGHT = "failure"
_VACUITY_STEPS = 2_000_000


def prove_assertions(assertions: Assertions, limits: SearchLimits) -> Verdict:
    design, checks = assertions.design, assertions.checks
    taken = [each for each in checks if not each.obstacle]
    notes = tuple(each for each in design.notes if not each.endswith(ASSERTIONS_LEFT_OUT))
    notes += tuple(
        f"{each.label} is not {'assumed' if each.is_assumption else 'checked'}: {each.obstacle}"
        for each in checks
        if each.obstacle
    )
    if all(each.is_assumption for each in taken):
        message = f"`{design.name}` has no assertion that can be checked"
        raise NandnetError("\n  ".join([message, *notes]))
    found = search(_Monitor(assertions).failures(), _SOUGHT, limits)
    verdict: Verdict
    if isinstance(found, Impossible):
        verdict = _proved(assertions, found.method, limits)
    else:
        verdict = _broken(assertions, found) if isinstance(found, Trace) else found
    return replace(verdict, notes=notes + verdict.notes)


def _proved(assertions: Assertions, method: str, limits: SearchLimits) -> Proved | Unknown:
    notes = _on_vacuity(assertions, limits)
    if any(_has_dont_cares(each.cell) for each in assertions.design.cells):
        found = search(_Monitor(assertions, frees_dont_cares=True).failures(), _SOUGHT, limits)
        if isinstance(found, Trace):
            return Unknown(reason="an assertion fails for some value of a don't-care", notes=notes)
        if isinstance(found, Unknown):
            return replace(found, notes=notes)
    asserted = [each for each in assertions.checks if not each.is_assumption]
    proved = tuple(each.label for each in asserted if not each.obstacle)
    if left := len(asserted) - len(proved):
        reason = f"{counted(left, 'assertion')} cannot be checked; the rest are proved, by {method}"
        return Unknown(reason=reason, notes=notes)
    if not _is_what_is_synthesised(assertions, limits):
        reason = "the assertions hold as a simulator reads the design, but synthesis skips some"
        return Unknown(reason=f"{reason} text, and its circuit is not proved equal", notes=notes)
    return Proved(method=method, assertions=proved, notes=notes)


def _is_what_is_synthesised(assertions: Assertions, limits: SearchLimits) -> bool:
    design, circuit = assertions.design, assertions.synthesised
    if not circuit or not circuit.outputs:
        return True
    checks = range(design.output_bits - len(assertions.checks), design.output_bits)
    wires = np.delete(design.output_wires, checks)
    simulated = replace(design, outputs=design.outputs[:-1], output_wires=wires, netlist=None)
    with suppress(NandnetError):  # Their ports differ.
        verdict = compare(circuit, simulated, limits)
        return isinstance(verdict, Proved) and not difference_in_edges(circuit, simulated)
    return False


def _broken(assertions: Assertions, found: Trace) -> Counterexample | Unknown:
    """Run the design by itself on the trace."""
    design, checks = assertions.design, assertions.checks
    outputs, own = run_trace(design, found.inputs), design.output_bits - len(checks)
    holds = outputs[:, own:] > 0
    broken = tuple(dict.fromkeys(each.label for each in compress(checks, ~holds[-1])))
    assert broken, "a trace did not replay"
    assert holds[:, [each.is_assumption for each in checks]].all(), "a trace broke an assumption"
    if any(each.is_assumption and each.obstacle for each in checks):
        reason = f"{summarise(broken)} can fail, unless an assumption that is left out forbids it"
        return Unknown(reason=reason)
    run = behaviour(design, found.inputs, outputs[-1], set(range(own)))
    return Counterexample(a=run, b=run, assertions=broken, notes=found.notes)


def _on_vacuity(assertions: Assertions, limits: SearchLimits) -> tuple[str, ...]:
    """Notes on the assumptions. It is an error if they cannot hold at all."""
    labels = [each.label for each in assertions.checks if each.is_assumption and not each.obstacle]
    if not labels:
        return ()
    runs, limits = _Monitor(assertions).valid_runs(), limits.at_most(_VACUITY_STEPS)
    gates, note = cache(lambda: cone_of_influence(synthesise(runs))), f"given {summarise(labels)}"

    def can_last(cycles: int) -> bool:
        if runs.registers:
            return bounded_trace(gates(), range(cycles - 1, cycles), limits.budget) is not None
        if isinstance(found := search(runs, "input", limits), Unknown):
            raise Exhausted
        return isinstance(found, Trace)

    with suppress(Exhausted):
        if not can_last(1):
            raise NandnetError(
                f"no input meets the assumptions, so they would prove anything: {summarise(labels)}"
            )
        if not runs.registers or can_last(limits.cycles):
            return (note,)
        longest = next(n for n in range(1, limits.cycles) if not can_last(n + 1))
        return note, f"no run keeps the assumptions for more than {counted(longest, 'cycle')}"
    return note, "no run was found that keeps the assumptions, so the proof may be vacuous"


class _Monitor(QuestionBuilder):
    """The design, and a register that says whether the assumptions have always held."""

    def __init__(self, assertions: Assertions, *, frees_dont_cares: bool = False) -> None:
        design, checks = assertions.design, assertions.checks
        super().__init__(design.name)
        if frees_dont_cares:
            self.place = self._with_free_dont_cares
        inputs = self.input(Port("inputs", design.input_bits))
        holds = self.add(design, inputs, "a")[0][-len(checks) :]
        self._asserted = [
            x for x, each in zip(holds, checks, strict=True) if not each.is_assumption
        ]
        self._is_valid = self.all(compress(holds, (each.is_assumption for each in checks)))
        if design.registers and self._is_valid != TRUE:
            so_far = Register("assumed", initial=1)
            self._is_valid = self.and_(self._is_valid, *self.register(so_far))
            self.set_next(so_far, [self._is_valid])

    def failures(self) -> Design:
        return self.asking([self.and_(self._is_valid, self.not_(x)) for x in self._asserted])

    def valid_runs(self) -> Design:
        return self.asking([self._is_valid])

    def _with_free_dont_cares(self, cell: Cell, inputs: Bus) -> Sequence[Wire]:
        values = self.cell(cell, inputs)
        if not isinstance(cell, TableCell) or not cell.has_dont_cares:
            return values
        choices = self.input(Port(f"choices {len(self._inputs)}", len(values)))
        return [*map(self.mux, cell.dont_cares(self, inputs), choices, values)]


def _has_dont_cares(cell: Cell) -> bool:
    return isinstance(cell, TableCell) and cell.has_dont_cares

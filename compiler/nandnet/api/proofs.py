"""`nandnet.verify` and `nandnet.solve`: what the user gave, as questions for `nandnet.proof`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nandnet import proof
from nandnet.api.circuits import PublicNetwork
from nandnet.api.designs import (
    ROUNDED_OUTPUTS,
    as_bits,
    as_design,
    check_has_logic,
    known_logic,
    may_round,
)
from nandnet.api.keywords import checks_keywords
from nandnet.api.loader import Circuit, as_written, load_circuit
from nandnet.frontend import BOOL
from nandnet.ir import (
    FALSE,
    TRUE,
    Assertions,
    Builder,
    Design,
    Netlist,
    Network,
    Port,
    no_such_port,
)
from nandnet.logic.budget import Budget
from nandnet.proof.equivalence import difference_in_edges
from nandnet.runtime import is_small
from nandnet.runtime.arguments import by_name, patterns
from nandnet.support.errors import NandnetError
from nandnet.support.files import read_text

Side = Design | Netlist | Network


@checks_keywords()
def verify(
    a: Circuit,
    b: Circuit | None = None,
    *,
    by_position: bool = False,
    timeout: float = proof.DEFAULT_TIMEOUT,
    cycles: int = proof.DEFAULT_CYCLES,
) -> proof.Verdict:
    """Prove two circuits equal, or find inputs on which they differ.

    Each is a Network, a Netlist, a `pathlib.Path`, or `.bool` text. Ports are paired by name,
    unless `by_position`. The answer is `Proved`, which alone is true, a `Counterexample`, or
    `Unknown` after `timeout` seconds. Clocked circuits that no other method decides are
    searched for `cycles` cycles from their initial state. Alone, `a` is a source with assertions,
    a claim such as `x + xy = x`, or an expression that is claimed to be always true.
    """
    from nandnet.api import replay

    if b is None:
        source = load_circuit(a)
        if read_assertions := getattr(_design_of(source), "read_assertions", None):
            return _prove_assertions(source, read_assertions(), timeout, cycles)
        a, b = _sides_of(source)
    first, second = (side for _, side in read_sides([a, b], lambda _, each: load_circuit(each)))
    limits = proof.SearchLimits.starting_now(timeout, cycles)
    if (difference := difference_in_edges(first, second)) is not None:
        return difference
    verdict = limits.within("difference", lambda: _compare(first, second, limits, by_position))
    if isinstance(verdict, proof.Counterexample):
        return replay.confirmed(verdict, (first, verdict.a.trace), (second, verdict.b.trace))
    if isinstance(verdict, proof.Proved):
        return replace(verdict, in_exact_arithmetic=any(map(may_round, (first, second))))
    return verdict


def _compare(
    first: Side, second: Side, limits: proof.SearchLimits, by_position: bool
) -> proof.Verdict:
    from nandnet.api import replay

    circuits, notes = [], []
    for which, circuit in (("first", first), ("second", second)):
        if isinstance(circuit, Network):
            check_has_logic(circuit)
        if isinstance(circuit, Network) and circuit.is_smooth:
            circuit, subject = as_bits(circuit) or (circuit, ROUNDED_OUTPUTS)
            notes.append(f"the {which} network is sigmoid: this verdict is about {subject}")
        circuits.append(circuit)
    verdict: proof.Verdict
    if any(isinstance(each, Network) and each.is_smooth for each in circuits):
        a, b = map(as_written, circuits)
        verdict = replay.sampled_difference(a, b, by_position=by_position, cycles=limits.cycles)
    else:
        one, other = _Logic(*circuits), _Logic(*circuits[::-1])
        verdict = proof.compare(
            one.design,
            other.design,
            limits,
            by_position=by_position,
            source_is_second=isinstance(circuits[0], Network),
            stand_ins=(lambda budget: (one.stand_in(budget), other.stand_in(budget)))
            if one.is_helped or other.is_helped
            else None,
        )
    return replace(verdict, notes=(*notes, *verdict.notes))


def _prove_assertions(
    source: Side, assertions: Assertions, timeout: float, cycles: int
) -> proof.Verdict:
    from nandnet.api import replay

    limits, design = proof.SearchLimits.starting_now(timeout, cycles), assertions.design
    verdict = limits.within("failure", lambda: proof.prove_assertions(assertions, limits))
    if isinstance(verdict, proof.Counterexample):
        unread = dict.fromkeys((port.name for port in source.inputs), 0)  # Such as a clock.
        run = replace(verdict.a, trace=tuple({**unread, **each} for each in verdict.a.trace))
        return replay.confirmed(replace(verdict, a=run, b=run), (design, run.trace))
    if isinstance(verdict, proof.Proved):
        return replace(verdict, in_exact_arithmetic=may_round(design))
    return verdict


def solve(
    circuit: Circuit,
    values: Mapping[str, int] | None = None,
    /,
    *,
    timeout: float = proof.DEFAULT_TIMEOUT,
    cycles: int = proof.DEFAULT_CYCLES,
    **named: int,
) -> proof.Solution | proof.Impossible | proof.Unknown:
    """Find inputs that give these outputs, or prove that there are none.

    The circuit is given as to `verify`. The values name outputs, and any inputs that are fixed.
    The answer is a `Solution`, which alone is true, `Impossible`, or `Unknown` after `timeout`
    seconds. `cycles` is as for `verify`.
    """
    from nandnet.api import replay

    source, values = load_circuit(circuit), by_name(values, named)
    if isinstance(source, Network):
        check_has_logic(source)
    fixed, wanted = _on(source.inputs, values), _on(source.outputs, values)
    for name in values:
        if name not in fixed and name not in wanted:
            raise no_such_port(source.outputs + source.inputs, str(name), "port")
    if not wanted:
        example = f", like {source.outputs[0].name}=1" if source.outputs else ""
        raise NandnetError("no output was given a value", hint=f"say what is wanted{example}")
    limits = proof.SearchLimits.starting_now(timeout, cycles)

    def search() -> proof.Solution | proof.Impossible | proof.Unknown:
        if design := known_logic(source):
            found = proof.solve(design, fixed, wanted, limits)
        else:
            assert isinstance(source, Network)
            found = replay.sampled_solution(source, fixed, wanted, cycles=cycles)
        return replace(found, notes=(*(design or source).notes, *found.notes))

    if isinstance(answer := limits.within("solution", search), proof.Solution):
        return replay.confirmed(answer, (source, answer.trace))
    if isinstance(answer, proof.Impossible):
        return replace(answer, in_exact_arithmetic=may_round(source))
    return answer


def read_sides(sources: Sequence[Any], read: Callable[[int, Any], Side]) -> list[tuple[Any, Side]]:
    """Each source of `verify`, and what `read` makes of it, given its number.

    Equations that need the other side's inputs become text that declares them.
    """
    found: list[tuple[Any, Side | NandnetError]] = []
    for number, source in enumerate(sources):
        try:
            found.append((source, read(number, source)))
        except NandnetError as error:
            found.append((source, error))
    for number, ((source, own), (_, other)) in enumerate(zip(found, found[::-1], strict=True)):
        if not isinstance(other, NandnetError) and _needs_names(own, other):
            with suppress(NandnetError):
                if text := _text_of(source):
                    names = filter(str.isidentifier, (port.name for port in other.inputs))
                    text = f"input {', '.join(names)}; {text}"
                    found[number] = text, read(number, text)
    sides = []
    for source, circuit in found:
        if isinstance(circuit, NandnetError):
            raise circuit
        sides.append((source, circuit))
    return sides


def _needs_names(own: Side | NandnetError, other: Side) -> bool:
    """Names that are only used, not declared, serve a side with fewer: `A & B` serves `AB`."""
    declares = isinstance(other, Network) or other.written.declares_inputs
    if isinstance(own, NandnetError):
        return declares or other.input_bits > 1
    is_open = not isinstance(own, Network) and not own.written.declares_inputs
    has_more = not {*own.source_names} <= {*other.source_names}
    return is_open and has_more and (declares or other.input_bits > own.input_bits)


def _text_of(source: Any) -> str | None:
    """A source is text, a path, a list of paths, or a circuit."""
    first = source[0] if isinstance(source, list) else source
    if isinstance(first, Path) and first.suffix.lower() in BOOL.suffixes:
        return read_text(first)
    return source if isinstance(source, str) else None


def _sides_of(claim: Side) -> tuple[Side, Side]:
    """Two circuits that are equal if a claim holds.

    In the second, each side has the other's value and the rest is 1, or no step of working differs.
    """
    from nandnet.frontend.language.equations import BARE_OUTPUT, CLAIM_OUTPUTS

    if tuple(claim.sink_names) not in (CLAIM_OUTPUTS, (BARE_OUTPUT,)):
        if (design := _design_of(claim)) and (steps := design.working):
            return steps, replace(steps, output_wires=np.full_like(steps.output_wires, FALSE))
        raise NandnetError(
            f"verify takes two circuits or one claim, and `{claim.name}` is a circuit",
            hint="give a second circuit, a source with assertions, or a claim such as"
            " `x + xy = x`; a lone name on the left of a claim needs brackets",
        )
    if claim.output_bits == 1:
        always = Builder(claim.name)
        always.sources_like(claim)
        always.sinks_like(claim, [TRUE])
        return claim, always.finish()
    gates = as_written(claim)
    netlist = gates.to_netlist() if isinstance(gates, PublicNetwork) else gates
    wires = np.array([*netlist.output_wires[-2::-1], TRUE])
    return claim, replace(netlist, output_wires=wires, care=None)


def _design_of(circuit: Side) -> Design | None:
    """What its source said, if it has one."""
    return circuit if isinstance(circuit, Design) else getattr(circuit, "design", None)


class _Logic:
    """One side as a design. The other side may be its source, which helps with a network."""

    def __init__(self, circuit: Side, other: Side) -> None:
        self._circuit = circuit
        self._source = as_design(other) if isinstance(other, Netlist) else _design_of(other)
        self.is_helped = isinstance(circuit, Network) and proof.may_help(circuit, self._source)
        if isinstance(circuit, Network) and (self.is_helped or is_small(circuit)):
            self.design = Design.of(PublicNetwork.of(circuit).to_netlist())
        else:
            self.design = as_design(circuit)

    def stand_in(self, budget: Budget) -> Design:
        if not (self.is_helped and isinstance(self._circuit, Network) and self.design.netlist):
            return self.design
        easier = proof.stand_in(self._circuit, self.design.netlist, self._source, budget)
        return Design.of(replace(easier, care=self.design.netlist.care))


def _on(ports: tuple[Port, ...], values: Mapping[str, Any]) -> dict[str, int]:
    found = {}
    for port in (port for port in ports if port.name in values):
        if (pattern := patterns(values[port.name], port)).ndim:
            raise NandnetError(f"solve takes one value of `{port.name}`, not an array")
        found[port.name] = port.value_of(int(pattern))
    return found

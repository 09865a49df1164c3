"""`nandnet.verify` and `nandnet.solve`: what the user gave, as questions for `nandnet.proof`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from nandnet import proof
from nandnet.api.circuits import PublicNetlist, PublicNetwork
from nandnet.api.designs import ROUNDED_OUTPUTS, as_bits, check_has_logic, known_logic
from nandnet.api.keywords import checks_keywords
from nandnet.api.loader import Circuit, as_written, load_circuit
from nandnet.frontend import BOOL
from nandnet.ir import FALSE, TRUE, Netlist, Network, Port, no_such_port
from nandnet.logic.budget import Budget
from nandnet.proof.equivalence import check_limits, difference_in_edges
from nandnet.runtime.arguments import by_name, patterns
from nandnet.support.errors import NandnetError
from nandnet.support.files import read_text

Side = PublicNetlist | PublicNetwork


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
    `Unknown` after `timeout` seconds. Clocked circuits whose registers do not correspond are
    searched for `cycles` cycles from their initial state. Alone, `a` is a claim such as
    `x + xy = x`, or an expression that is claimed to be always true.
    """
    from nandnet.api import replay

    if b is None:
        a, b = _sides_of(as_written(a))
    check_limits(timeout, cycles)
    first, second = (side for _, side in read_sides([a, b], lambda _, source: as_written(source)))
    if (difference := difference_in_edges(first, second)) is not None:
        return difference
    circuits, notes = [], []
    for which, circuit in (("first", first), ("second", second)):
        if isinstance(circuit, PublicNetwork):
            check_has_logic(circuit)
        if isinstance(circuit, PublicNetwork) and circuit.is_smooth:
            logic, subject = as_bits(circuit) or (circuit, ROUNDED_OUTPUTS)
            notes.append(f"the {which} network is sigmoid: this verdict is about {subject}")
            circuit = as_written(logic)
        circuits.append(circuit)
    verdict: proof.Verdict
    if any(isinstance(each, Network) and each.is_smooth for each in circuits):
        verdict = replay.sampled_difference(*circuits, by_position=by_position, cycles=cycles)
    else:
        netlists = [*map(_gates, circuits)]
        verdict = proof.compare(
            *netlists,
            by_position=by_position,
            timeout=timeout,
            cycles=cycles,
            source_is_second=isinstance(circuits[0], Network),
            stand_ins=_stand_ins(circuits, netlists),
        )
    if isinstance(verdict, proof.Counterexample):
        verdict = replay.confirmed(verdict, (first, verdict.a.trace), (second, verdict.b.trace))
    elif isinstance(verdict, proof.Proved):
        verdict = replace(verdict, in_exact_arithmetic=any(map(replay.may_round, (first, second))))
    return replace(verdict, notes=(*notes, *verdict.notes))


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
    seconds. For a clocked circuit, traces of up to `cycles` cycles are searched.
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
    check_limits(timeout, cycles)
    if design := known_logic(source):
        answer = proof.solve(design, fixed, wanted, timeout=timeout, cycles=cycles)
    else:
        assert isinstance(source, Network)
        answer = replay.sampled_solution(source, fixed, wanted, cycles=cycles)
    if isinstance(answer, proof.Solution):
        answer = replay.confirmed(answer, (source, answer.trace))
    elif isinstance(answer, proof.Impossible):
        answer = replace(answer, in_exact_arithmetic=replay.may_round(source))
    return replace(answer, notes=(design or source).notes)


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
    declares = not isinstance(other, Netlist) or other.written.declares_inputs
    if isinstance(own, NandnetError):
        return declares or other.input_bits > 1
    is_open = isinstance(own, Netlist) and not own.written.declares_inputs
    has_more = not {*own.source_names} <= {*other.source_names}
    return is_open and has_more and (declares or other.input_bits > own.input_bits)


def _text_of(source: Any) -> str | None:
    """A source is text, a path, a list of paths, or a circuit."""
    first = source[0] if isinstance(source, list) else source
    if isinstance(first, Path) and first.suffix.lower() in BOOL.suffixes:
        return read_text(first)
    return source if isinstance(source, str) else None


def _sides_of(claim: Side) -> tuple[Side, PublicNetlist]:
    """Two circuits that are equal if a claim holds.

    In the second, each side has the other's value and the rest is 1, or no step of working differs.
    """
    from nandnet.frontend.language.equations import BARE_OUTPUT, CLAIM_OUTPUTS

    if tuple(claim.sink_names) not in (CLAIM_OUTPUTS, (BARE_OUTPUT,)):
        if isinstance(claim, PublicNetlist) and claim.design and claim.design.working:
            steps = PublicNetlist.of(claim.design.working)
            return steps, replace(steps, output_wires=np.full_like(steps.output_wires, FALSE))
        raise NandnetError(
            f"verify takes two circuits or one claim, and `{claim.name}` is a circuit",
            hint="give a second circuit, or a claim such as `x + xy = x`; a lone name on the left"
            " of a claim needs brackets",
        )
    netlist = claim.to_netlist() if isinstance(claim, PublicNetwork) else claim
    wires = np.array([*netlist.output_wires[-2::-1], TRUE])
    return claim, replace(netlist, output_wires=wires, care=None)


def _gates(circuit: Side) -> Netlist:
    """A source's sums and tables get gates that are checked, not those that a compile makes."""
    if isinstance(circuit, PublicNetwork):
        return circuit.to_netlist()
    return (
        proof.reference_gates(circuit.design)
        if circuit.design and circuit.design.cells
        else circuit
    )


def _stand_ins(
    circuits: Sequence[Network | Netlist], netlists: Sequence[Netlist]
) -> Callable[[Budget], list[Netlist]] | None:
    """Each circuit may be the source of the other."""
    sources = [getattr(each, "design", None) for each in reversed(circuits)]
    helped = {
        side: (circuit, netlists[side], sources[side])
        for side, circuit in enumerate(circuits)
        if isinstance(circuit, Network) and proof.may_help(circuit, sources[side])
    }

    def find(budget: Budget) -> list[Netlist]:
        return [proof.stand_in(*helped[k], budget) if k in helped else netlists[k] for k in (0, 1)]

    return find if helped else None


def _on(ports: tuple[Port, ...], values: Mapping[str, Any]) -> dict[str, int]:
    found = {}
    for port in (port for port in ports if port.name in values):
        if (pattern := patterns(values[port.name], port)).ndim:
            raise NandnetError(f"solve takes one value of `{port.name}`, not an array")
        found[port.name] = port.value_of(int(pattern))
    return found

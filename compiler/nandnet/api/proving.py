"""`nandnet.verify`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from nandnet import proof
from nandnet.api.circuits import PublicNetlist, PublicNetwork
from nandnet.api.reading import Circuit, as_circuit, as_written, check_has_logic
from nandnet.api.rounding import ROUNDED_OUTPUTS, as_bits
from nandnet.api.sides import read_sides, sides_of
from nandnet.ir import Netlist, Network
from nandnet.logic.budget import Budget
from nandnet.proof.equivalence import check_limits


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
        a, b = sides_of(as_circuit(a))
    check_limits(timeout, cycles)
    first, second = (side for _, side in read_sides([a, b], lambda _, source: as_circuit(source)))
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
    return replace(verdict, notes=(*notes, *verdict.notes))


def _gates(circuit: PublicNetwork | PublicNetlist) -> Netlist:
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

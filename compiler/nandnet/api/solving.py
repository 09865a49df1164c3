"""`nandnet.solve`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nandnet import proof
from nandnet.api.circuits import PublicNetwork
from nandnet.api.reading import Circuit, as_design, given
from nandnet.ir import Network, Port, no_such_port
from nandnet.runtime.arguments import by_name, patterns
from nandnet.support.errors import NandnetError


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
    source = given(circuit)
    design, values = as_design(source), by_name(values, named)
    fixed, wanted = _on(design.inputs, values), _on(design.outputs, values)
    for name in values:
        if name not in fixed and name not in wanted:
            raise no_such_port(design.outputs + design.inputs, str(name), "port")
    if not wanted:
        example = f", like {design.outputs[0].name}=1" if design.outputs else ""
        raise NandnetError("no output was given a value", hint=f"say what is wanted{example}")
    answer = proof.solve(design, fixed, wanted, timeout=timeout, cycles=cycles)
    if isinstance(answer, proof.Solution) and not _holds_with_sigmoids(source, answer, wanted):
        answer = proof.Unknown(reason="the step form has a solution, on which the sigmoids fail")
    return replace(answer, notes=design.notes)


def _holds_with_sigmoids(
    circuit: Circuit, solution: proof.Solution, wanted: Mapping[str, int]
) -> bool:
    if not (isinstance(circuit, Network) and circuit.is_smooth):
        return True
    *_, outputs = map(PublicNetwork.of(circuit).stepper().step, solution.trace)
    return all(round(outputs[name]) == value for name, value in wanted.items())


def _on(ports: tuple[Port, ...], values: Mapping[str, Any]) -> dict[str, int]:
    found = {}
    for port in (port for port in ports if port.name in values):
        if (pattern := patterns(values[port.name], port)).ndim:
            raise NandnetError(f"solve takes one value of `{port.name}`, not an array")
        found[port.name] = port.value_of(int(pattern))
    return found

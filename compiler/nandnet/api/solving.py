"""`nandnet.solve`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nandnet import proof
from nandnet.api.reading import Circuit, as_design, check_has_logic, given, rounded_design
from nandnet.api.rounding import as_bits
from nandnet.ir import Network, Port, no_such_port
from nandnet.proof.equivalence import check_limits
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
    from nandnet.api import replay

    source, values = given(circuit), by_name(values, named)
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
    if isinstance(source, Network) and source.is_smooth:
        design = rounded_design(source, *found) if (found := as_bits(source)) else None
    else:
        design = as_design(source)
    if design:
        answer = proof.solve(design, fixed, wanted, timeout=timeout, cycles=cycles)
    else:
        assert isinstance(source, Network)
        answer = replay.sampled_solution(source, fixed, wanted, cycles=cycles)
    if isinstance(answer, proof.Solution):
        answer = replay.confirmed(answer, (source, answer.trace))
    return replace(answer, notes=(design or source).notes)


def _on(ports: tuple[Port, ...], values: Mapping[str, Any]) -> dict[str, int]:
    found = {}
    for port in (port for port in ports if port.name in values):
        if (pattern := patterns(values[port.name], port)).ndim:
            raise NandnetError(f"solve takes one value of `{port.name}`, not an array")
        found[port.name] = port.value_of(int(pattern))
    return found

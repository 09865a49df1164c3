"""`nandnet.solve`."""

from collections.abc import Mapping
from typing import Any

from nandnet import proof
from nandnet.api.reading import Circuit, as_design, given
from nandnet.ir import Port, no_such_port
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
    design, values = as_design(given(circuit)), by_name(values, named)
    fixed, wanted = _on(design.inputs, values), _on(design.outputs, values)
    for name in values:
        if name not in fixed and name not in wanted:
            raise no_such_port(design.outputs + design.inputs, str(name), "port")
    if not wanted:
        example = f", like {design.outputs[0].name}=1" if design.outputs else ""
        raise NandnetError("no output was given a value", hint=f"say what is wanted{example}")
    return proof.solve(design, fixed, wanted, timeout=timeout, cycles=cycles)


def _on(ports: tuple[Port, ...], values: Mapping[str, Any]) -> dict[str, int]:
    found = {}
    for port in (port for port in ports if port.name in values):
        if (pattern := patterns(values[port.name], port)).ndim:
            raise NandnetError(f"solve takes one value of `{port.name}`, not an array")
        found[port.name] = port.value_of(int(pattern))
    return found

"""The models of a BLIF file as one Wiring.

The top model takes in a copy of every model that it uses, whose inner wires are named
`model#copy.wire`: no name in a file can hold a `#`.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from graphlib import CycleError, TopologicalSorter

from nandnet.frontend.formats.wiring import Gate, Wiring
from nandnet.ir import MAX_GATES
from nandnet.support.errors import did_you_mean


@dataclass(frozen=True)
class BlifInstance:
    model: str
    connections: dict[str, str]
    line: int


@dataclass(frozen=True)
class BlifModel:
    wiring: Wiring[str]
    instances: list[BlifInstance] = field(default_factory=list)
    dont_cares: list[Gate[str]] = field(default_factory=list)
    """The gates after `.exdc`. One named like an output is 1 where that output does not matter."""


def flatten(models: dict[str, BlifModel], top: str) -> Wiring[str]:
    _check_hierarchy(models, top)
    flat, copies = models[top].wiring, Counter[str]()
    pending = list(models[top].instances)
    for instance in pending:
        copies[instance.model] += 1
        prefix = f"{instance.model}#{copies[instance.model]}."
        pending += _copy_into(flat, models[instance.model], instance.connections, prefix)
    return flat


def _copy_into(
    flat: Wiring[str], model: BlifModel, connections: dict[str, str], prefix: str
) -> Iterator[BlifInstance]:
    """Add a model's gates and latches, and give back its own instances, connected."""

    @cache
    def outer(name: str) -> str:
        return (connections.get(name) or prefix + name) if type(name) is str else flat.new_key()

    inner = model.wiring
    flat.edge = flat.edge or inner.edge
    flat.gates += [
        (outer(name), function, tuple(map(outer, operands)), line)
        for name, function, operands, line in inner.gates
    ]
    for state in (pin.keys[0] for pin in inner.registers):
        flat.latch(outer(state), outer(state), inner.latches[state].renamed(outer))
    for instance in model.instances:
        wires = {port: wire and outer(wire) for port, wire in instance.connections.items()}
        yield replace(instance, connections=wires)


def _check_hierarchy(models: dict[str, BlifModel], top: str) -> None:
    """Refuse unknown cells and ports, recursion, and too many copies, before any copying."""
    ports = {
        name: {pin.port.name for pin in model.wiring.inputs + model.wiring.outputs}
        for name, model in models.items()
        if model.instances or model.wiring.gates or model.wiring.latches
    }
    error, uses, reached = models[top].wiring.error, {}, [top]
    for name in reached:
        if name not in uses:
            uses[name] = [instance.model for instance in models[name].instances]
            reached += uses[name]
            for instance in models[name].instances:
                _check_instance(models[name].wiring, instance, ports)
    sizes: dict[str, int] = {}
    try:
        for name in TopologicalSorter(uses).static_order():
            wiring, instances = models[name].wiring, models[name].instances
            sizes[name] = 1 + len(wiring.gates) + len(wiring.latches)
            sizes[name] += sum(sizes[used] for used in uses[name])
            if instances and sizes[name] > MAX_GATES:
                message = f"the model `{name}` has more than {MAX_GATES:,} gates, the limit"
                raise error(message, instances[-1].line)
    except CycleError as cycle:
        path = cycle.args[1][::-1]
        line = next(each.line for each in models[path[0]].instances if each.model == path[1])
        raise error(f"the model `{path[0]}` contains itself: {' → '.join(path)}", line) from None


def _check_instance(
    wiring: Wiring[str], instance: BlifInstance, ports: dict[str, set[str]]
) -> None:
    name, line = instance.model, instance.line
    if name not in ports:
        hint = "add a .model with its logic, or write the circuit with only .names and .latch"
        raise wiring.error(f"unknown cell `{name}`", line, did_you_mean(name, ports) or hint)
    for port in instance.connections:
        if port not in ports[name]:
            hint = did_you_mean(port, ports[name]) or "write each connection as port=wire"
            raise wiring.error(f"the model `{name}` has no port `{port}`", line, hint)

"""The values that a picture shows: from the inputs, by name, to every unit."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from nandnet.arrays import Reals
from nandnet.errors import NandnetError
from nandnet.network import Model, forward
from nandnet.ports import Port, find_port, summarise


def is_smooth(model: Model) -> bool:
    return model.activation == "sigmoid" or model.linear_output


def source_values(model: Model, values: Mapping[str, float]) -> Reals:
    """The value of each source bit. A register that is not named has its initial value."""
    given = {register.name: register.initial for register in model.registers} | dict(values)
    ports = model.inputs + model.registers
    for name in sorted(given.keys() - {port.name for port in ports}):
        find_port(ports, name, "input")
    if missing := [port.name for port in ports if port.name not in given]:
        raise NandnetError(
            f"no value was given for {summarise([f'`{name}`' for name in missing])}",
            hint=f"give each input a value, like {missing[0]}=1",
        )
    bits = [bit for port in ports for bit in _bits(model, port, given[port.name])]
    return np.array(bits, dtype=np.float64)


def unit_values(model: Model, sources: Reals) -> list[float]:
    layers = forward.activations(model, sources[None])
    return [*sources.tolist(), *(float(value) for layer in layers for value in layer[0])]


def _bits(model: Model, port: Port, value: object) -> list[float]:
    if is_smooth(model) and port.width == 1:
        if not (isinstance(value, Real) and math.isfinite(value)):
            raise NandnetError(f"`{port.name}` takes one finite number")
        return [float(value)]
    if not isinstance(value, int | np.integer | np.bool_) or int(value) >> port.width:
        raise NandnetError(f"`{port.name}` takes one whole number from 0 to 2^{port.width} - 1")
    return [int(value) >> bit & 1 for bit in range(port.width)]

"""The values that a picture shows: from the inputs, by name, to every unit."""

from collections.abc import Mapping

import numpy as np

from nandnet.arrays import Reals
from nandnet.errors import NandnetError
from nandnet.network import Model, forward
from nandnet.packing import bits_of_integers
from nandnet.runtime.values import input_columns, integers, rows_of_columns


def source_values(model: Model, values: Mapping[str, float]) -> Reals:
    """The value of each source bit. A register that is not named has its initial value."""
    state: dict[str, float] = {register.name: register.initial for register in model.registers}
    named = (state.keys() & values.keys()) - {port.name for port in model.inputs}
    state |= {name: values[name] for name in named}
    columns, shape = input_columns(model, {k: v for k, v in values.items() if k not in named})
    held = [integers(state[register.name], register) for register in model.registers]
    if shape or any(value.ndim for value in held):
        raise NandnetError("a picture shows one value of each input, not an array")
    bits = (
        bits_of_integers(v.ravel(), r.width) for v, r in zip(held, model.registers, strict=True)
    )
    return np.hstack([rows_of_columns(model, columns, 1), *bits], dtype=np.float64).ravel()


def unit_values(model: Model, sources: Reals) -> list[float]:
    layers = forward.activations(model, sources[None])
    return [*sources.tolist(), *(float(value) for layer in layers for value in layer[0])]

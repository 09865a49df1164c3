"""A network from the weights and biases of its layers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from nandnet.frontend.models.signals import Signal
from nandnet.frontend.models.tracer import (
    Levels,
    Tracer,
    check_size,
    checked_levels,
    note_on_levels,
    with_doubt,
)
from nandnet.ir import (
    LINEAR,
    SIGMOID,
    Layer,
    Network,
    Port,
    activation_named,
    as_float64,
    distinct_names,
)
from nandnet.support.errors import NandnetError, counted

CLASS = "class"
"""The output that --argmax makes."""

Names = str | Sequence[str] | Mapping[str, int]
"""One bus's name, a name for each bit, or each bus's name and width."""


def to_network(
    layers: Iterable[Layer | Sequence[Any]],
    activation: str,
    *,
    inputs: Names | None,
    outputs: Names | None,
    levels: Levels | None,
    argmax: bool,
    name: str,
) -> Network:
    if not (checked := [_checked(layer, k) for k, layer in enumerate(layers)]):
        raise NandnetError("no layer was given", hint="give a list of (weights, biases) pairs")
    check_size(sum(layer.weights.nnz for layer in checked))
    count, pair = checked[0].weights.shape[1], checked_levels(levels)
    tracer = Tracer(named_ports(inputs or "x", count, "input"), knows_levels=levels is not None)
    tracer.notes.append(note_on_levels("input", pair))
    signal = Signal.of_units(0, (count,)).two_valued(*pair)
    for k, layer in enumerate(checked):
        if layer.weights.shape[1] != signal.size:
            raise NandnetError(
                f"layer {k} reads {counted(layer.weights.shape[1], 'value')}, and the layer before"
                f" it has {counted(signal.size, 'neuron')}",
                hint=_ROWS,
            )
        signal = tracer.dense(signal, layer.weights).shifted(layer.biases)
        is_last = argmax and k == len(checked) - 1
        kind = layer.activation or (LINEAR.name if is_last else activation)
        if kind == "sign":
            signal = tracer.sign(signal)
        elif not (is_last and kind in (LINEAR.name, SIGMOID.name)):  # Both keep the scores' order.
            signal = tracer.activated(signal, activation_named(kind))
    if argmax:
        signal = tracer.class_number(signal)
    names = outputs or (CLASS if argmax else "y")
    network = tracer.network(name, signal, named_ports(names, signal.size, "output"))
    return with_doubt(network, tracer.close_calls)


def named_ports(names: Names, count: int, role: str) -> tuple[Port, ...]:
    """Together they must hold `count` values."""
    if isinstance(names, str):
        names = {names: count}
    ports = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names, 1)
    hint = 'give a name for each, as ["a", "b"], or the widths of buses, as {"a": 4, "b": 4}'
    if not all(isinstance(k, str) and isinstance(n, int) and k and n > 0 for k, n in ports.items()):
        raise NandnetError(f"the {role}s cannot be {names!r}", hint=hint)
    if sum(ports.values()) != count:
        message = f"the model has {counted(count, role)}, and the names cover {sum(ports.values())}"
        raise NandnetError(message, hint=hint)
    return tuple(Port(*each) for each in ports.items())


def port_widths(sizes: Mapping[str, int], default: str) -> dict[str, int]:
    """A tensor's name that an exporter made up, such as `onnx::Gemm_0`, gives way to a default."""
    names = distinct_names([name if name.isidentifier() else default for name in sizes])
    return dict(zip(names, sizes.values(), strict=True))


_ROWS = "weights have a row for each neuron, as in PyTorch; transpose those of Keras"


def _checked(layer: Layer | Sequence[Any], k: int) -> Layer:
    """One neuron may be given as a vector and a number."""
    try:
        layer = layer if isinstance(layer, Layer) else Layer(*layer)
        weights, biases = as_float64(layer.weights), np.ravel(as_float64(layer.biases))
        weights = csr_array(weights[None] if weights.ndim == 1 else weights)
    except (TypeError, ValueError):
        raise NandnetError(
            f"layer {k} is not a matrix of weights and a vector of biases",
            hint="each layer is (weights, biases) or (weights, biases, activation)",
        ) from None
    if weights.shape[0] != len(biases) or 0 in weights.shape:
        raise NandnetError(
            f"layer {k} has weights of shape {weights.shape}, and biases of shape {biases.shape}",
            hint=_ROWS,
        )
    if not (np.isfinite(weights.data).all() and np.isfinite(biases).all()):
        raise NandnetError(f"a weight or a bias of layer {k} is NaN or infinite")
    return Layer(weights, biases, layer.activation)

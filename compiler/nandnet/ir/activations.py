"""What a neuron does with its sum. An entry here says how to compute, draw and export it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nandnet.support.arrays import Mask, Reals
from nandnet.support.errors import NandnetError


@dataclass(frozen=True, kw_only=True)
class Activation:
    name: str
    compute: Callable[[Reals], NDArray[Any]] = field(repr=False)
    is_relay: Callable[[Reals, Reals], Mask] = field(repr=False)
    """Which neurons of one input, given by weight and bias, only pass that input on."""
    legend: str
    """What a picture's legend says that such a neuron does."""
    shading: str
    """What the legend says of a coloured neuron."""
    outline: str = "circle"
    onnx_operators: tuple[str, ...]
    """Applied in turn. A comparison is with 0."""
    torch_module: str
    """A class of `torch.nn`, or of export/pytorch.py."""


def step(sums: Reals) -> NDArray[np.uint8]:
    return (sums > 0).view(np.uint8)


def sigmoid(sums: Reals) -> Reals:
    with np.errstate(over="ignore"):
        values: Reals = 1 / (1 + np.exp(-sums))
    return values


def relu(sums: Reals) -> Reals:
    return np.maximum(sums, 0)


def _fires_on_1_alone(weight: Reals, bias: Reals) -> Mask:
    return (bias <= 0) & (weight + bias > 0)


def _sums_to_its_input(weight: Reals, bias: Reals) -> Mask:
    return np.asarray((weight == 1) & (bias == 0))


STEP = Activation(
    name="step",
    compute=step,
    is_relay=_fires_on_1_alone,
    legend="fires when w·x + bias > 0",
    shading="firing",
    onnx_operators=("Greater", "Cast"),
    torch_module="Step",
)
SIGMOID = Activation(
    name="sigmoid",
    compute=sigmoid,
    is_relay=_fires_on_1_alone,
    legend="gives σ(w·x + bias)",
    shading="darker is nearer 1",
    onnx_operators=("Sigmoid",),
    torch_module="Sigmoid",
)
RELU = Activation(
    name="relu",
    compute=relu,
    is_relay=_sums_to_its_input,
    legend="gives max(0, w·x + bias)",
    shading="darker is larger",
    onnx_operators=("Relu",),
    torch_module="ReLU",
)
LINEAR = Activation(
    name="linear",
    compute=np.asarray,
    is_relay=_sums_to_its_input,
    legend="gives w·x + bias itself",
    shading="darker is larger",
    outline="square",
    onnx_operators=(),
    torch_module="Identity",
)
ACTIVATIONS = {each.name: each for each in (STEP, SIGMOID, RELU, LINEAR)}


def activation_named(name: str) -> Activation:
    if name not in ACTIVATIONS:
        raise NandnetError(f"there is no activation `{name}`", hint=f"use {', '.join(ACTIVATIONS)}")
    return ACTIVATIONS[name]

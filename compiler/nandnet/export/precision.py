"""The type of float that an export uses: float32, unless that could change what was promised.

A network of bits must give the same bits, whatever the order of its sums. An approximation must
keep its error, which was measured in float64.
"""

import numpy as np

from nandnet.ir import Approximated, Network
from nandnet.recovery import inexact_types
from nandnet.support.arrays import Reals
from nandnet.support.errors import NandnetError

_FLOAT32 = np.finfo(np.float32)
_RANDOM_POINTS = 256


def float_type(network: Network) -> type:
    return float_type_given(network, inexact_types(network))


def float_type_given(network: Network, faults: dict[str, str] | None) -> type:
    """`faults` are the network's `inexact_types`."""
    if faults is None:
        return np.float32 if _suits_float32(network) else np.float64
    if "float64" in faults:
        raise NandnetError(
            faults["float64"],
            hint="export it as .aig and compile that: the same function, with small whole weights",
        )
    return np.float64 if "float32" in faults else np.float32


def _suits_float32(network: Network) -> bool:
    """For a network of real values."""
    reach: Reals = abs(network.weights).sum(axis=1) + np.abs(network.biases)
    if reach.max(initial=0) > _FLOAT32.max / 2:
        return False
    if (goal := network.approximates) is None:
        return True
    drift = _float32_drift(network, _sensitive_points(network, goal))
    return goal.error + drift <= goal.promised_error


def _sensitive_points(network: Network, goal: Approximated) -> Reals:
    """(inputs, points): random ones, and one where each first neuron is steepest."""
    first, (low, high) = network.layers[0], np.transpose(goal.ranges)
    weights = first.weights.toarray()
    points = np.random.default_rng(0).uniform(low, high, (len(weights) + _RANDOM_POINTS, len(low)))
    sums = np.vecdot(weights, points[: len(weights)]) + first.biases
    points[: len(weights)] -= weights * (sums / np.vecdot(weights, weights).clip(1e-300))[:, None]
    return np.vstack([low, high, points.clip(low, high)]).T


def _float32_drift(network: Network, points: Reals) -> float:
    """How far rounding can move an output at these points, carried from layer to layer."""
    if np.abs(points).max() > _FLOAT32.max / 2:
        return np.inf
    unit = float(_FLOAT32.eps) / 2
    values, drift = points, unit * np.abs(points)
    for layer, activation in zip(network.layers, network.layer_activations, strict=True):
        weights, biases = layer.weights, layer.biases[:, None]
        roundings = np.diff(weights.indptr)[:, None] + 2
        error_bound = roundings * unit * (abs(weights) @ np.abs(values) + np.abs(biases))
        sums, error_bound = weights @ values + biases, error_bound + abs(weights) @ drift
        values, lowest, highest = (
            activation.compute(sums + way * error_bound) for way in (0, -1, 1)
        )
        # Runtimes compute a sigmoid to within a few roundings of 1, not of its own size.
        drift = np.maximum(values - lowest, highest - values) + 4 * unit * np.abs(values).max()
    return float(drift.max())

"""The type of float that an export uses, and a proof that it changes nothing that was promised.

A step network must give the same bits in float32, whatever the order of its sums. A neuron is safe
if its sums never round, as with all small whole weights, or if on every pattern of its inputs the
sum is further from 0 than rounding could move it.

An approximation must keep its error. Where float32 could break that, it stays in float64, in which
the error was measured.
"""

import numpy as np

from nandnet.ir import Approximated, Network, locate_neuron
from nandnet.logic.truth_tables import every_row
from nandnet.support.arrays import Indices, Mask, Reals
from nandnet.support.errors import NandnetError

MAX_ENUMERATED_FAN_IN = 16
_FLOAT32 = np.finfo(np.float32)
_SIGNIFICANT_BITS = 24
_SUMS_AT_ONCE = 1 << 20
_RANDOM_POINTS = 256


def float_type(network: Network) -> type:
    if (goal := network.approximates) is None:
        _check_float32(network)
        return np.float32
    drift = _float32_drift(network, _sensitive_points(network, goal))
    return np.float32 if goal.error + drift <= goal.promised_error else np.float64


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
    if max(_reach(network).max(), np.abs(points).max()) > _FLOAT32.max / 2:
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


def _check_float32(network: Network) -> None:
    """Refuse a network that float32 could change."""
    reach = _reach(network)
    _refuse(network, np.flatnonzero(reach > _FLOAT32.max / 2), "has weights too large for float32")
    if not network.has_only_steps:
        return
    rounding = np.flatnonzero(~_never_rounds(network, reach))
    fan_in = np.diff(network.weights.indptr)[rounding]
    _refuse(
        network,
        rounding[fan_in > MAX_ENUMERATED_FAN_IN],
        f"has sums that float32 rounds, and more than {MAX_ENUMERATED_FAN_IN} inputs:"
        " too many to prove that it still fires on the same ones",
    )
    for count in np.unique(fan_in).tolist():
        alike, size = rounding[fan_in == count], _SUMS_AT_ONCE >> count
        for neurons in np.split(alike, range(size, len(alike), size)):
            _refuse(
                network,
                neurons[_has_a_close_call(network, neurons, count)],
                "can have a sum so near 0 that float32 may round it to the other side",
            )


def _reach(network: Network) -> Reals:
    """For each neuron, how far from 0 a sum of some of its weights and its bias can be."""
    magnitude: Reals = abs(network.weights).sum(axis=1) + np.abs(network.biases)
    total: Reals = network.weights.sum(axis=1) + network.biases
    return (magnitude + np.abs(total)) / 2


def _never_rounds(network: Network, reach: Reals) -> Mask:
    """Whether all terms are multiples of a step so coarse that float32 holds every sum."""
    steps = np.maximum(np.ldexp(1.0, np.frexp(reach)[1] - _SIGNIFICANT_BITS), _FLOAT32.tiny)
    owners = np.repeat(np.arange(network.neuron_count), np.diff(network.weights.indptr))
    exact = np.fmod(network.biases, steps) == 0
    exact[owners[np.fmod(network.weights.data, steps[owners]) != 0]] = False
    return np.asarray(exact)


def _has_a_close_call(network: Network, neurons: Indices, fan_in: int) -> Mask:
    weights = network.weights[neurons].data.reshape(len(neurons), fan_in)
    biases = network.biases[neurons, None]
    patterns = every_row(fan_in).T
    magnitudes = np.abs(weights) @ patterns + np.abs(biases)
    # Each term is rounded once to be stored, and at most once in each addition.
    error_bound = (fan_in + 1) * (magnitudes * _FLOAT32.eps + _FLOAT32.tiny)
    return np.asarray(
        ((np.abs(weights @ patterns + biases) <= error_bound) & (magnitudes > 0)).any(1)
    )


def _refuse(network: Network, neurons: Indices, fault: str) -> None:
    if len(neurons):
        layer, row = locate_neuron(network, network.source_count + int(neurons[0]))
        raise NandnetError(
            f"neuron {row} of layer {layer} {fault}",
            hint="export it as .aig and compile that: the same function, with small whole weights"
            if network.has_only_steps
            else None,
        )

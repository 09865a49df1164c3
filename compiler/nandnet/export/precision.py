"""A proof that a step network gives the same bits in float32, whatever the order of its sums.

A neuron is safe if its sums never round, as with all small whole weights, or if on every pattern
of its inputs the sum is further from 0 than rounding could move it.
"""

import numpy as np

from nandnet.ir import Network, locate_neuron
from nandnet.logic.truth_tables import every_row
from nandnet.support.arrays import Indices, Mask, Reals
from nandnet.support.errors import NandnetError

MAX_ENUMERATED_FAN_IN = 16
_FLOAT32 = np.finfo(np.float32)
_SIGNIFICANT_BITS = 24
_SUMS_AT_ONCE = 1 << 20


def check_float32(network: Network) -> None:
    """Refuse a network that float32 could change."""
    reach = _reach(network)
    _refuse(network, np.flatnonzero(reach > _FLOAT32.max / 2), "has weights too large for float32")
    if not network.is_logic:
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
    doubt = (fan_in + 1) * (magnitudes * _FLOAT32.eps + _FLOAT32.tiny)
    return np.asarray(((np.abs(weights @ patterns + biases) <= doubt) & (magnitudes > 0)).any(1))


def _refuse(network: Network, neurons: Indices, fault: str) -> None:
    if len(neurons):
        layer, row = locate_neuron(network, network.source_count + int(neurons[0]))
        raise NandnetError(
            f"neuron {row} of layer {layer} {fault}",
            hint="export it as .aig and compile that: the same function, with small whole weights"
            if network.is_logic
            else None,
        )

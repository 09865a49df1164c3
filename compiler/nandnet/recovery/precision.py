"""Which types of number a network of bits is exact in, proved from its weights.

A partial sum, in whatever order it is added up, lies between the total of the neuron's negative
terms and that of its positive ones. If the type holds all that such sums can be, nothing rounds.
A term is a weight times at most the highest value of its source: 1 for a step, and for a ReLU what
recovering the network's logic proves.

Trained weights round in any type. A step still gives the same bit if its sum is always further
from 0 than rounding can move it.
"""

from dataclasses import dataclass
from typing import get_args

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import (
    LINEAR,
    NUMBER_TYPES,
    Matrix,
    Network,
    NumberType,
    Options,
    Precision,
    forward,
    locate_neuron,
)
from nandnet.logic.functions.margins import margins
from nandnet.recovery.logic import recover_logic
from nandnet.support.arrays import Indices, Mask, Reals, lowest_digits
from nandnet.support.errors import NandnetError

_FEW_INPUTS = 16


def inexact_types(network: Network) -> dict[str, str] | None:
    """Each type that is not proved exact, and why not. None if the values are not all whole."""
    if not (network.has_only_steps or _is_whole_logic(network)):
        return None
    sums = _sums(network)
    faults = {name: sums.fault(name) for name in NUMBER_TYPES}
    return {name: fault for name, fault in faults.items() if fault}


def exact_types(network: Network) -> list[str]:
    faults = inexact_types(network)
    return [name for name in get_args(Precision) if faults is not None and name not in faults]


def check_precision(network: Network, options: Options) -> None:
    """The mappers aim for the precision, and this holds them to it."""
    faults = inexact_types(network) if options.precision else None
    if faults and options.precision in faults:
        wider = [name for name in get_args(Precision) if name not in faults][-1:]
        ways = [f"--precision {name}" for name in wider]
        ways += ["--goal depth"] if options.goal == "flat" else []
        ways += ["--neurons threshold"] if options.neurons == "relu" else []
        raise NandnetError(
            f"--precision {options.precision} cannot be met: {faults[options.precision]}",
            hint=f"use {', or '.join(ways or ['--neurons nand'])}",
        )


@dataclass(frozen=True, eq=False)
class _SumBounds:
    """The neurons that some type may round. Each array has an entry for each."""

    network: Network
    neurons: Indices
    reach: Reals
    """How far from 0 a weight or a partial sum can be."""
    grain: Reals
    """A power of two that divides every term."""
    leeway: Reals
    """An error in each operation, relative to the reach, that cannot change a step's bit."""

    def fault(self, name: str) -> str | None:
        kind = NUMBER_TYPES[name]
        is_clear = self.leeway > np.maximum(1 / kind.whole, kind.finest / self.reach)
        is_safe = (_holds(kind, self.reach, self.grain) | is_clear) & (self.reach <= kind.largest)
        if is_safe.all():
            return None
        worst = int(np.where(is_safe, -1, self.reach).argmax())
        unit = self.network.source_count + int(self.neurons[worst])
        layer, row = locate_neuron(self.network, unit)
        if self.reach[worst] > kind.largest or self.grain[worst] >= 1:
            cause = f"may reach ±{self.reach[worst]:,.15g}, too large for {name} to hold every one"
        else:
            cause = f"may come so near 0 that {name} rounds them to the other side"
        return f"the sums of neuron {row} of layer {layer} {cause}"


def _is_whole_logic(network: Network) -> bool:
    is_signed = LINEAR in network.layer_activations[:-1]
    return network.gives_bits and not is_signed and forward.has_exact_sums(network)


def _sums(network: Network) -> _SumBounds:
    weights, biases, highest = network.weights, network.biases, _highest_values(network)
    magnitude = abs(weights) @ highest + np.abs(biases)
    reach = (magnitude + np.abs(weights @ highest + biases)) / 2
    if not highest.all():  # A weight must be held even if it is only ever multiplied by 0.
        reach = np.maximum(reach, abs(weights).max(axis=1).toarray())
    # Small whole numbers, which nearly all neurons have, suit every type.
    is_plain = (reach <= NUMBER_TYPES["int8"].whole) & (biases == np.rint(biases))
    fractions = np.flatnonzero(weights.data != np.rint(weights.data))
    is_plain[np.searchsorted(weights.indptr, fractions, side="right") - 1] = False
    neurons = np.flatnonzero(~is_plain)
    weights, biases, reach = weights[neurons], biases[neurons], reach[neurons]
    grain, leeway = lowest_digits(biases), np.zeros(len(neurons))
    np.minimum.at(grain, weights.tocoo().row, lowest_digits(weights.data))
    if network.has_only_steps:
        trained = np.flatnonzero(~_holds(NUMBER_TYPES["float32"], reach, grain))
        leeway[trained] = _harmless_error(weights[trained], biases[trained]) / reach[trained]
    return _SumBounds(network, neurons, reach, grain, leeway)


def _highest_values(network: Network) -> Reals:
    if network.has_only_steps:
        return np.ones(network.unit_count)
    if network.highest_values is not None:
        return network.highest_values
    prove = recover_logic(network).highest_values
    assert prove
    return prove()


def _holds(kind: NumberType, reach: Reals, grain: Reals) -> Mask:
    return (reach / kind.whole <= grain) & (grain >= kind.finest)


def _harmless_error(weights: Matrix, biases: Reals) -> Reals:
    """Each term is rounded once to be stored and once to be added, and 2 is a safety factor."""
    fan_in, margin = np.diff(weights.indptr), margins(weights, biases)
    # With no bias, the sum on no inputs is exactly 0. In any other, some weight acts as a bias.
    unbiased = np.flatnonzero((biases == 0) & (fan_in <= _FEW_INPUTS))
    entries = weights[unbiased].tocoo()
    others: Matrix = csr_array(weights[unbiased[entries.row]])
    others.data[others.indices == entries.col.repeat(np.diff(others.indptr))] = 0
    margin[unbiased] = np.inf
    np.minimum.at(margin, unbiased[entries.row], margins(others, entries.data))
    return np.asarray(margin / (4 * (fan_in + 1)))

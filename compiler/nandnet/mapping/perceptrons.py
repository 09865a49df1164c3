"""Every NAND gate is a perceptron.

A perceptron fires when w·x + b > 0. With the weights (-2, -2) and the bias 3:

    a  b    -2a - 2b + 3    fires
    0  0          3           1
    0  1          1           1
    1  0          1           1
    1  1         -1           0

That is NAND. In a NOT, both inputs are one wire, and the two weights add up to -4.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import FIRST_INPUT, TRUE, Interface, Matrix, Netlist
from nandnet.logic.cells.counting import Counting
from nandnet.support.arrays import Indices, Reals

NAND_WEIGHT, NAND_BIAS = -2.0, 3.0
RELAY_WEIGHT, RELAY_BIAS = 2.0, -1.0


@dataclass(frozen=True, eq=False)
class Neurons:
    """Neurons in topological order, not yet in layers. Units are numbered as in a Network."""

    interface: Interface
    weights: Matrix
    """Neurons × units."""
    biases: Reals
    output_units: Indices
    names: Mapping[str, int] = field(default_factory=dict)
    unfolded: "Neurons | None" = None
    """For the proof, the same with a row for each sum that these have multiplied out. Such a row
    has an odd weight, and its w·x + b is the sum's bit. Among ReLUs, it has 1/2 more bias."""
    counting: Counting | None = None
    """For the proof, how the design's sums were taken whole, if they were."""

    @property
    def source_count(self) -> int:
        return self.weights.shape[1] - self.weights.shape[0]


def perceptrons(netlist: Netlist) -> Neurons:
    """One neuron for each gate, and one with no inputs for each constant that is an output."""
    gates, sources = netlist.gate_count, netlist.first_gate - FIRST_INPUT
    constants = np.unique(netlist.output_wires[netlist.output_wires <= TRUE])
    count = gates + len(constants)
    units = np.arange(netlist.wire_count) - FIRST_INPUT
    units[constants] = sources + gates + np.arange(len(constants))
    entries = np.repeat(np.arange(gates), 2), units[netlist.operands.ravel()]
    return Neurons(
        netlist,
        csr_array((np.full(2 * gates, NAND_WEIGHT), entries), shape=(count, sources + count)),
        np.concatenate([np.full(gates, NAND_BIAS), np.where(constants == TRUE, 1.0, -1.0)]),
        units[netlist.output_wires],
        {name: int(units[wire]) for name, wire in netlist.names.items() if units[wire] >= 0},
    )

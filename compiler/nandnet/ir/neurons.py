"""Neurons that are not yet in layers: what a mapper gives, and what `layout` takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir.activations import STEP, Activation
from nandnet.ir.netlist import FIRST_INPUT, TRUE, Netlist
from nandnet.ir.network import Matrix
from nandnet.ir.ports import Interface
from nandnet.support.arrays import Indices, Mask, Reals


@dataclass(frozen=True, eq=False)
class Neurons:
    """In topological order. Units are numbered as in a Network: the sources, then the neurons."""

    interface: Interface
    weights: Matrix
    """Neurons × units."""
    biases: Reals
    output_units: Indices
    names: Mapping[str, int] = field(default_factory=dict)
    activation: Activation = STEP

    @classmethod
    def wired_like(cls, netlist: Netlist) -> Self:
        """A neuron for each gate, with a weight of 1 for each operand and no bias.

        After them comes a neuron with no inputs for each constant that is an output.
        """
        gates, sources = netlist.gate_count, netlist.source_count
        constants = np.unique(netlist.output_wires[netlist.output_wires <= TRUE])
        count = gates + len(constants)
        units = np.arange(netlist.wire_count) - FIRST_INPUT
        units[constants] = sources + gates + np.arange(len(constants))
        entries = np.repeat(np.arange(gates), 2), units[netlist.operands.ravel()]
        return cls(
            netlist,
            csr_array((np.ones(2 * gates), entries), shape=(count, sources + count)),
            np.concatenate([np.zeros(gates), np.where(constants == TRUE, 1.0, -1.0)]),
            units[netlist.output_wires],
            {name: int(units[wire]) for name, wire in netlist.names.items() if units[wire] >= 0},
        )

    @property
    def source_count(self) -> int:
        return self.weights.shape[1] - self.weights.shape[0]

    def rearranged(self, origins: Indices, **changes: Any) -> Self:
        """With other rows, which are copies of the old rows `origins`, or new where that is -1."""
        return replace(self, **changes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Unfolded(Neurons):
    """A mapper's witness: its neurons before any sum was folded into those that read it."""

    is_sum: Mask
    """The rows whose w·x + b is itself a bit, with no activation."""

    def rearranged(self, origins: Indices, **changes: Any) -> Self:
        return replace(self, is_sum=np.append(self.is_sum, False)[origins], **changes)

"""A whole network as one cell of a design, which becomes gates only if they are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nandnet.ir import TRUE, Builder, Bus, Cell, Design, DesignBuilder, Netlist, Network, Wire
from nandnet.mapping.recovery import recover_logic
from nandnet.support.arrays import Bits


@dataclass(frozen=True, eq=False)
class NetworkCell(Cell):
    network: Network

    @property
    def output_bits(self) -> int:
        return len(self.network.output_units)

    def to_gates(self, builder: Builder, inputs: Bus, *, shallow: bool) -> Sequence[Wire]:
        if max(inputs, default=TRUE) <= TRUE:
            return list(self.evaluate(np.array([inputs], dtype=np.uint8))[0].tolist())
        return builder.sinks_of(self._netlist, inputs)

    def evaluate(self, vectors: Bits) -> Bits:
        from nandnet.mapping.relu.recovery import output_bits

        return output_bits(self.network, vectors)

    def as_design(self) -> Design:
        builder = DesignBuilder(self.network.name)
        builder.sinks_like(self.network, builder.cell(self, builder.sources_like(self.network)))
        return builder.design()

    @cached_property
    def _netlist(self) -> Netlist:
        return recover_logic(self.network).netlist

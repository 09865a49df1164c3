"""From a network's weights back to logic.

The fast evaluator, the prover and the netlist writers all start here, so they see what was
emitted, edited or trained, and never the netlist that it came from.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from nandnet.ir import Builder, Bus, Cell, Design, DesignBuilder, Netlist, Network, Wire
from nandnet.recovery.steps import Logic, step_logic
from nandnet.support.arrays import Bits
from nandnet.support.errors import NandnetError


def as_netlist(circuit: Netlist | Network) -> Netlist:
    return circuit if isinstance(circuit, Netlist) else recover_logic(circuit).netlist


def recover_logic(network: Network) -> Logic:
    if network.has_real_ports or network.is_smooth:
        harden = "for its logic, add `--neurons nand`; for its step form, use net.to_step()"
        raise NandnetError(
            f"this {network.activation} network computes real numbers, not logic",
            hint=None if network.has_real_ports else harden,
        )
    if not network.has_only_steps:
        from nandnet.recovery.relus import recover_gates

        return recover_gates(network)
    return step_logic(network)


@dataclass(frozen=True, eq=False)
class NetworkCell(Cell):
    """A whole network as one cell of a design, which becomes gates only if they are asked for."""

    network: Network

    @property
    def output_bits(self) -> int:
        return len(self.network.output_units)

    def to_gates(self, builder: Builder, inputs: Bus, *, shallow: bool) -> Sequence[Wire]:
        return builder.sinks_of(self._netlist, inputs)

    def evaluate(self, vectors: Bits) -> Bits:
        from nandnet.recovery.relus import output_bits

        return output_bits(self.network, vectors)

    def as_design(self) -> Design:
        builder = DesignBuilder(self.network.name)
        builder.sinks_like(self.network, builder.cell(self, builder.sources_like(self.network)))
        return builder.design()

    @cached_property
    def _netlist(self) -> Netlist:
        return recover_logic(self.network).netlist

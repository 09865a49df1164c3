"""From a network's weights back to logic.

The fast evaluator, the prover and the netlist writers all start here, so they see what was
emitted, edited or trained, and never the netlist that it came from. Relays vanish. Any weights
will do: a float is a fraction, so each neuron is an inequality over whole numbers, exactly.
Networks with ReLU or linear layers are read by `relu.recovery`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from nandnet.ir import Builder, Netlist, Network, Wire
from nandnet.logic.cells.sums import Term
from nandnet.mapping.perceptrons import NAND_BIAS, NAND_WEIGHT
from nandnet.mapping.sums import NeuronBuilder
from nandnet.support.arrays import Indices, Reals
from nandnet.support.errors import NandnetError

_NAND_ROWS = ([NAND_WEIGHT, NAND_WEIGHT], [2 * NAND_WEIGHT])

AtLeast = Callable[[Iterable[Term], int], Wire]
"""Makes the wire that tells whether a sum of weight · wire reaches a threshold."""


@dataclass(frozen=True, eq=False)
class Logic:
    netlist: Netlist
    wires: Indices
    """The wire that equals each unit, or -1 where the netlist has no need of one."""
    highest_values: Callable[[], Reals] | None = None
    """Unless all units are steps: for each, a value that it is proved not to pass."""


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
        from nandnet.mapping.relu.recovery import recover_gates

        return recover_gates(network)
    builder = Builder(network.name)
    sources = builder.sources_like(network)
    wires = rebuild_neurons(network, builder, sources, NeuronBuilder(builder).at_least)
    builder.sinks_like(network, wires[network.output_units].tolist())
    netlist, renumbered = builder.finish_with_wires()
    return Logic(netlist, renumbered[wires])


def rebuild_neurons(
    network: Network, builder: Builder, sources: Sequence[Wire], at_least: AtLeast
) -> Indices:
    """The builder's wire for each unit of a step network."""
    # Number the units that are not relays, and let every reader see through the relays.
    computes = np.concatenate([np.ones(network.source_count, dtype=np.bool_), ~network.relays])
    numbers = (np.cumsum(computes, dtype=np.int32) - 1)[network.origins()]
    gates = np.flatnonzero(~network.relays)
    rows = network.weights[gates]
    offsets, data = rows.indptr.tolist(), rows.data.tolist()
    read, wires = numbers[rows.indices].tolist(), list(sources)
    for start, stop, bias in zip(
        offsets, offsets[1:], network.biases[gates].tolist(), strict=False
    ):
        if bias == NAND_BIAS and data[start:stop] in _NAND_ROWS:
            wires.append(builder.nand(wires[read[start]], wires[read[stop - 1]]))
        else:
            *weights, whole_bias = _whole([*data[start:stop], bias])
            operands = map(wires.__getitem__, read[start:stop])
            wires.append(at_least(zip(weights, operands, strict=True), 1 - whole_bias))
    return np.array(wires, dtype=np.int32)[numbers]


def _whole(values: list[float]) -> list[int]:
    """Whole numbers in the same proportions."""
    if all(map(float.is_integer, values)):
        return list(map(int, values))
    fractions = [value.as_integer_ratio() for value in values]
    scale = max(denominator for _, denominator in fractions)  # all are powers of two
    return [top * (scale // bottom) for top, bottom in fractions]

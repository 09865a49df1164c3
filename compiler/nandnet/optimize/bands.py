"""Running a pass on a deep netlist in bands of levels, each of which has inputs of its own.

aigverse cannot take any depth. And its passes leave no witness, so SAT must prove them, which is
quick in a shallow band but not in a long chain, where many wires are almost always 0.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nandnet.ir import FALSE, TRUE, Bands, Builder, Netlist
from nandnet.layout import closed_gates

_LEVELS = 80


def in_bands(run: Callable[[Netlist], Netlist], netlist: Netlist) -> Netlist:
    if (levels := netlist.levels()).max() <= 2 * _LEVELS:
        return run(netlist)
    a, b = netlist.operands.T
    origins = np.r_[
        np.arange(netlist.first_gate),
        np.where(a == b, a, np.arange(netlist.first_gate, netlist.wire_count)),
    ]
    bands = (levels + netlist.gate_count) // _LEVELS  # The borders move from one pass to the next.
    read = origins[netlist.operands]
    crosses = (bands[read] < bands[netlist.first_gate :, None]) & (read >= netlist.first_gate)
    cuts = np.unique(read[crosses]).tolist()

    builder = Builder(netlist.name)
    wires = [FALSE, TRUE, *builder.sources_like(netlist)]
    sources = dict(zip(cuts, builder.cut(tuple(map(str, cuts))), strict=True))
    negated = (read != netlist.operands).tolist()
    for gate in zip(read.tolist(), negated, crosses.tolist(), strict=True):
        operands = (
            (sources[wire] if is_cut else wires[wire], is_not)
            for wire, is_not, is_cut in zip(*gate, strict=True)
        )
        wires.append(builder.nand(*(builder.not_(x) if is_not else x for x, is_not in operands)))
    builder.sinks_like(netlist, (wires[wire] for wire in [*netlist.output_wires.tolist(), *cuts]))
    after = run(before := builder.finish())
    return replace(closed_gates(after).pruned(), witness=Bands(before, after))

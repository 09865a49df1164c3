"""Logic that is built twice, further apart than the annealer's windows can see.

A loop or a wide word in the source leaves many equal gates, and bits that are always 0. A SAT
sweep merges those. Wide ANDs may have most operands in common but no gate, until regrouped.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial, reduce
from itertools import groupby

import numpy as np

from nandnet.ir import FALSE, Builder, Merges, Netlist, Options, Wire
from nandnet.layout import layers_matter
from nandnet.logic.budget import Budget
from nandnet.logic.effort import annealing_effort
from nandnet.logic.graphs.aig import Aig, Literal
from nandnet.logic.sat.sweeping import quick_sweep
from nandnet.optimize.annealer import Annealer, Objective

_MOVES_PER_GATE, _TEMPERATURE = 3, 0.1
_WIDE = 6
"""Operands. The annealer regroups narrower ANDs itself."""
_LESS, _MUCH_LESS = 0.95, 0.8


def without_redundancy(netlist: Netlist, options: Options) -> Netlist:
    """Swept for as long as that removes much."""
    effort = annealing_effort(options.opt, netlist.gate_count, options.layout == "layered")
    if not effort.sweeping_steps:
        return netlist
    any_depth = not layers_matter(options)
    annealer, netlist = Annealer(effort, advance=lambda _moves: None), simplified(netlist)

    def if_smaller(result: Netlist, share: float) -> Netlist:
        return result.after(netlist) if _nands(result) < share * _nands(netlist) else netlist

    while True:
        before = _nands(netlist)
        # Where a few moves clear much away, the sweep gets far easier questions. But they break up
        # the chains that rebalancing looks for.
        if any_depth:
            moves = _MOVES_PER_GATE * before
            annealed, _ = annealer.run(netlist, Objective.GATES, moves, _TEMPERATURE)
            netlist = if_smaller(annealed, _MUCH_LESS)
        netlist = if_smaller(swept(netlist, effort.sweeping_steps, any_depth=any_depth), 1)
        if _nands(netlist) >= _LESS * before:
            return if_smaller(regrouped(netlist), _LESS) if any_depth else netlist


def simplified(netlist: Netlist) -> Netlist:
    """Without names, dead gates and double negations, as any step of the optimiser is already."""
    if netlist.steps:
        return netlist
    builder = Builder(netlist.name)
    builder.sinks_like(netlist, builder.sinks_of(netlist, builder.sources_like(netlist)))
    return builder.finish()


def _nands(netlist: Netlist) -> int:
    """Not counting NOTs."""
    return int(np.count_nonzero(np.not_equal(*netlist.operands.T)))


def swept(netlist: Netlist, steps: int, *, any_depth: bool = False) -> Netlist:
    """Of equal gates the shallowest stays, or at `any_depth` whichever leaves the fewest."""
    aig = Aig(netlist.source_count)
    sinks = aig.sinks_of(netlist, aig.inputs)
    equals = quick_sweep(aig, Budget(steps=steps))
    if equals == [*range(0, 2 * len(aig), 2)]:
        return netlist

    def merged(order: list[int]) -> Netlist:
        builder = Builder(netlist.name)
        wires = dict(enumerate([FALSE, *builder.sources_like(netlist)]))

        def wire(literal: Literal) -> Wire:
            return builder.literal(wires, equals[literal >> 1] ^ literal & 1)

        for gate in order:
            if (first := equals[gate]) >> 1 not in wires:
                both = builder.and_(wire(aig.fanin0[gate]), wire(aig.fanin1[gate]))
                wires[first >> 1] = builder.not_(both) if first & 1 else both
        builder.sinks_like(netlist, map(wire, sinks))
        return builder.finish()

    preferences = [[], sinks, sinks[::-1]] if any_depth else [[]]
    orders = (_in_order(aig, len(netlist.cut_points), each) for each in preferences)
    return replace(min(map(merged, orders), key=_nands), witness=Merges(np.array(equals) >> 1))


def _in_order(aig: Aig, kept: int, sinks: list[Literal]) -> list[int]:
    """The gates by the last kept wire that they read, the first sink that needs them, and level.

    A gate is replaced by one that comes before it, so none closes a loop through a kept wire.
    """
    last_kept, levels = [0] * (aig.first_gate - kept) + [*range(1, kept + 1)], [0] * aig.first_gate
    fanins = {gate: (aig.fanin0[gate] >> 1, aig.fanin1[gate] >> 1) for gate in aig.gates}
    for a, b in fanins.values():
        last_kept.append(max(last_kept[a], last_kept[b]))
        levels.append(1 + max(levels[a], levels[b]))
    first_sink: dict[int, int] = {}
    for place, sink in enumerate(sinks):
        first_sink |= dict.fromkeys(aig.cone([sink], first_sink), place)
    return sorted(aig.gates, key=lambda x: (last_kept[x], first_sink.get(x, len(sinks)), levels[x]))


def regrouped(netlist: Netlist) -> Netlist:
    """Each wide AND takes its most used operands first, so that others can share those gates."""
    aig = Aig(netlist.source_count)
    sinks = aig.sinks_of(netlist, aig.inputs)
    wide = _wide_ands(aig, sinks)
    readers = defaultdict[Literal, list[int]](list)
    for gate, operands in wide.items():
        for operand in operands:
            readers[operand].append(gate)

    builder = Builder(netlist.name)
    wires = [FALSE, *builder.sources_like(netlist)]
    wire = partial(builder.literal, wires)
    for gate in aig.gates:
        groups = [[aig.fanin0[gate], aig.fanin1[gate]]]
        if any(len(readers[x]) > 1 for x in wide.get(gate, ())):
            operands = sorted(wide[gate], key=lambda x: (-len(readers[x]), readers[x], x))
            groups = [list(group) for _, group in groupby(operands, readers.get)]
        wires.append(reduce(builder.and_, (builder.all(map(wire, group)) for group in groups)))
    builder.sinks_like(netlist, map(wire, sinks))
    return builder.finish()


def _wide_ands(aig: Aig, sinks: list[Literal]) -> dict[int, list[Literal]]:
    """By its last gate, the operands of each tree of ANDs whose other gates nothing else reads."""
    fanout = Counter(literal >> 1 for literal in (*aig.fanin0, *aig.fanin1, *sinks))
    trees: dict[int, list[Literal]] = {}

    def operands(literal: Literal) -> list[Literal]:
        is_inner = not literal & 1 and fanout[literal >> 1] == 1 and literal >> 1 in trees
        return trees.pop(literal >> 1) if is_inner else [literal]

    for gate in aig.gates:
        fewer, trees[gate] = sorted(map(operands, (aig.fanin0[gate], aig.fanin1[gate])), key=len)
        trees[gate] += fewer
    return {gate: each for gate, each in trees.items() if len(each) >= _WIDE}

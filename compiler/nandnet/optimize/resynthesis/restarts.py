"""Rewiring several starts side by side, by successive halving.

The size of a start says little about where it will end. So each hopeful one is rewired briefly, the
better half go on for longer, and half of the effort is left for the winner.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice

import numpy as np

from nandnet.ir import Netlist, Options
from nandnet.layout import estimated_cost
from nandnet.logic.effort import RewiringEffort
from nandnet.logic.functions.specification import Specification
from nandnet.optimize.resynthesis.rewiring import Stage, rewire
from nandnet.support.packing import word_count

_HOPELESS = 3
"""A start so many times larger than another is not tried."""
_MOVES_PER_GATE_FOR_A_TRIAL = 64
_STAGES, _LAST_TEMPERATURE = 16, 0.15
_PULL = {"size": 2.0, "depth": 4.0}
_SHARE_OF_PULLING = 0.35


def best_of(
    starts: Sequence[Netlist],
    specification: Specification,
    effort: RewiringEffort,
    options: Options,
) -> Netlist:
    """The cheapest netlist that the starts lead to."""
    cost = partial(estimated_cost, options=options)

    def rewired(netlist: Netlist, share: float, seed: int) -> Netlist:
        stages = _schedule(int(share * _moves(netlist, effort)), netlist.gate_count, options)
        result = rewire(netlist, specification, stages, seed, effort.backend)
        return min(result, netlist, key=cost)

    least = min(netlist.gate_count for netlist in starts)
    field = sorted((each for each in starts if each.gate_count <= _HOPELESS * least), key=cost)
    moves_per_gate = _moves(field[0], effort) // max(1, field[0].gate_count)
    if not moves_per_gate:
        return field[0]
    count = min(effort.most_starts, 1 + moves_per_gate // _MOVES_PER_GATE_FOR_A_TRIAL)
    field, rounds = list(islice(cycle(field), count)), (count - 1).bit_length()
    for _ in range(rounds):
        share = 1 / (2 * rounds * len(field))
        tried = (rewired(netlist, share, seed) for seed, netlist in enumerate(field, len(field)))
        field = sorted(tried, key=cost)[: (len(field) + 1) // 2]
    return rewired(field[0], 0.5 if rounds else 1, seed=1)


def _moves(netlist: Netlist, effort: RewiringEffort) -> int:
    """A move passes over every gate, and has overheads worth 60 gates and 32 words."""
    gates, words = netlist.gate_count, word_count(1 << netlist.source_count)
    return min(effort.moves_per_gate * gates, int(effort.steps) // ((gates + 60) * (words + 32)))


def _schedule(moves: int, gates: int, options: Options) -> Iterator[Stage]:
    """Where layers matter, gates are first pulled to early levels, which settles the depth."""
    hot = 0.1 * math.log2(2 + moves / max(1, gates))  # A longer run can recover from more.
    pull = _PULL[options.goal]
    if options.layout == "layered":
        yield from _cooling(_SHARE_OF_PULLING * moves, 2 * hot, pull)
        yield from _cooling((1 - _SHARE_OF_PULLING) * moves, hot, counts_relays=True)
    elif options.goal == "depth":
        yield from _cooling(moves, 2 * hot, pull)
    else:
        yield from _cooling(moves, hot)


def _cooling(
    moves: float, hot: float, pull: float = 0.0, counts_relays: bool = False
) -> list[Stage]:
    temperatures = np.linspace(hot, _LAST_TEMPERATURE, _STAGES).tolist()
    stage = partial(Stage, moves=math.ceil(moves / _STAGES), pull=pull, counts_relays=counts_relays)
    return [stage(temperature=each) for each in temperatures]

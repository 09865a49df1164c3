"""Splitting a netlist into regions that can be annealed side by side, and merging them again.

A region is a run of gates in depth-first order. What it reads from elsewhere is an input, at a
fixed level. What is read elsewhere is held by outputs, at the first and last levels of those reads,
so that the region knows which of its gates and relays would stay anyway. A gate that another region
reads may not move to a later level. The split depends on the netlist alone, never on the machine.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nandnet.logic.effort import AnnealingEffort
from nandnet.optimize.levelled_netlist import INFINITY, NONE, LevelledNetlist, literals_of
from nandnet.support.arrays import Indices

_OFTEN = 4
_GOLDEN_SECTION = 0.382
"""Shifts by this share of a region never bring a border back to where it was."""


@dataclass(frozen=True, eq=False)
class Region:
    netlist: LevelledNetlist
    context: Indices
    """For each input, its fanins if those are inputs too, and else NONE."""
    inputs: Indices
    """The whole netlist's node for the constant and for each input."""
    outputs: Indices
    """The whole netlist's literal for each output."""


def borders(gates: int, round_number: int, effort: AnnealingEffort) -> list[int]:
    """Where one round's regions start, and the last ends. Each round shifts them."""
    if gates < effort.fewest_to_split:
        return [0, gates]
    count = 2 * -(-gates // (2 * effort.region_gates))
    starts = (np.arange(count) + round_number * _GOLDEN_SECTION % 1) * gates / count
    return sorted({0, *starts.astype(int).tolist(), gates})


def split(whole: LevelledNetlist, bounds: Sequence[int]) -> Iterator[Region]:
    """The region of each run of gates between two borders. The gates must be in order."""
    first, (literals, levels) = whole.first_gate, whole.reads()
    homes = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    readers = np.concatenate([homes.repeat(2), np.full(len(whole.outputs), NONE)])
    latest = _Highest(literals, levels, readers, 2 * len(whole.levels))
    earliest = _Highest(literals, INFINITY - levels, readers, 2 * len(whole.levels))
    surroundings = [_inputs(whole, start, stop) for start, stop in pairwise(bounds)]
    is_input = np.zeros(len(whole.levels), dtype=np.bool_)
    is_input[np.concatenate([inputs for inputs, _ in surroundings])] = True

    for number, (inputs, known) in enumerate(surroundings):
        gates = first + np.arange(bounds[number], bounds[number + 1])
        nodes = np.concatenate([inputs, gates])
        literals = literals_of(nodes)
        held = literals[latest.outside(number, literals) > 0]
        pinned = np.concatenate([known, gates[is_input[gates]]])
        outputs = np.concatenate([held, held, 2 * pinned])
        reads = INFINITY - earliest.outside(number, held), latest.outside(number, held)
        part = LevelledNetlist(
            fanins=np.searchsorted(literals, whole.fanins[gates - first]),
            levels=whole.levels[nodes],
            outputs=np.searchsorted(literals, outputs),
            output_levels=np.concatenate([*reads, whole.levels[pinned] + 1]),
            ids=whole.ids[nodes],
        )
        context = np.full((len(inputs), 2), NONE)
        context[np.isin(inputs, known)] = np.searchsorted(literals, whole.fanins[known - first])
        yield Region(part, context, inputs, outputs)


def _inputs(whole: LevelledNetlist, start: int, stop: int) -> tuple[Indices, Indices]:
    """A region's inputs, and those among them whose fanins it is to know.

    Those are the ones that it reads often, such as a multiplexer's selects, and their fanins.
    """
    first, read = whole.first_gate, whole.fanins[start:stop] >> 1
    inputs, counts = np.unique(read[read < first + start], return_counts=True)
    known = inputs[(counts >= _OFTEN) & (inputs >= first)]
    fanins = whole.fanins[known - first] >> 1
    known = np.union1d(known, fanins[fanins >= first])
    return np.union1d(np.r_[0, inputs, known], whole.fanins[known - first] >> 1), known


def merge(whole: LevelledNetlist, regions: Sequence[Region]) -> LevelledNetlist:
    """The regions' gates follow the old ones, which are left unread. They are in no order."""
    fanins, levels, count = [whole.fanins], [whole.levels], len(whole.levels)
    successors = 2 * np.arange(count + sum(len(region.netlist.fanins) for region in regions))
    for region in regions:
        part = region.netlist
        nodes = np.concatenate([region.inputs, count + np.arange(len(part.fanins))])
        literals = literals_of(nodes)
        own = region.outputs >> 1 > region.inputs[-1]
        successors[region.outputs[own] >> 1] = literals[part.outputs[own]] ^ region.outputs[own] & 1
        fanins.append(literals[part.fanins])
        levels.append(part.levels[part.first_gate :])
        count += len(part.fanins)

    def succeeding(literals: Indices) -> Indices:
        return np.asarray(successors[literals >> 1] ^ literals & 1)

    # A gate may have become one of its region's inputs, which has a successor of its own.
    while not np.array_equal(further := succeeding(successors), successors):
        successors = further
    return LevelledNetlist(
        succeeding(np.concatenate(fanins)),
        np.concatenate(levels),
        succeeding(whole.outputs),
        whole.output_levels,
        np.concatenate([whole.ids, *(x.netlist.ids[x.netlist.first_gate :] for x in regions)]),
    )


class _Highest:
    """For each literal, the highest value among its reads from outside any one region, or 0."""

    def __init__(self, literals: Indices, values: Indices, readers: Indices, count: int) -> None:
        self._best, self._reader, self._runner_up = np.zeros((3, count), dtype=np.int64)
        np.maximum.at(self._best, literals, values)
        is_best = values == self._best[literals]
        self._reader[literals[is_best]] = readers[is_best]
        others = readers != self._reader[literals]
        np.maximum.at(self._runner_up, literals[others], values[others])

    def outside(self, region: int, literals: Indices) -> Indices:
        return np.where(
            self._reader[literals] == region, self._runner_up[literals], self._best[literals]
        )

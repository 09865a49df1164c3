"""Channel routing: square wires between two columns, as in a schematic.

A net runs from its source to an upright track, along it, and on to each of its pins. The order of
the tracks decides which wires cross, and whether two would run along one line.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

CLEARANCE = 8
"""Level wires nearer than this would read as one."""
_OVERLAP = 1_000
"""The crossings that are better than one overlap."""


@dataclass(frozen=True)
class ChannelNet:
    source: float
    pins: Sequence[float]

    @cached_property
    def top(self) -> float:
        return min(self.source, *self.pins)

    @cached_property
    def bottom(self) -> float:
        return max(self.source, *self.pins)

    def junctions(self) -> Iterator[float]:
        """The heights at which three wires or more meet on its track."""
        for y in sorted({self.source, *self.pins}):
            if (y == self.source) + (y in self.pins) + (y > self.top) + (y < self.bottom) >= 3:
                yield y

    def meets(self, other: "ChannelNet") -> bool:
        return self.top - CLEARANCE < other.bottom and other.top - CLEARANCE < self.bottom


def assign_tracks(nets: Sequence[ChannelNet]) -> list[int]:
    """Each net's track, counted from the left. Nets that do not meet may share one."""
    bent = [number for number, net in enumerate(nets) if net.top < net.bottom]
    order = [bent[k] for k in _best_order([nets[number] for number in bent])]
    tracks = [0] * len(nets)
    for position, number in enumerate(order):
        earlier = (tracks[k] + 1 for k in order[:position] if nets[k].meets(nets[number]))
        tracks[number] = max(earlier, default=0)
    return tracks


def overlapped_pins(left: ChannelNet, right: ChannelNet) -> list[float]:
    """The pins of `left` whose wires would run along the source wire of `right`."""
    return [pin for pin in left.pins if abs(pin - right.source) < CLEARANCE]


def _best_order(nets: Sequence[ChannelNet]) -> list[int]:
    """Take each net out in turn and put it back where it costs least, a few times over."""
    costs = np.array([[_cost(left, right) for right in nets] for left in nets])
    order = list(range(len(nets)))
    for net in 3 * order:
        order.remove(net)
        passing = costs[order, net] - costs[net, order]
        order.insert(int(np.cumsum([0, *passing]).argmin()), net)
    return order


def _cost(left: ChannelNet, right: ChannelNet) -> int:
    if not left.meets(right):
        return 0
    crossings = sum(right.top < pin < right.bottom for pin in left.pins)
    crossings += left.top < right.source < left.bottom
    return crossings + _OVERLAP * len(overlapped_pins(left, right))

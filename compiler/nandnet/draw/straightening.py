"""Taking the small kinks out of links, by sliding vertices up and down their columns.

Once a link is level, its two vertices are tied and move as one. A vertex that moves pushes its
neighbours in the column. A further link can be levelled unless moving one end drags the other.
"""

import heapq
from collections.abc import Iterable
from itertools import pairwise

from nandnet.draw.diagram import Diagram, Link, Vertex
from nandnet.draw.placement import Heights, place

_MOST_SQUEEZE = 6
"""How much nearer two vertices may come than their sizes ask for."""


class Straightener:
    """It starts from the placement that `dot` finds."""

    def __init__(self, diagram: Diagram, sizes: Heights) -> None:
        self.ys = place(diagram, sizes)
        self._sizes = sizes
        self._ties: dict[Vertex, list[Vertex]] = {vertex: [] for vertex in sizes}
        self._neighbours: dict[tuple[Vertex, int], Vertex] = {}
        for column in diagram.columns:
            for upper, lower in pairwise(sorted(column, key=self.ys.__getitem__)):
                self._neighbours[upper, 1], self._neighbours[lower, -1] = lower, upper

    def level(self, links: Iterable[tuple[Link, float]], most: float) -> None:
        """Level the links that drop by at most so much, each to a pin at an offset on its head."""
        for (tail, head), offset in sorted(links, key=lambda pair: abs(self._drop(*pair))):
            if abs(drop := self._drop((tail, head), offset)) > most:
                continue
            down, up = self._moved(tail, drop), self._moved(head, -drop)
            if head not in down:
                self.ys |= min(down, up, key=lambda ys: sum(abs(ys[v] - self.ys[v]) for v in ys))
                self._ties[tail].append(head)
                self._ties[head].append(tail)

    def slide(self, vertex: Vertex, distance: float) -> None:
        """Move a vertex and what goes with it, but nothing in an earlier column."""
        self.ys |= self._moved(vertex, distance, vertex.column)

    def _drop(self, link: Link, offset: float) -> float:
        return self.ys[link[1]] + offset - self.ys[link[0]]

    def _moved(self, start: Vertex, distance: float, first_column: int = 0) -> dict[Vertex, float]:
        """Where each vertex must go if one goes `distance`. The furthest are settled first."""
        way = 1 if distance > 0 else -1
        moved: dict[Vertex, float] = {}
        pending = [(-abs(distance), start)]
        while pending and pending[0][0] < 0:
            lack, vertex = heapq.heappop(pending)
            if vertex in moved or vertex.column < first_column:
                continue
            moved[vertex] = self.ys[vertex] - lack * way
            for tied in self._ties[vertex]:
                heapq.heappush(pending, (lack, tied))
            if pushed := self._neighbours.get((vertex, way)):
                least = (self._sizes[vertex] + self._sizes[pushed]) / 2 - _MOST_SQUEEZE
                slack = max(abs(self.ys[vertex] - self.ys[pushed]) - least, 0)
                heapq.heappush(pending, (lack + slack, pushed))
        return moved

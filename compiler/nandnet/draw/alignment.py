"""Taking the small kinks out of links, by sliding cells up and down their columns.

Once a link is level, its two cells are tied and move as one. A cell that moves also pushes its
neighbours in the column. A further link can be levelled unless moving one end drags the other.
"""

import heapq
from collections.abc import Iterable, Sequence
from itertools import pairwise

from nandnet.draw.diagram import Diagram, Link

_GIVE = 6
"""How much of the space between two cells may be given up."""


class Alignment:
    def __init__(self, diagram: Diagram, ys: Sequence[float], heights: Sequence[float]) -> None:
        self.ys = list(ys)
        self._cells = diagram.cells
        self._heights = heights
        self._ties: list[list[int]] = [[] for _ in ys]
        self._neighbours: dict[tuple[int, int], int] = {}
        for column in diagram.columns:
            for upper, lower in pairwise(sorted(column, key=ys.__getitem__)):
                self._neighbours[upper, 1], self._neighbours[lower, -1] = lower, upper

    def level(self, links: Iterable[tuple[Link, float]], most: float) -> None:
        """Level the links that drop by at most so much, each to a pin at an offset on its head."""
        for link, offset in sorted(links, key=lambda pair: abs(self._drop(*pair))):
            if abs(drop := self._drop(link, offset)) > most:
                continue
            down, up = self._moves(link.tail, drop), self._moves(link.head, -drop)
            if link.head not in down:
                self._apply(min(down, up, key=lambda moves: sum(map(abs, moves.values()))))
                self._ties[link.tail].append(link.head)
                self._ties[link.head].append(link.tail)

    def slide(self, cell: int, distance: float) -> None:
        """Move a cell and what goes with it, but nothing in an earlier column."""
        self._apply(self._moves(cell, distance, self._cells[cell].column))

    def _drop(self, link: Link, offset: float) -> float:
        return self.ys[link.head] + offset - self.ys[link.tail]

    def _moves(self, start: int, distance: float, first_column: int = 0) -> dict[int, float]:
        """How far each cell must go if one goes `distance`. The furthest are settled first."""
        way = 1 if distance > 0 else -1
        moves: dict[int, float] = {}
        pending = [(-abs(distance), start)]
        while pending and pending[0][0] < 0:
            lack, cell = heapq.heappop(pending)
            if cell in moves or self._cells[cell].column < first_column:
                continue
            moves[cell] = -lack * way
            for tied in self._ties[cell]:
                heapq.heappush(pending, (lack, tied))
            if (pushed := self._neighbours.get((cell, way))) is not None:
                heapq.heappush(pending, (lack + self._slack(cell, pushed), pushed))
        return moves

    def _slack(self, one: int, other: int) -> float:
        least = (self._heights[one] + self._heights[other]) / 2 - _GIVE
        return max(abs(self.ys[one] - self.ys[other]) - least, 0)

    def _apply(self, moves: dict[int, float]) -> None:
        for cell, distance in moves.items():
            self.ys[cell] += distance

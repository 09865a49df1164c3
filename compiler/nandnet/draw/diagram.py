"""A network as cells in columns, with links between neighbouring columns only.

The columns are the sources, each layer, and the sinks. A value that skips a column crosses it in
a lane, which all its later readers share, so that it is drawn as one wire.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from nandnet.ir import Network
from nandnet.support.arrays import Indices, Mask

MAX_CELLS = 1_000
MAX_LINKS = 2_000

Kind = Literal["source", "neuron", "relay", "lane", "sink"]


@dataclass(frozen=True)
class Cell:
    kind: Kind
    column: int
    unit: int
    """The unit whose value it shows."""
    name: str = ""


@dataclass(frozen=True)
class Link:
    tail: int
    head: int
    weight: float | None = None
    """None for a link into a lane or a sink."""


@dataclass(frozen=True, eq=False)
class Diagram:
    network: Network
    cells: list[Cell]
    """The units first, so that a unit's number is also its cell's."""
    links: list[Link]

    @cached_property
    def columns(self) -> list[list[int]]:
        columns: list[list[int]] = [[] for _ in range(len(self.network.layer_sizes) + 2)]
        for number, cell in enumerate(self.cells):
            columns[cell.column].append(number)
        return columns

    @cached_property
    def gaps(self) -> list[list[Link]]:
        """The links that leave each column but the last."""
        gaps: list[list[Link]] = [[] for _ in self.columns[1:]]
        for link in self.links:
            gaps[self.cells[link.tail].column].append(link)
        return gaps

    @cached_property
    def feeds(self) -> list[list[int]]:
        """The cells that each cell reads."""
        feeds: list[list[int]] = [[] for _ in self.cells]
        for link in self.links:
            feeds[link.head].append(link.tail)
        return feeds


def fits(network: Network) -> bool:
    """Whether the diagram is small enough to read, and for Graphviz to lay out quickly."""
    if network.unit_count > MAX_CELLS or network.weights.nnz > MAX_LINKS:
        return False
    added = int((_last_columns(network) - _columns(network)).sum()) + len(network.output_units)
    return network.unit_count + added <= MAX_CELLS and network.weights.nnz + added <= MAX_LINKS


def diagram_of(network: Network) -> Diagram:
    cells, links = _unit_cells(network), []
    cell_of = {(cell.unit, cell.column): cell.unit for cell in cells}
    for unit, last in enumerate(_last_columns(network).tolist()):
        for column in range(cells[unit].column + 1, last + 1):
            cell_of[unit, column] = len(cells)
            links.append(Link(cell_of[unit, column - 1], len(cells)))
            cells.append(Cell("lane", column, unit))
    entries = network.weights.tocoo()
    readers = entries.row + network.source_count
    for reader, unit, weight in zip(
        readers.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True
    ):
        links.append(Link(cell_of[unit, cells[reader].column - 1], reader, weight))
    depth = len(network.layer_sizes)
    for unit, name in zip(network.output_units.tolist(), network.sink_names, strict=True):
        links.append(Link(cell_of[unit, depth], len(cells)))
        cells.append(Cell("sink", depth + 1, unit, name))
    return Diagram(network, cells, links)


def _unit_cells(network: Network) -> list[Cell]:
    columns, names = _columns(network).tolist(), _wire_names(network)
    cells = [Cell("source", 0, unit, name) for unit, name in enumerate(network.source_names)]
    for unit, is_relay in enumerate(_plain_relays(network).tolist(), network.source_count):
        if is_relay:
            cells.append(Cell("relay", columns[unit], unit))
        else:
            cells.append(Cell("neuron", columns[unit], unit, names.get(unit, "")))
    return cells


def _wire_names(network: Network) -> dict[int, str]:
    """The best name of each named unit, but for those that an output's label names already."""
    names = {
        u: name.removeprefix(f"{network.name}.") for name, u in reversed([*network.names.items()])
    }
    for unit in network.origins()[network.output_units[: network.output_bits]].tolist():
        names.pop(unit, None)
    return names


def _plain_relays(network: Network) -> Mask:
    """The relays, if one line of a legend gives the weights of all. Training sets them apart."""
    relays = network.relays
    weights = network.weights.data[network.weights.indptr[:-1][relays]]
    return relays & (len(set(zip(weights, network.biases[relays], strict=True))) == 1)


def _columns(network: Network) -> Indices:
    sizes = [network.source_count, *network.layer_sizes.tolist()]
    return np.repeat(np.arange(len(sizes)), sizes)


def _last_columns(network: Network) -> Indices:
    """For each unit, the last column that must hold its value."""
    last = _columns(network)
    readers = np.repeat(last[network.source_count :], np.diff(network.weights.indptr))
    np.maximum.at(last, network.weights.indices, readers - 1)
    last[network.output_units] = len(network.layer_sizes)
    return last

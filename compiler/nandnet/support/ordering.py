"""Putting wires that were defined in any order after those that they read, or reporting a loop."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from nandnet.support.errors import Location, NandnetError, one_line

if TYPE_CHECKING:
    import networkx as nx

Node = TypeVar("Node", bound=Hashable)

_MOST_HOPS_SHOWN = 12


class Definition(NamedTuple):
    """A wire as the user knows it. Its place is worked out only for an error."""

    name: str
    locate: Callable[[], Location]


class LoopError(Exception):
    """Holds the nodes of a loop, each of which reads the next."""


def in_order(reads: Mapping[Node, Sequence[Node]]) -> Iterator[Node]:
    """Each key of `reads`, after the keys that it reads, by a depth-first search."""
    waiting = set(reads)
    for first, operands in reads.items():
        if first not in waiting:
            continue
        if waiting.isdisjoint(operands):  # Most sources are in order already.
            waiting.remove(first)
            yield first
            continue
        path = {first: iter(operands)}
        while path:
            node, unvisited = path.popitem()
            if (operand := next(filter(waiting.__contains__, unvisited), None)) is None:
                waiting.remove(node)
                yield node
                continue
            path[node] = unvisited
            if operand in path:
                raise LoopError(list(path)[list(path).index(operand) :])
            path[operand] = iter(reads[operand])


def on_loops(reads: Mapping[Node, Sequence[Node]]) -> set[Node]:
    """Every node that depends on itself through another."""
    import networkx as nx

    components = nx.strongly_connected_components(_graph(reads, reads))
    return {node for component in components if len(component) > 1 for node in component}


def feedback_nodes(reads: Mapping[Node, Sequence[Node]]) -> list[Node]:
    """Nodes without which there is no loop: those to which a depth-first search comes back."""
    import networkx as nx

    graph = _graph(reads, reads)
    finished = {node: time for time, node in enumerate(nx.dfs_postorder_nodes(graph))}
    back = (read for node, read in graph.edges if finished[read] >= finished[node])
    return list(dict.fromkeys(back))


def loop_report(
    loop: Sequence[Node],
    reads: Mapping[Node, Sequence[Node]],
    define: Callable[[Node], Definition | None],
    hint: str,
) -> NandnetError:
    """The shortest way round among a loop's nodes, told by those that `define` has a name for."""
    import networkx as nx

    start, graph = next(filter(define, loop)), _graph(reads, loop)
    distances = nx.shortest_path_length(graph, target=start)
    nearest = min(filter(distances.__contains__, graph[start]), key=distances.__getitem__)
    hops = list(filter(None, map(define, [start, *nx.shortest_path(graph, nearest, start)])))
    lines = [f"`{hops[0].name}` depends on itself, in a combinational loop:"]
    for hop, read in pairwise(hops[: _MOST_HOPS_SHOWN + 1]):
        lines.append(f"  `{hop.name}` reads `{read.name}` at {_quote(hop.locate())}")
    if (more := len(hops) - 1 - _MOST_HOPS_SHOWN) > 0:
        lines.append(f"  and {more:,} more")
    return NandnetError("\n".join(lines), hops[0].locate(), hint)


def _graph(reads: Mapping[Node, Sequence[Node]], nodes: Iterable[Node]) -> nx.DiGraph[Node]:
    import networkx as nx

    return nx.DiGraph((node, read) for node in nodes for read in reads[node])


def _quote(location: Location) -> str:
    """`file:line: text`, on one short line."""
    if location.text is None:
        return str(location)
    return f"{location.file}:{location.line}: {one_line(location.text)}"

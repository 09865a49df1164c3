"""What may replace a pivot: a chain, `nand(x0, nand(x1, ... xn))`, with a NOT after any link.

A chain of no links is the literal x0. Its cost is its own gates, those that stay only for its
sake, any relays, and the pull on its level. Link 0 is the top, and the others lie right below it.
"""

from dataclasses import dataclass

from nandnet.optimize.resynthesis.simulated_graph import (
    NEVER,
    SimulatedGraph,
    add_nand,
    is_read,
    level,
    reference,
)
from nandnet.support.jit import Ints, kernel, zeros

MOST_LINKS = 3


@dataclass(slots=True, kw_only=True)
class Chain:
    links: int
    operands: Ints  # one for each link, and a last one
    negated: Ints  # by link
    level: int  # of the top link, as `cost` has placed it


def new_chain() -> Chain:
    return Chain(links=0, operands=zeros(MOST_LINKS + 1), negated=zeros(MOST_LINKS + 1), level=0)


@kernel
def copy(chain: Chain, target: Chain) -> None:
    target.links, target.level = chain.links, chain.level
    for link in range(chain.links + 1):
        target.operands[link], target.negated[link] = chain.operands[link], chain.negated[link]


@kernel
def build(graph: SimulatedGraph, chain: Chain) -> int:
    literal = chain.operands[chain.links]
    for link in range(chain.links - 1, -1, -1):
        nand = add_nand(graph, chain.operands[link], literal, chain.level - _depth(chain, link))
        literal = nand ^ chain.negated[link]
    return literal


@kernel
def cost(graph: SimulatedGraph, chain: Chain, pivot: int, wanted_layer: int) -> float:
    """Also places the chain: in layers, as near the wanted one as it can go, and else earliest."""
    if chain.links == 0:
        return _cost_of_literal(graph, chain.operands[0], pivot)
    top = 2 * pivot + chain.negated[0]  # What reads this literal now would read the top NAND.
    needs_not = is_read(graph, top ^ 1)
    neurons, chain.level = 1 + needs_not + _depth(chain, chain.links), 0
    for link in range(chain.links + 1):
        chain.level = max(chain.level, level(graph, chain.operands[link]) + 1 + _depth(chain, link))
    if graph.counts_relays:
        latest = min(graph.first_read[top] - 1, graph.first_read[top ^ 1] - 2)
        if chain.level > latest:
            return NEVER
        chain.level = max(chain.level, min(wanted_layer, latest))
        neurons += _relays_after(graph, top, chain.level)
    for link in range(chain.links + 1):
        neurons += reference(graph, chain.operands[link], chain.level - _depth(chain, link), 1)
    for link in range(chain.links + 1):
        reference(graph, chain.operands[link], 0, -1)
    return neurons + graph.pull * (chain.level + needs_not)


@kernel
def _cost_of_literal(graph: SimulatedGraph, literal: int, pivot: int) -> float:
    """The pivot's fanout would read the literal, or its NOT, or both."""
    neurons = 0
    for negated in range(2):
        old, new = 2 * pivot + negated, literal ^ negated
        if is_read(graph, old):
            neurons += reference(graph, new, graph.last_read[old], 1)
            if graph.counts_relays and level(graph, new) >= graph.first_read[old]:
                neurons += NEVER
    for negated in range(2):
        if is_read(graph, 2 * pivot + negated):
            reference(graph, literal ^ negated, 0, -1)
    return neurons + graph.pull * level(graph, literal)


@kernel
def _relays_after(graph: SimulatedGraph, top: int, layer: int) -> int:
    """From a NAND in this layer to the readers of `top`, and through a NOT to the others."""
    first_not, last_not = graph.first_read[top ^ 1], graph.last_read[top ^ 1]
    if first_not == NEVER:
        return graph.last_read[top] - layer - 1
    return max(graph.last_read[top], first_not - 1) - layer - 1 + last_not - first_not


@kernel
def _depth(chain: Chain, operand: int) -> int:
    """How many gates lie above the NAND that reads an operand, without a NOT on top."""
    depth = 0
    for link in range(1, min(operand + 1, chain.links)):
        depth += 1 + chain.negated[link]
    return depth

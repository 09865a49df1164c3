"""The part of a network that one output depends on, as a small network of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import Network, Port, bit_ranges, summarise
from nandnet.support.arrays import Indices
from nandnet.support.errors import NandnetError, did_you_mean
from nandnet.support.garbage_collection import no_cycle_collection

MAX_UNITS = 1_000_000


@no_cycle_collection()
def cone_of(network: Network, name: str) -> tuple[Network, Indices]:
    """The cone in skip layout, and the source of the whole network that each of its inputs is.

    It ends at the registers. In logic it skips the relays, which would be most of its picture; a
    sigmoid relay changes its value a little, so it has to stay.
    """
    output, roots = _find_output(network, name)
    origins = network.origins() if network.is_logic else np.arange(network.unit_count)
    graph = _transitive_fanin(network, origins[roots].tolist(), origins)
    units = np.array(sorted(graph))
    numbers = {unit: number for number, unit in enumerate(units.tolist())}
    sources, neurons = np.split(units, [np.searchsorted(units, network.source_count)])
    adjacency = nx.to_scipy_sparse_array(graph, list(numbers), dtype=np.dtype(np.float64))
    sizes = np.diff(np.searchsorted(units, network.layer_starts))

    def renumbered(names: Mapping[str, int]) -> dict[str, int]:
        return {wire: numbers[origins[u]] for wire, u in names.items() if origins[u] in numbers}

    cone = replace(
        network,
        inputs=_ports_among(network, graph),
        outputs=(output,),
        registers=(),
        layout="skip",
        weights=csr_array(adjacency.T)[len(sources) :],
        biases=network.biases[neurons - network.source_count],
        layer_sizes=sizes[sizes > 0],
        layer_activations=tuple(compress(network.layer_activations, sizes)),
        output_units=np.searchsorted(units, origins[roots]),
        names=renumbered(network.names),
        probes=renumbered(network.probes),
    )
    return cone, sources


def _find_output(network: Network, name: str) -> tuple[Port, Indices]:
    """An output or one bit of it. A register stands for its next value."""
    ports = [*network.outputs, *(replace(r, name=f"next {r.name}") for r in network.registers)]
    choices: dict[str, tuple[Port, int]] = {}
    for port, bits in zip(ports, bit_ranges(ports).values(), strict=True):
        choices |= {p.name: (p, bit) for p, bit in zip(bits_of(port), bits, strict=True)}
        choices[port.name] = port, bits.start
    if not (found := choices.get(name) or choices.get(f"next {name}")):
        hint = did_you_mean(name, choices) or f"the outputs are {summarise(ports)}"
        raise NandnetError(f"there is no output `{name}`", hint=hint)
    port, start = found
    return port, network.output_units[start : start + port.width]


def _transitive_fanin(network: Network, roots: list[int], origins: Indices) -> nx.DiGraph[int]:
    """The graph grows from the roots, since that of the whole network may not fit in memory."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(roots)
    pending, weights = list(graph), network.weights
    while pending:
        if len(graph) > MAX_UNITS:
            raise NandnetError(f"a cone holds at most {MAX_UNITS:,} neurons, and this has more")
        unit = pending.pop()
        if (neuron := unit - network.source_count) < 0:
            continue
        row, merged = slice(*weights.indptr[neuron : neuron + 2]), Counter[int]()
        sources = origins[weights.indices[row]].tolist()
        for source, weight in zip(sources, weights.data[row].tolist(), strict=True):
            merged[source] += weight
        pending += [source for source in merged if source not in graph]
        graph.add_weighted_edges_from((source, unit, weight) for source, weight in merged.items())
    return graph


def _ports_among(network: Network, graph: nx.DiGraph[int]) -> tuple[Port, ...]:
    """A bus stays a bus if all of it is needed."""
    ports: list[Port] = []
    needed = (unit in graph for unit in range(network.source_count))
    for port in network.inputs + network.registers:
        kept = [bit for bit in bits_of(port) if next(needed)]
        ports += [port] if len(kept) == port.width else kept
    return tuple(ports)


def bits_of(port: Port) -> list[Port]:
    """A port for each of its bits, or of its real numbers."""
    return [Port(name, kind="unsigned" if port.signed else port.kind) for name in port.bit_names]

"""The part of a network that one output depends on, as a small network of its own."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import Interface, Network, Port, bit_ranges, by_port
from nandnet.support.arrays import Indices, Mask
from nandnet.support.errors import NandnetError, did_you_mean, summarise


def cone_of(network: Network, name: str) -> tuple[Network, Indices]:
    """The cone in skip layout, and the source of the whole network that each of its inputs is.

    It ends at the registers. In logic it skips the relays, which would be most of its picture; a
    sigmoid relay changes its value a little, so it has to stay.
    """
    output, sinks = find_output(network, name)
    roots = network.output_units[sinks]
    needed = _transitive_fanin(network, roots)
    origins = network.origins() if network.is_logic else np.arange(network.unit_count)
    units = np.flatnonzero(needed & (origins == np.arange(network.unit_count)))
    sources, neurons = np.split(units, [np.searchsorted(units, network.source_count)])
    numbers = np.full(network.unit_count, -1, dtype=np.int32)
    numbers[units] = np.arange(len(units))
    rows = network.weights[neurons - network.source_count]
    arrays = rows.data, numbers[origins[rows.indices]], rows.indptr
    weights = csr_array(arrays, shape=(len(neurons), len(units)), copy=True)
    weights.sum_duplicates()
    sizes = np.diff(np.searchsorted(units, network.layer_starts))

    def renumbered(names: Mapping[str, int]) -> dict[str, int]:
        found = zip(names, numbers[origins[list(names.values())]].tolist(), strict=True)
        return {wire: number for wire, number in found if number >= 0}

    cone = replace(
        network,
        inputs=_ports_among(network, needed),
        outputs=(output,),
        registers=(),
        layout="skip",
        weights=weights,
        biases=network.biases[neurons - network.source_count],
        layer_sizes=sizes[sizes > 0],
        layer_activations=tuple(compress(network.layer_activations, sizes)),
        output_units=numbers[origins[roots]],
        names=renumbered(network.names),
        probes=renumbered(network.probes),
    )
    return cone, sources


def find_output(circuit: Interface, name: str) -> tuple[Port, slice]:
    """An output or one bit of it, and its sinks. A register stands for its next value."""
    ports = circuit.outputs + circuit.next_state
    choices: dict[str, tuple[Port, int]] = {}
    for port, bits in zip(ports, bit_ranges(ports).values(), strict=True):
        choices |= {p.name: (p, bit) for p, bit in zip(port.bits, bits, strict=True)}
        choices[port.name] = port, bits.start
    if not (found := choices.get(name) or choices.get(f"next {name}")):
        hint = did_you_mean(name, choices) or f"the outputs are {summarise(ports)}"
        raise NandnetError(f"there is no output `{name}`", hint=hint)
    port, start = found
    return port, slice(start, start + port.width)


def _transitive_fanin(network: Network, roots: Indices) -> Mask:
    """A layer at a time, from the last."""
    needed = np.zeros(network.unit_count, dtype=np.bool_)
    needed[roots] = True
    first, weights = network.source_count, network.weights
    for start, stop in reversed([*pairwise(network.layer_starts.tolist())]):
        offsets = weights.indptr[start - first : stop - first + 1]
        read = weights.indices[offsets[0] : offsets[-1]]
        needed[read[needed[start:stop].repeat(np.diff(offsets))]] = True
    return needed


def _ports_among(network: Network, needed: Mask) -> tuple[Port, ...]:
    """A bus stays a bus if all of it is needed."""
    ports: list[Port] = []
    for port, marks in by_port(network.inputs + network.registers, needed):
        ports += [port] if all(marks) else compress(port.bits, marks)
    return tuple(ports)

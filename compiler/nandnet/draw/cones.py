"""The part of a network that one output depends on, as a small network of its own."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import Network, Port, is_logic, summarise
from nandnet.support.arrays import Indices, Mask
from nandnet.support.errors import NandnetError, did_you_mean


@dataclass(frozen=True, eq=False)
class Cone:
    network: Network
    """In skip layout. It ends at the registers: the state that it reads is among its inputs."""
    sources: Indices
    """The source of the whole network that each of its inputs is."""


def cone_of(network: Network, name: str) -> Cone:
    output, roots = _find_output(network, name)
    needed = _needed_units(network, roots)
    units = np.flatnonzero(needed)
    first = network.source_count
    sources, neurons = units[units < first], units[units >= first] - first
    rows = network.weights[neurons]
    columns = np.searchsorted(units, rows.indices)
    sizes = np.diff(np.searchsorted(units, network.layer_starts))
    part = replace(
        network,
        inputs=_ports_among(network, needed),
        outputs=(output,),
        registers=(),
        layout="skip",
        weights=csr_array((rows.data, columns, rows.indptr), shape=(len(neurons), len(units))),
        biases=network.biases[neurons],
        layer_sizes=sizes[sizes > 0],
        layer_activations=tuple(compress(network.layer_activations, sizes)),
        output_units=np.searchsorted(units, roots),
        names={n: int(np.searchsorted(units, u)) for n, u in network.names.items() if needed[u]},
        probes={n: int(np.searchsorted(units, u)) for n, u in network.probes.items() if needed[u]},
    )
    # A sigmoid relay changes its value a little, so it has to stay.
    return Cone(_without_relays(part) if is_logic(network) else part, sources)


def _find_output(network: Network, name: str) -> tuple[Port, Indices]:
    """An output or one bit of it. A register stands for its next value."""
    ports = [
        *network.outputs,
        *(Port(f"next {r.name}", r.width, r.first, r.step) for r in network.registers),
    ]
    choices: dict[str, tuple[Port, int]] = {}
    start = 0
    for port in ports:
        choices |= {bit: (Port(bit), unit) for unit, bit in enumerate(port.bit_names, start)}
        choices[port.name] = port, start
        start += port.width
    if not (found := choices.get(name) or choices.get(f"next {name}")):
        listing = f"the outputs are {summarise(ports)}"
        hint = did_you_mean(name, choices) or listing
        raise NandnetError(f"there is no output `{name}`", hint=hint)
    port, start = found
    return port, network.output_units[start : start + port.width]


def _needed_units(network: Network, roots: Indices) -> Mask:
    needed = np.zeros(network.unit_count, dtype=np.bool_)
    needed[roots] = True
    first, starts = network.source_count, network.layer_starts.tolist()
    for start, stop in zip(starts[-2::-1], starts[::-1], strict=False):
        offsets = network.weights.indptr[start - first : stop - first + 1]
        read = network.weights.indices[offsets[0] : offsets[-1]]
        needed[read[np.repeat(needed[start:stop], np.diff(offsets))]] = True
    return needed


def _ports_among(network: Network, needed: Mask) -> tuple[Port, ...]:
    """A bus stays a bus if all of it is needed."""
    ports: list[Port] = []
    start = 0
    for port in network.inputs + network.registers:
        kept = needed[start : start + port.width]
        if kept.all():
            ports.append(Port(port.name, port.width, port.first, port.step))
        else:
            ports += [Port(name) for name, keep in zip(port.bit_names, kept, strict=True) if keep]
        start += port.width
    return tuple(ports)


def _without_relays(network: Network) -> Network:
    """An early output is carried through every later layer, which would be most of its picture."""
    gates = np.flatnonzero(~network.relays)
    units = np.concatenate([np.arange(network.source_count), network.source_count + gates])
    numbers = np.searchsorted(units, network.origins())
    rows = network.weights[gates]
    arrays = rows.data.copy(), numbers[rows.indices], rows.indptr
    weights = csr_array(arrays, shape=(len(gates), len(units)))
    weights.sum_duplicates()
    sizes = np.diff(np.searchsorted(units, network.layer_starts))
    return replace(
        network,
        weights=weights,
        biases=network.biases[gates],
        layer_sizes=sizes[sizes > 0],
        layer_activations=tuple(compress(network.layer_activations, sizes)),
        output_units=numbers[network.output_units],
        names={name: int(numbers[unit]) for name, unit in network.names.items()},
        probes={name: int(numbers[unit]) for name, unit in network.probes.items()},
    )

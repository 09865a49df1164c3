"""The part of a network that one output depends on, as a small network of its own."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from nandnet.arrays import Indices, Mask
from nandnet.errors import NandnetError, did_you_mean
from nandnet.network import Model, is_logic
from nandnet.ports import Port, summarise


@dataclass(frozen=True, eq=False)
class Cone:
    model: Model
    """In skip layout. It ends at the registers: the state that it reads is among its inputs."""
    sources: Indices
    """The source of the whole network that each of its inputs is."""


def cone_of(model: Model, name: str) -> Cone:
    output, roots = _find_output(model, name)
    needed = _needed_units(model, roots)
    units = np.flatnonzero(needed)
    first = model.source_count
    sources, neurons = units[units < first], units[units >= first] - first
    rows = model.weights[neurons]
    columns = np.searchsorted(units, rows.indices)
    sizes = np.diff(np.searchsorted(units, model.layer_starts))
    part = replace(
        model,
        inputs=_ports_among(model, needed),
        outputs=(output,),
        registers=(),
        layout="skip",
        weights=csr_array((rows.data, columns, rows.indptr), shape=(len(neurons), len(units))),
        biases=model.biases[neurons],
        layer_sizes=sizes[sizes > 0],
        output_units=np.searchsorted(units, roots),
        names={n: int(np.searchsorted(units, u)) for n, u in model.names.items() if needed[u]},
    )
    # A sigmoid relay changes its value a little, so it has to stay.
    return Cone(_without_relays(part) if is_logic(model) else part, sources)


def _find_output(model: Model, name: str) -> tuple[Port, Indices]:
    """An output or one bit of it. A register stands for its next value."""
    ports = [
        *model.outputs,
        *(Port(f"next {r.name}", r.width, r.first, r.step) for r in model.registers),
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
    return port, model.output_units[start : start + port.width]


def _needed_units(model: Model, roots: Indices) -> Mask:
    needed = np.zeros(model.unit_count, dtype=np.bool_)
    needed[roots] = True
    first, starts = model.source_count, model.layer_starts.tolist()
    for start, stop in zip(starts[-2::-1], starts[::-1], strict=False):
        offsets = model.weights.indptr[start - first : stop - first + 1]
        read = model.weights.indices[offsets[0] : offsets[-1]]
        needed[read[np.repeat(needed[start:stop], np.diff(offsets))]] = True
    return needed


def _ports_among(model: Model, needed: Mask) -> tuple[Port, ...]:
    """A bus stays a bus if all of it is needed."""
    ports: list[Port] = []
    start = 0
    for port in model.inputs + model.registers:
        kept = needed[start : start + port.width]
        if kept.all():
            ports.append(Port(port.name, port.width, port.first, port.step))
        else:
            ports += [Port(name) for name, keep in zip(port.bit_names, kept, strict=True) if keep]
        start += port.width
    return tuple(ports)


def _without_relays(model: Model) -> Model:
    """An early output is carried through every later layer, which would be most of its picture."""
    gates = np.flatnonzero(~model.relays)
    units = np.concatenate([np.arange(model.source_count), model.source_count + gates])
    numbers = np.searchsorted(units, model.origins())
    rows = model.weights[gates]
    arrays = rows.data.copy(), numbers[rows.indices], rows.indptr
    weights = csr_array(arrays, shape=(len(gates), len(units)))
    weights.sum_duplicates()
    sizes = np.diff(np.searchsorted(units, model.layer_starts))
    return replace(
        model,
        weights=weights,
        biases=model.biases[gates],
        layer_sizes=sizes[sizes > 0],
        output_units=numbers[model.output_units],
        names={name: int(numbers[unit]) for name, unit in model.names.items()},
    )

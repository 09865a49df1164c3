"""A label for every unit, which leads back to the source.

adder.carry[3]              the neuron computes that wire
relay of adder.carry[3]     it carries that wire one layer on
part of adder.sum[3]        it has no name of its own; that is the nearest wire that it feeds
"""

from collections.abc import Collection

import numpy as np

from nandnet.ir.network import Network, locate_neuron
from nandnet.support.errors import NandnetError, did_you_mean, summarise


def unit_labels(network: Network) -> list[str]:
    origins = network.origins()
    labels = dict(enumerate(network.source_names))
    for name, unit in network.names.items():
        labels.setdefault(unit, name)
    sinks = list(zip(network.output_units.tolist(), network.sink_names, strict=True))
    for unit, name in sinks:
        labels.setdefault(int(origins[unit]), name)
    _label_parts(network, origins.tolist(), labels)
    relayed = {unit: f"relay of {label}" for unit, label in labels.items()}
    for unit, name in sinks:
        labels.setdefault(unit, name)
    return [labels.get(unit) or relayed[origin] for unit, origin in enumerate(origins.tolist())]


def find_neuron(network: Network, name: str) -> tuple[int, int]:
    """The layer and the row of the neuron for a wire. The top module's name may be left off."""
    units = dict(
        zip(network.sink_names, network.origins()[network.output_units].tolist(), strict=True)
    )
    units |= {label.removeprefix(f"{network.name}."): unit for label, unit in network.names.items()}
    units |= network.names
    units |= {label: unit for unit, label in enumerate(network.source_names)}
    if name not in units:
        raise NandnetError(f"no neuron computes `{name}`", hint=_where_else(name, units))
    if units[name] < network.source_count:
        raise NandnetError(f"`{name}` is an input of the network, not a neuron")
    return locate_neuron(network, units[name])


def _where_else(name: str, known: Collection[str]) -> str:
    if bits := [f"`{each}`" for each in known if each.startswith(f"{name}[")]:
        return f"a neuron holds one bit: {summarise(bits)}"
    kept = "-O0 (opt=0) keeps every named wire that is not a constant"
    return f"{did_you_mean(name, known) or ''} {kept}".strip()


def _label_parts(network: Network, origins: list[int], labels: dict[int, str]) -> None:
    """Hand each name back to the nameless neurons that feed it; the earliest reader wins."""
    offsets, sources, first = network.weights.indptr, network.weights.indices, network.source_count
    feeds: dict[int, str] = {}
    for neuron in np.flatnonzero(~network.relays)[::-1].tolist():
        unit = first + neuron
        owner = labels.get(unit) or feeds.get(unit, network.name)
        labels.setdefault(unit, f"part of {owner}")
        for source in sources[offsets[neuron] : offsets[neuron + 1]].tolist():
            feeds[origins[source]] = owner

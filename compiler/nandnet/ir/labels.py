"""A label for every unit, which leads back to the source, and the way from a name to its neuron.

adder.carry[3]              the neuron is that wire: forcing one equals forcing the other
equals adder.carry[3]       it has that wire's value, but other neurons than the wire's may read it
relay of adder.carry[3]     it carries that wire one layer on
part of adder.sum[3]        it has no name of its own; that is the nearest wire that it feeds
"""

from collections.abc import Collection, Mapping

import numpy as np

from nandnet.ir.network import Network, locate_neuron
from nandnet.support.arrays import Indices, follow
from nandnet.support.errors import NandnetError, did_you_mean, summarise


def unit_labels(network: Network) -> list[str]:
    equal = _equal_units(network)
    labels = dict(enumerate(network.source_names))
    for name, unit in [*network.names.items(), *own_sink_units(network).items()]:
        labels.setdefault(unit, name)
    origins = _origins(network, labels).tolist()
    only_equal = {unit: name for name, unit in reversed(equal.items()) if unit not in labels}
    labels |= only_equal
    _label_parts(network, origins, labels)
    relayed = {unit: f"relay of {label}" for unit, label in labels.items()}
    labels |= {unit: f"equals {name}" for unit, name in only_equal.items()}
    for unit, name in zip(network.output_units.tolist(), network.sink_names, strict=True):
        labels.setdefault(unit, name)
    return [labels.get(unit) or relayed[origin] for unit, origin in enumerate(origins)]


def find_neuron(network: Network, name: str, *, probe: bool = False) -> tuple[int, int]:
    """The layer and the row of the neuron for a wire. The top module's name may be left off."""
    units = own_sink_units(network) | _spellings(network, network.names)
    units |= {label: unit for unit, label in enumerate(network.source_names)}
    equal = _spellings(network, _equal_units(network))
    if probe:
        units = equal | units
    if name not in units:
        raise _not_found(name, equal, [*units, *equal])
    if units[name] < network.source_count:
        raise NandnetError(f"`{name}` is an input of the network, not a neuron")
    return locate_neuron(network, units[name])


def own_sink_units(network: Network) -> dict[str, int]:
    """For each output that has one, the first unit that leads to it and to nothing else.

    An output among the probes has none, since the source may read it where the network does not.
    """
    units, first = network.output_units, network.source_count
    reads = np.concatenate([network.weights.indices, units])
    is_own = np.bincount(reads, minlength=network.unit_count) == 1
    is_own[:first] = False
    probes, has_own = _spellings(network, network.probes), is_own[units].tolist()
    parents = network.relay_parents()
    earliest = follow(np.where(is_own[parents], parents, np.arange(len(parents))))[units]
    chosen = np.where(earliest == parents[earliest], earliest, units).tolist()
    sinks = zip(network.sink_names, chosen, has_own, strict=True)
    return {name: unit for name, unit, found in sinks if found and name not in probes}


def _equal_units(network: Network) -> dict[str, int]:
    sinks = zip(network.sink_names, network.origins()[network.output_units].tolist(), strict=True)
    return {**network.probes, **dict(sinks)}


def _spellings(network: Network, units: Mapping[str, int]) -> dict[str, int]:
    return {name.removeprefix(f"{network.name}."): u for name, u in units.items()} | dict(units)


def _origins(network: Network, named: Collection[int]) -> Indices:
    """The unit that each relay carries. A relay with a name is a wire of its own."""
    parents = network.relay_parents()
    parents[list(named)] = list(named)
    return follow(parents)


def _not_found(name: str, equal: Collection[str], known: Collection[str]) -> NandnetError:
    keep = f'compile with keep=["{name}"] (--keep), or with opt=0 (-O0), which keeps every wire'
    if name in equal:
        return NandnetError(
            f"a neuron equals `{name}`, but forcing it would not be forcing that wire",
            hint=f"{keep}; or only read the neuron, with probe=True",
        )
    if bits := [f"`{each}`" for each in dict.fromkeys(known) if each.startswith(f"{name}[")]:
        hint = f"a neuron holds one bit: {summarise(bits)}"
    else:
        hint = f"{did_you_mean(name, known) or ''} if the source has that wire, {keep}".strip()
    return NandnetError(f"no neuron computes `{name}`", hint=hint)


def _label_parts(network: Network, origins: list[int], labels: dict[int, str]) -> None:
    """Hand each name back to the nameless neurons that feed it; the earliest reader wins."""
    offsets, sources, first = network.weights.indptr, network.weights.indices, network.source_count
    feeds: dict[int, str] = {}
    for unit in reversed([u for u in range(first, network.unit_count) if origins[u] == u]):
        owner = labels.get(unit) or feeds.get(unit, network.name)
        labels.setdefault(unit, f"part of {owner}")
        for source in sources[offsets[unit - first] : offsets[unit - first + 1]].tolist():
            feeds[origins[source]] = owner

"""A label for every unit, which leads back to the source, and the way from a name to its neuron.

adder.carry[3]              the neuron is that wire: forcing one equals forcing the other
equals adder.carry[3]       it has that wire's value, but other neurons than the wire's may read it
relay of adder.carry[3]     it carries that wire one layer on
part of adder.sum[3]        it has no name of its own; that is the nearest wire that it feeds
"""

import re
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from nandnet.ir.network import Network, locate_neuron
from nandnet.support.arrays import Indices, follow
from nandnet.support.errors import NandnetError, did_you_mean

Place: TypeAlias = tuple[int, int] | list["Place | None"]
"""A neuron's layer and row. A bus has a place for each index, or None where it has no neuron."""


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


def layer_labels(network: Network) -> list[list[str]]:
    labels = unit_labels(network)
    return [labels[start:stop] for start, stop in pairwise(network.layer_starts.tolist())]


def find_neuron(network: Network, name: str, *, probe: bool = False) -> Place:
    """The neuron for a wire, or those for a bus. The top module's name may be left off."""
    units = own_sink_units(network) | _spellings(network, network.names)
    units |= {label: unit for unit, label in enumerate(network.source_names)}
    equal = _spellings(network, _equal_units(network))
    if probe:
        units = equal | units
    known = [*units, *equal]

    def place(name: str) -> Place | None:
        if name in units:
            is_input = units[name] < network.source_count
            return None if is_input else locate_neuron(network, units[name])
        if name in equal:
            raise _not_found(name, equal, known)
        return [place(f"{name}[{index}]") for index in range(_width(name, known))] or None

    if (found := place(name)) and (isinstance(found, tuple) or any(found)):
        return found
    if found or name in units:
        raise NandnetError(f"`{name}` is an input of the network, not a neuron")
    raise _not_found(name, equal, known)


def _width(bus: str, names: Collection[str]) -> int:
    """One more than the highest index that follows the bus's name."""
    indices = map(re.compile(re.escape(bus) + r"\[(\d+)\]").match, names)
    return max((int(found[1]) + 1 for found in indices if found), default=0)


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

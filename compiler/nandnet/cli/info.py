"""`nandnet info`, and its report, which `compile` prints too."""

import json
from typing import Any

import numpy as np

from nandnet import Network
from nandnet.cli.arguments import AsJson, Files
from nandnet.cli.sources import COMPILE_OPTIONS, SourceOptions, takes_sources
from nandnet.cli.terminal import print_rows
from nandnet.recovery import exact_types
from nandnet.support.errors import counted, summarise
from nandnet.support.numerals import any_number_of_digits


@takes_sources(*COMPILE_OPTIONS)
def command(sources: SourceOptions, files: Files = None, as_json: AsJson = False) -> None:
    """Report a network's ports, neurons and layers.

    \b
    Examples:
      nandnet info adder.npz
      nandnet info adder.bool -p N=32 --layout skip --json
    """
    print_report(sources.network(sources.only(files)), as_json=as_json)


def describe(net: Network) -> dict[str, Any]:
    fan_in = np.diff(net.weights.indptr)
    relays, constants = int(net.relays.sum()), int((fan_in == 0).sum())
    return {
        "name": net.name,
        "inputs": [port.summary for port in net.inputs],
        "outputs": [port.summary for port in net.outputs],
        "registers": [each.summary | {"initial": each.initial} for each in net.registers],
        "layout": net.layout,
        "activation": net.activation,
        "activations": [each.name for each in net.layer_activations],
        "gain": net.gain,
        "neurons": net.neuron_count,
        "gates": net.neuron_count - relays - constants,
        "relays": relays,
        "constants": constants,
        "layers": len(net.layer_sizes),
        "layer_sizes": net.layer_sizes.tolist(),
        "weights": int(net.weights.nnz),
        "max_fan_in": int(fan_in.max(initial=0)),
        "max_weight": float(np.abs(net.weights.data).max(initial=0)),
        "exact_in": exact_types(net),
        "check": net.check,
        "notes": list(net.notes),
    }


def print_report(net: Network, *, as_json: bool, files: dict[str, str] | None = None) -> None:
    facts = describe(net)
    if as_json:
        with any_number_of_digits():
            print(json.dumps(facts | (files or {}), indent=2))
        return
    kinds = [counted(facts["gates"], "gate"), counted(facts["relays"], "relay")]
    if facts["constants"]:
        kinds.append(counted(facts["constants"], "constant"))
    sizes = facts["layer_sizes"]
    widths = ", ".join(map(str, sizes)) if len(sizes) <= 16 else f"the widest has {max(sizes):,}"
    activations = " and ".join(each.name for each in net.distinct_activations)
    rows = {
        "circuit": net.name,
        "inputs": summarise(net.inputs) or "none",
        "outputs": summarise(net.outputs),
        "registers": summarise(net.registers),
        "neurons": f"{net.neuron_count:,}"
        + ("" if net.has_real_ports else f" = {' + '.join(kinds)}"),
        "layers": f"{len(sizes):,} ({widths})" if sizes else "0",
        "layout": f"{net.layout}, {activations} activation",
        "gain": f"{net.gain:.15g}" if net.gain else "",
        "weights": f"{facts['weights']:,}, with up to {facts['max_fan_in']:,} a neuron"
        f" and none beyond ±{facts['max_weight']:.6g}",
        "exact in": ", ".join(facts["exact_in"]),
        "checked": net.check,
    }
    print_rows([*rows.items(), *(("note", text) for text in net.notes), *(files or {}).items()])

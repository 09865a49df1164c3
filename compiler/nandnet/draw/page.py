"""One HTML file that runs the network in a browser, offline.

The markup, styles and scripts are the files in `web/`. The network goes in as gzipped JSON in
base64, which keeps a large one small enough to mail, and keeps users' names out of the markup.
"""

import base64
import gzip
import html
import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from statistics import fmean
from string import Template
from typing import Any

import numpy as np

from nandnet.draw.diagram import fits
from nandnet.draw.frame import Firing
from nandnet.draw.network_view import network_picture
from nandnet.draw.summary import size_in_words
from nandnet.draw.weights import short_names
from nandnet.ir import Network, Port, unit_labels
from nandnet.support.arrays import Reals
from nandnet.support.errors import NandnetError, printable

MAX_UNITS = 1_000_000
MAX_WEIGHTS = 2_000_000

_SCRIPTS = "network dom ports pictures stage edits tables clock curves live"


def first_values(network: Network) -> dict[str, Any]:
    """An approximation opens in the middle of its range, and any other network at 0."""
    if goal := network.approximates:
        return dict(zip(network.source_names, map(fmean, goal.ranges), strict=False))
    return {
        p.name: [0] * p.width if p.kind == "real" and p.width > 1 else 0 for p in network.inputs
    }


def page(network: Network, sources: Reals) -> str:
    data = json.dumps(live_data(network, sources), separators=(",", ":"))
    lines = (network.expression or "").expandtabs(4).splitlines()
    return around_live_network(
        _asset("page.html"),
        _asset("page.js"),
        name=html.escape(printable(network.name)),
        expression="\n".join(html.escape(printable(line)) for line in lines),
        size=size_in_words(network),
        data=base64.b64encode(gzip.compress(data.encode(), 6, mtime=0)).decode(),
    )


def around_live_network(template: str, script: str, **fields: str) -> str:
    """Fill in a document that has `$styles`, `$live` and `$script`. Its script may call `show`."""
    scripts = [*(_asset(f"{name}.js") for name in _SCRIPTS.split()), script]
    return Template(template).substitute(
        fields, styles=_asset("live.css"), live=_asset("live.html"), script="\n".join(scripts)
    )


def live_data(network: Network, sources: Reals) -> dict[str, Any]:
    """What `show` in live.js takes."""
    if network.unit_count > MAX_UNITS or network.weights.nnz > MAX_WEIGHTS:
        raise NandnetError(
            f"a page holds at most {MAX_UNITS:,} neurons and {MAX_WEIGHTS:,} weights,"
            f" and `{network.name}` has {network.unit_count:,} and {network.weights.nnz:,}",
            hint="--layout skip needs no relays, and --cone OUTPUT keeps one output's part",
        )
    data = {"network": _network(network), "sources": sources.tolist(), "picture": None}
    if fits(network):
        picture = network_picture(network, Firing.of(network, sources, is_live=True))
        data["picture"] = picture.render("svg").decode()
    return data


def _network(network: Network) -> dict[str, Any]:
    """Sources are given as steps from the one before, which repeat and so pack well."""
    scalar = network.with_scalar_ports()
    return {
        "inputs": _ports(network, scalar.inputs),
        "outputs": _ports(network, scalar.outputs),
        "registers": _ports(network, network.registers),
        "initialState": network.initial_state,
        "layout": network.layout,
        "activations": [activation.name for activation in network.layer_activations],
        "isLogic": network.has_only_steps,
        "layerStarts": network.layer_starts.tolist(),
        "fanIns": np.diff(network.weights.indptr).tolist(),
        "sourceSteps": np.diff(network.weights.indices, prepend=0).tolist(),
        "weights": network.weights.data.tolist(),
        "biases": network.biases.tolist(),
        "relays": network.relays.view(np.uint8).tolist(),
        "outputUnits": network.output_units.tolist(),
        "labels": unit_labels(network),
        "sourceNames": short_names(network)[: network.source_count],
        "approximates": network.approximates and asdict(network.approximates),
        "samples": network.samples,
    }


def _ports(network: Network, ports: Sequence[Port]) -> list[dict[str, Any]]:
    return [
        {**port.summary, "bitNames": port.bit_names, "takesReals": network.carries_reals(port)}
        for port in ports
    ]


def _asset(name: str) -> str:
    return files("nandnet.draw").joinpath("web", name).read_text(encoding="utf-8")

"""From a circuit and the user's choices to a file: which view, of what, in which format."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from nandnet.draw.cones import cone_of
from nandnet.draw.diagram import MAX_CELLS, MAX_LINKS, diagram_of, fits
from nandnet.draw.dot import dot_source
from nandnet.draw.frame import Firing
from nandnet.draw.gates import netlist_picture
from nandnet.draw.matrices import can_be_written_out, matrices_picture
from nandnet.draw.neurons import network_picture
from nandnet.draw.page import page
from nandnet.draw.rendering import render
from nandnet.draw.shapes import Picture
from nandnet.draw.signature import signed
from nandnet.draw.summary import summary_picture
from nandnet.draw.values import unit_values
from nandnet.ir import Netlist, Network, is_logic
from nandnet.mapping import lay_out, perceptrons, recover_logic
from nandnet.runtime import source_values
from nandnet.support import progress
from nandnet.support.arrays import Reals
from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike, replacing

View = Literal["netlist", "network", "weights"]
SUFFIXES = (".svg", ".png", ".pdf", ".dot", ".html")

_SMALLER = "--cone OUTPUT draws the part that one output depends on"


def draw(
    subject: Netlist | Network,
    path: PathLike,
    *,
    view: View | None = None,
    values: Mapping[str, float] | None = None,
    cone: str | None = None,
) -> list[str]:
    """Write the kind of file that the extension names. Returns notes on what it shows."""
    suffix = checked_suffix(path, view)
    view = view or ("network" if suffix == ".html" else _default_view(subject))
    with progress.task("drawing"):
        network = _as_network(subject, view)
        if suffix == ".html":
            values = {**{port.name: 0 for port in network.inputs}, **(values or {})}
        sources = None if values is None else source_values(network, values)
        if cone is not None:
            part = cone_of(network, cone)
            network, sources = part.network, None if sources is None else sources[part.sources]
        if view == "netlist" and isinstance(subject, Network):
            network = _as_gates(network)
        data, notes = _contents(network, view, sources, suffix)
    with replacing(path) as scratch:
        scratch.write_bytes(signed(data) if suffix == ".svg" else data)
    return notes


def to_svg(subject: Netlist | Network) -> str:
    view = _default_view(subject)
    return render(_picture(_as_network(subject, view), view, None), "svg").decode()


def checked_suffix(path: PathLike, view: View | None) -> str:
    """The file's extension, if the view can be written as that."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        hint = f"end its name with one of {', '.join(SUFFIXES)}"
        raise NandnetError(f"cannot tell what kind of picture {path} should be", hint=hint)
    if view is not None and view not in get_args(View):
        hint = f"choose from {', '.join(get_args(View))}"
        raise NandnetError(f"there is no view `{view}`", hint=hint)
    if (suffix, view) in ((".html", "netlist"), (".dot", "weights")):
        raise NandnetError(
            f"a {suffix} file cannot show the {view} view", hint="write an .svg, .png or .pdf"
        )
    return suffix


def _default_view(subject: Netlist | Network) -> View:
    return "netlist" if isinstance(subject, Netlist) else "network"


def _as_network(subject: Netlist | Network, view: View) -> Network:
    """A netlist too large to draw is not worth its relays, which may be millions."""
    if isinstance(subject, Network):
        return subject
    layered = view != "netlist" and subject.gate_count <= MAX_CELLS
    return lay_out(perceptrons(subject), "layered" if layered else "skip")


def _as_gates(network: Network) -> Network:
    """The NAND gates that the weights compute, if there can be few enough to draw."""
    if not is_logic(network):
        raise NandnetError(
            "a sigmoid network computes real numbers, so it has no netlist",
            hint="use --view network or --view weights",
        )
    relays = np.count_nonzero(network.relays)
    if network.weights.nnz - relays > MAX_LINKS or network.unit_count - relays > MAX_CELLS:
        return network
    logic = recover_logic(network)
    wires = {name: int(logic.wires[unit]) for name, unit in network.names.items()}
    names = {name: wire for name, wire in wires.items() if wire >= 0}
    return lay_out(perceptrons(replace(logic.netlist, names=names)), "skip")


def _contents(
    network: Network, view: View, sources: Reals | None, suffix: str
) -> tuple[bytes, list[str]]:
    if suffix == ".html":
        assert sources is not None
        return page(network, sources).encode(), []
    if suffix == ".dot":
        if not fits(network):
            raise NandnetError(f"`{network.name}` is too large for a DOT diagram", hint=_SMALLER)
        firing = _firing(network, sources)
        return dot_source(diagram_of(network), firing, as_gates=view == "netlist").encode(), []
    picture = _picture(network, view, sources)
    return render(picture, suffix[1:]), list(picture.notes)


def _picture(network: Network, view: View, sources: Reals | None) -> Picture:
    if view == "weights" and can_be_written_out(network):
        return matrices_picture(network, _firing(network, sources))
    if view != "weights" and fits(network):
        paint = netlist_picture if view == "netlist" else network_picture
        return paint(diagram_of(network), _firing(network, sources))
    notes = [f"`{network.name}` is too large to read, so the picture is a summary; {_SMALLER}"]
    if sources is not None:
        notes.append("a summary shows no values; an .html page does")
    return replace(summary_picture(network), notes=notes)


def _firing(network: Network, sources: Reals | None) -> Firing:
    return Firing(None if sources is None else unit_values(network, sources))

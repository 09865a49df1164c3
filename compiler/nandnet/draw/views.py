"""From a circuit and the user's choices to a file: which view, of what, in which format."""

import html
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from nandnet.draw.boundary import Plot, boundary_picture
from nandnet.draw.cones import cone_of
from nandnet.draw.diagram import MAX_LINKS, MAX_VERTICES, fits
from nandnet.draw.frame import Firing
from nandnet.draw.karnaugh import karnaugh_picture
from nandnet.draw.network_view import network_picture
from nandnet.draw.page import first_values, page
from nandnet.draw.picture import Picture
from nandnet.draw.schematic import netlist_picture
from nandnet.draw.signature import signed
from nandnet.draw.source import source_picture
from nandnet.draw.state_diagram import state_picture
from nandnet.draw.summary import summary_picture
from nandnet.draw.weights import can_be_written_out, weights_picture
from nandnet.ir import Netlist, Network
from nandnet.layout import lay_out
from nandnet.mapping import perceptrons
from nandnet.recovery import recover_logic
from nandnet.runtime import source_values
from nandnet.support import progress
from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike, replacing


@dataclass(frozen=True)
class View:
    picture: Callable[[Network, Firing], Picture | Plot]
    fits: Callable[[Network], bool]
    """Whether a network is small enough. One that is not gets a summary."""
    of_gates: bool = False
    """Whether it wants a neuron for each NAND gate, in skip layout."""
    is_on_page: bool = False


@dataclass(frozen=True)
class LogicView:
    """A view of what a circuit computes, or of how it was written, which needs no neurons."""

    picture: Callable[..., Picture]
    """It takes the circuit, and refuses one that is too large."""
    takes_cone: bool = False
    is_on_page = False


_NETWORK = View(network_picture, fits, is_on_page=True)
_NETLIST = View(netlist_picture, fits, of_gates=True)
VIEWS: dict[str, View | LogicView] = {
    "network": _NETWORK,
    "netlist": _NETLIST,
    "weights": View(weights_picture, can_be_written_out, is_on_page=True),
    "boundary": View(boundary_picture, lambda _: True),
    "source": LogicView(source_picture),
    "kmap": LogicView(karnaugh_picture, takes_cone=True),
    **{
        f"kmap-{filling}": LogicView(partial(karnaugh_picture, filling=filling), takes_cone=True)
        for filling in ("zeros", "unringed", "blank")
    },
    "states": LogicView(state_picture),
}
SUFFIXES = (".svg", ".png", ".pdf", ".dot", ".html")

_SMALLER = "--cone OUTPUT draws the part that one output depends on"


@dataclass(frozen=True, repr=False)
class Drawing:
    """A picture or a page, which a notebook shows."""

    data: bytes
    suffix: str
    notes: list[str]

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.suffix == ".svg" else None

    def _repr_html_(self) -> str | None:
        """The frame keeps the page's styles and scripts apart from the notebook's."""
        if self.suffix != ".html":
            return None
        look = 'sandbox="allow-scripts" style="width: 100%; height: 720px; border: 0"'
        return f'<iframe {look} srcdoc="{html.escape(self.data.decode())}"></iframe>'

    def __repr__(self) -> str:
        return "\n".join([f"<Drawing: {len(self.data):,} bytes of {self.suffix}>", *self.notes])


def draw(
    subject: Netlist | Network,
    path: PathLike,
    *,
    view: str | None = None,
    values: Mapping[str, float] | None = None,
    cone: str | None = None,
) -> list[str]:
    """Write the kind of file that the extension names. Returns notes on what it shows."""
    drawing = drawing_of(subject, checked_suffix(path, view), view=view, values=values, cone=cone)
    with replacing(path) as scratch:
        scratch.write_bytes(drawing.data)
    return drawing.notes


def drawing_of(
    subject: Netlist | Network,
    suffix: str,
    *,
    view: str | None = None,
    values: Mapping[str, float] | None = None,
    cone: str | None = None,
) -> Drawing:
    checked_suffix(f"drawing{suffix}", view)
    chosen = VIEWS[view] if view else _NETWORK if suffix == ".html" else _default_view(subject)
    with progress.task("drawing"):
        if isinstance(chosen, View):
            data, notes = _of_neurons(subject, chosen, values, cone, suffix)
        elif values is not None or (cone is not None and not chosen.takes_cone):
            raise NandnetError(
                f"the {view} view takes no {'--cone' if values is None else '--set'}"
            )
        else:
            picture = chosen.picture(subject) if cone is None else chosen.picture(subject, cone)
            data, notes = picture.render(suffix[1:]), picture.notes
    return Drawing(signed(data) if suffix == ".svg" else data, suffix, notes)


def checked_suffix(path: PathLike, view: str | None) -> str:
    """The file's extension, if the view can be written as that."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        hint = f"end its name with one of {', '.join(SUFFIXES)}"
        raise NandnetError(f"cannot tell what kind of picture {path} should be", hint=hint)
    if view is not None and view not in VIEWS:
        raise NandnetError(f"there is no view `{view}`", hint=f"choose from {', '.join(VIEWS)}")
    if view is not None and suffix == ".html" and not VIEWS[view].is_on_page:
        hint = "write an .svg, .png or .pdf"
        raise NandnetError(f"a {suffix} file cannot show the {view} view", hint=hint)
    return suffix


def _of_neurons(
    subject: Netlist | Network,
    view: View,
    values: Mapping[str, float] | None,
    cone: str | None,
    suffix: str,
) -> tuple[bytes, list[str]]:
    network = _as_network(subject, view)
    if suffix == ".html":
        values = {**first_values(network), **(values or {})}
    sources = None if values is None else source_values(network, values)
    if cone is not None:
        network, kept = cone_of(network, cone)
        sources = None if sources is None else sources[kept]
    if view.of_gates and isinstance(subject, Network):
        network = _as_gates(network)
    if suffix == ".html":
        assert sources is not None
        return page(network, sources).encode(), []
    if view.fits(network):
        firing = Firing() if sources is None else Firing.of(network, sources)
        picture = view.picture(network, firing)
        return picture.render(suffix[1:]), picture.notes
    if suffix == ".dot":
        raise NandnetError(f"`{network.name}` is too large for a DOT diagram", hint=_SMALLER)
    notes = [f"`{network.name}` is too large to read, so the picture is a summary; {_SMALLER}"]
    if sources is not None:
        notes.append("a summary shows no values; an .html page does")
    return summary_picture(network).render(suffix[1:]), notes


def _default_view(subject: Netlist | Network) -> View:
    return _NETLIST if isinstance(subject, Netlist) else _NETWORK


def _as_network(subject: Netlist | Network, view: View) -> Network:
    """A netlist too large to draw is not worth its relays, which may be millions."""
    if isinstance(subject, Network):
        return subject
    layered = not view.of_gates and subject.gate_count <= MAX_VERTICES
    return lay_out(perceptrons(subject), "layered" if layered else "skip")


def _as_gates(network: Network) -> Network:
    """The NAND gates that the weights compute, if there can be few enough to draw."""
    if network.is_smooth or network.has_real_ports:
        raise NandnetError(
            f"this {network.activation} network computes real numbers, so it has no netlist",
            hint="use --view network or --view weights",
        )
    relays = np.count_nonzero(network.relays)
    if network.weights.nnz - relays > MAX_LINKS or network.unit_count - relays > MAX_VERTICES:
        return network
    logic = recover_logic(network)
    wires = {name: int(logic.wires[u]) for name, u in {**network.names, **network.probes}.items()}
    names = {name: wire for name, wire in wires.items() if wire >= 0}
    return lay_out(perceptrons(replace(logic.netlist, names=names)), "skip")

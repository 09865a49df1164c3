"""What all plots share. Importing this loads matplotlib, which takes a second."""

import io
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike, replacing

TARGET, NETWORK, ERROR = "#9aa3ad", "#0072b2", "#d55e00"
PARTS = ("#e69f00", "#009e73", "#cc79a7")

_UNDATED: dict[str, dict[str, None]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def rendered(figure: Figure, kind: str) -> bytes:
    """The same figure gives the same bytes."""
    if kind not in _UNDATED:
        raise NandnetError("the name of a plot must end in .svg, .png or .pdf")
    with io.BytesIO() as data, mpl.rc_context({"svg.hashsalt": "nandnet"}):
        figure.savefig(data, format=kind, dpi=150, metadata=_UNDATED[kind])
        return data.getvalue()


def save(figure: Figure, path: PathLike) -> None:
    data = rendered(figure, Path(path).suffix.lower()[1:])
    with replacing(path) as scratch:
        scratch.write_bytes(data)

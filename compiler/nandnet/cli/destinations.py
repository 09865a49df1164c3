"""The files that commands write. A bad name is refused before the work, not after it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from nandnet import Network
from nandnet.support.errors import NandnetError

NETWORK, PLOT = (".npz",), (".svg", ".png", ".pdf")


def check_destination(
    path: Path | None, inputs: Sequence[str | Path | None], suffixes: Sequence[str] | None = None
) -> None:
    """An output never takes the place of a file that the command reads."""
    if path is None:
        return
    if suffixes and path.suffix.lower() not in suffixes:
        raise NandnetError(
            f"cannot write {path}: its name must end in {' or '.join(suffixes)}",
            hint="`nandnet export` and `nandnet draw` write other kinds of file"
            if suffixes == NETWORK
            else None,
        )
    if not path.parent.is_dir():
        raise NandnetError(f"cannot write {path}: there is no folder {path.parent}")
    for other in inputs:
        if other and path.exists() and Path(other).exists() and path.samefile(other):
            raise NandnetError(f"{path} is also an input here", hint="choose another name")


def stem_of(source: str | list[Path]) -> str:
    """What to name a file that is made from this text or these files."""
    return "circuit" if isinstance(source, str) else source[0].stem


def write_results(
    net: Network, output: Path, draw: Callable[[Path], None], plot: Path | None
) -> dict[str, str]:
    """Save a network and perhaps a plot. Returns their rows of the report."""
    net.save(output)
    if plot is None:
        return {"network": str(output)}
    draw(plot)
    return {"network": str(output), "plot": str(plot)}

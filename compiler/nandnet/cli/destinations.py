"""The files that commands write. A bad name is refused before the work, not after it.

A name that the user gave replaces any file but an input. A name that a command makes up replaces
only a file that nandnet wrote.
"""

import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from nandnet import Network
from nandnet.frontend import TextOrFiles
from nandnet.support.errors import NandnetError
from nandnet.support.files import record_output

PLOT = (".svg", ".png", ".pdf")


def check_destination(
    path: Path | None, suffixes: Sequence[str] | None = None, hint: str | None = None
) -> None:
    if path is None:
        return
    if suffixes and path.suffix.lower() not in suffixes:
        endings = " or ".join(suffixes)
        raise NandnetError(f"cannot write {path}: its name must end in {endings}", hint=hint)
    record_output(path)


def network_destination(given: Path | None, default_stem: str) -> Path:
    """Where to save a network: at the name given with `-o`, or else in the current folder."""
    path = given or Path(f"{default_stem}.npz")
    other_kinds = "`nandnet export` and `nandnet draw` write other kinds of file"
    check_destination(path, [".npz"], hint=other_kinds)
    if given is None and path.exists() and not _holds_a_network(path):
        raise NandnetError(
            f"there is already a {path}, and it is not a network that nandnet saved",
            hint="choose another name with -o, or give this one to replace the file",
        )
    return path


def is_free_for_a_diagram(path: Path) -> bool:
    from nandnet.draw.signature import is_signed

    with suppress(OSError):
        return not path.exists() or (path.is_file() and is_signed(path.read_bytes()))
    return False


def stem_of(source: TextOrFiles) -> str:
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


def _holds_a_network(path: Path) -> bool:
    """Of any format version, and without loading the weights."""
    with (
        suppress(OSError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error),
        zipfile.ZipFile(path) as archive,
    ):
        return b'"format": "nandnet"' in archive.read("metadata.npy")
    return False

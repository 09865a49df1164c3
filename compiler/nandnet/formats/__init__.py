"""Other tools' netlist files, read into a Netlist and written from one, by their extension."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from nandnet.errors import Location, NandnetError
from nandnet.files import read_bytes, replacing
from nandnet.formats.aiger import read_aiger
from nandnet.formats.bench import read_bench
from nandnet.formats.blif import read_blif
from nandnet.formats.bristol import read_bristol
from nandnet.formats.pla import read_pla
from nandnet.formats.truth_table import read_truth_table
from nandnet.formats.verilog import read_verilog
from nandnet.formats.writers import ascii_aiger, binary_aiger, blif, verilog
from nandnet.memory import no_cycle_collection
from nandnet.netlist import Netlist

VERILOG_SUFFIXES = (".v", ".sv")
_TABLES = (".csv", ".tsv")
_WITHOUT_OPTIONS: dict[str, Callable[[Path], Netlist]] = {
    ".aig": read_aiger,
    ".aag": read_aiger,
    ".bench": read_bench,
    ".pla": read_pla,
    ".txt": read_bristol,
}
_WRITERS = {".blif": blif, ".aig": binary_aiger, ".aag": ascii_aiger, ".v": verilog}

READ_SUFFIXES = (".blif", *_WITHOUT_OPTIONS, *VERILOG_SUFFIXES, *_TABLES)
WRITTEN_SUFFIXES = tuple(_WRITERS)


@no_cycle_collection()
def read(
    paths: Sequence[Path],
    *,
    top: str | None = None,
    params: Mapping[str, int] | None = None,
    output_columns: Sequence[str] | None = None,
) -> Netlist:
    """The circuit in one file, or in several Verilog files."""
    suffix = _suffix(paths)
    path = paths[0]
    if top and suffix not in (".blif", *VERILOG_SUFFIXES):
        raise NandnetError(f"--top is for .bool, Verilog and BLIF files, not for {path}")
    if params and suffix not in VERILOG_SUFFIXES:
        raise NandnetError(f"-p is for .bool and Verilog files, not for {path}")
    if output_columns is not None and suffix not in _TABLES:
        raise NandnetError(f"--output-columns is for truth tables in CSV, not for {path}")
    if suffix in VERILOG_SUFFIXES:
        return read_verilog(paths, top, params or {})
    if suffix in _TABLES:
        return read_truth_table(path, output_columns)
    if suffix == ".blif":
        return read_blif(path, top)
    return _WITHOUT_OPTIONS[suffix](path)


def write(netlist: Netlist, path: Path) -> None:
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        hint = f"a netlist is written as {', '.join(WRITTEN_SUFFIXES)}"
        raise NandnetError(f"cannot tell a format from the name {path}", hint=hint)
    with replacing(path) as scratch:
        scratch.write_bytes(writer(netlist))


def _suffix(paths: Sequence[Path]) -> str:
    if not paths:
        raise NandnetError("no file was given")
    if len(paths) > 1 and any(path.suffix.lower() not in VERILOG_SUFFIXES for path in paths):
        listing = ", ".join(map(str, paths))
        raise NandnetError(
            f"only a Verilog circuit can be in several files, and these are {listing}"
        )
    suffix = paths[0].suffix.lower()
    if suffix == ".npz":
        raise NandnetError(f"{paths[0]} is a saved network, not a circuit", hint="use nandnet.load")
    if suffix not in READ_SUFFIXES:
        if not paths[0].is_file():
            read_bytes(paths[0])  # That it is missing, or a folder, is the more useful error.
        raise NandnetError(
            "cannot tell this file's format from its extension",
            Location(str(paths[0])),
            f"circuits are read from .bool, {', '.join(READ_SUFFIXES)}; saved networks from .npz",
        )
    return suffix

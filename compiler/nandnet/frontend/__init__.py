"""From text and files to a design or, if they give weights, to a network.

A file's extension chooses its reader.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from nandnet.frontend import language
from nandnet.frontend.file_options import (
    MODEL_SUFFIXES,
    VERILOG_SUFFIXES,
    YOSYS_SUFFIXES,
    check_options,
)
from nandnet.frontend.formats.aiger import read_aiger
from nandnet.frontend.formats.bench import read_bench
from nandnet.frontend.formats.blif import read_blif
from nandnet.frontend.formats.bristol import read_bristol
from nandnet.frontend.formats.pla import read_pla
from nandnet.frontend.formats.text_table import is_text_table, read_text_table
from nandnet.frontend.formats.truth_bits import read_truth_bits
from nandnet.frontend.formats.truth_table import read_truth_table
from nandnet.frontend.models.model_files import read_model
from nandnet.frontend.verilog.reader import read_verilog
from nandnet.ir import Design, Network
from nandnet.support.csv_reader import CSV_SUFFIXES
from nandnet.support.errors import Location, NandnetError
from nandnet.support.files import read_bytes
from nandnet.support.garbage_collection import no_cycle_collection

_WITHOUT_OPTIONS: dict[str, Callable[[Path], Design]] = {
    ".aig": read_aiger,
    ".aag": read_aiger,
    ".bench": read_bench,
    ".pla": read_pla,
    ".truth": read_truth_bits,
    ".txt": read_bristol,
}

READ_SUFFIXES = (
    ".bool",
    ".blif",
    *_WITHOUT_OPTIONS,
    *YOSYS_SUFFIXES,
    *CSV_SUFFIXES,
    *MODEL_SUFFIXES,
)


@no_cycle_collection()
def read(
    paths: Sequence[Path],
    *,
    top: str | None = None,
    params: Mapping[str, Any] | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: Sequence[Path] = (),
    output_columns: Sequence[str] | None = None,
    levels: Sequence[float] | None = None,
    argmax: bool = False,
    load: language.Load | None = None,
) -> Design | Network:
    """The circuit in one file, or in several Verilog files. `load` reads what .bool imports."""
    suffix = _suffix(paths)
    path = paths[0]
    check_options(path, top=top, params=params, output_columns=output_columns)
    check_options(path, defines=defines, include_dirs=include_dirs, levels=levels, argmax=argmax)
    if suffix == ".bool":
        return language.read(path, top=top, params=params or {}, load=load)
    if suffix in MODEL_SUFFIXES:
        return read_model(path, levels=levels, argmax=argmax)
    if suffix in YOSYS_SUFFIXES:
        return read_verilog(paths, top, params or {}, defines or {}, include_dirs)
    if suffix in CSV_SUFFIXES:
        return read_truth_table(path, output_columns)
    if suffix == ".txt" and is_text_table(path):
        return read_text_table(path, output_columns)
    if suffix == ".blif":
        return read_blif(path, top)
    return _WITHOUT_OPTIONS[suffix](path)


def _suffix(paths: Sequence[Path]) -> str:
    if not paths:
        raise NandnetError("no file was given")
    if vhdl := [path for path in paths if path.suffix.lower() in (".vhd", ".vhdl")]:
        hint = "convert it to Verilog first, as `ghdl synth --out=verilog` does"
        raise NandnetError("VHDL is not read", Location(str(vhdl[0])), hint)
    if len(paths) > 1 and any(path.suffix.lower() not in VERILOG_SUFFIXES for path in paths):
        listing = ", ".join(map(str, paths))
        raise NandnetError(
            f"only a Verilog circuit can be in several files, and these are {listing}"
        )
    suffix = paths[0].suffix.lower()
    if suffix == ".npz":
        raise NandnetError(f"{paths[0]} is a saved network, not a circuit", hint="use nandnet.load")
    if suffix in (".pt", ".pth", ".pkl", ".ckpt", ".h5", ".keras"):
        hint = "export the model as ONNX, or give a PyTorch module to `nandnet.from_torch`"
        message = "a framework's own file can hold code, so it is never opened"
        raise NandnetError(message, Location(str(paths[0])), hint)
    if suffix not in READ_SUFFIXES:
        if not paths[0].is_file():
            read_bytes(paths[0])  # That it is missing, or a folder, is the more useful error.
        raise NandnetError(
            "cannot tell this file's format from its extension",
            Location(str(paths[0])),
            f"circuits are read from {', '.join(READ_SUFFIXES)}; saved networks from .npz",
        )
    return suffix

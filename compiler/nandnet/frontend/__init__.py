"""From text and files to a design or, if they give weights, to a network.

A file's extension chooses its row of `FORMATS`, which names its reader and the options that it
takes. An option that does not apply is refused, never ignored.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from nandnet.ir import Design, Network
from nandnet.support import progress
from nandnet.support.csv_reader import CSV_SUFFIXES
from nandnet.support.errors import Location, NandnetError
from nandnet.support.files import PathLike, read_bytes, record_input
from nandnet.support.garbage_collection import no_cycle_collection

TextOrFiles = str | list[Path]
"""`.bool` text, or the files of one circuit."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a source. `ir.Options` says how to compile it."""

    top: str | None = None
    params: Mapping[str, int | str] = field(default_factory=dict)
    """Only Verilog takes text: a string, or a sized number such as "8'hff"."""
    defines: Mapping[str, object] = field(default_factory=dict)
    include_dirs: PathLike | Sequence[PathLike] = ()
    output_columns: Sequence[str] | None = None
    codes: str | Mapping[str, str] | None = None
    """Of a state table: "binary", "gray", "one-hot", or the bits of each state."""
    levels: Sequence[float] | None = None
    tokens: int | range | str | Sequence[int | range] | None = None
    one_hot: int | range | str | Sequence[int | range] | None = None
    argmax: bool = False
    threshold: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "params", self.params or {})
        object.__setattr__(self, "defines", self.defines or {})
        object.__setattr__(self, "include_dirs", as_paths(self.include_dirs))
        object.__setattr__(self, "levels", None if self.levels is None else tuple(self.levels))

    @property
    def given(self) -> list[str]:
        """A number is given even if it is 0."""
        return [name for name, x in vars(self).items() if x or (x == 0 and x is not False)]

    def only(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    reader: str
    """Its `module:function` in nandnet, so that a run imports only the readers that it needs."""
    options: tuple[str, ...] = ()
    """The fields of `ReadOptions` that the reader takes, as keywords after the path."""
    takes_several_files: bool = False
    recogniser: str | None = None
    """A test of the contents, for an extension that a later row has too."""


FORMATS = (
    BOOL := Format(".bool", (".bool",), "frontend.language:read", ("top", "params")),
    VERILOG := Format(
        "Verilog",
        (".v", ".sv", ".vh", ".svh"),
        "frontend.verilog.reader:read_verilog",
        ("top", "params", "defines", "include_dirs"),
        takes_several_files=True,
    ),
    Format("BLIF", (".blif",), "frontend.formats.blif:read_blif", ("top",)),
    Format("JSON", (".json",), "frontend.verilog.reader:read_yosys_json", ("top",)),
    Format("AIGER", (".aig", ".aag"), "frontend.formats.aiger:read_aiger"),
    Format("BENCH", (".bench",), "frontend.formats.bench:read_bench"),
    Format("Nand2Tetris", (".hdl",), "frontend.nand2tetris.flattening:read_hdl"),
    Format("PLA", (".pla",), "frontend.formats.pla:read_pla"),
    Format("truth bits", (".truth",), "frontend.formats.truth_bits:read_truth_bits"),
    Format("KISS2", (".kiss2", ".kiss"), "frontend.formats.kiss:read_kiss", ("codes",)),
    Format(
        "state table",
        CSV_SUFFIXES,
        "frontend.formats.state_table:read_state_table",
        ("output_columns", "codes"),
        recogniser="frontend.formats.state_table:is_state_table",
    ),
    Format(
        "CSV", CSV_SUFFIXES, "frontend.formats.truth_table:read_truth_table", ("output_columns",)
    ),
    Format(
        "text table",
        (".txt",),
        "frontend.formats.text_table:read_text_table",
        ("output_columns",),
        recogniser="frontend.formats.text_table:is_text_table",
    ),
    Format("Bristol Fashion", (".txt",), "frontend.formats.bristol:read_bristol"),
    ONNX := Format(
        "ONNX",
        (".onnx",),
        "frontend.models.model_files:read_model",
        ("levels", "tokens", "one_hot", "argmax", "threshold"),
    ),
    SAFETENSORS := Format(
        "safetensors", (".safetensors",), "frontend.models.model_files:read_model"
    ),
    SAVED := Format("saved network", (".npz",), "ir.storage:load"),
)
SUFFIXES = tuple(dict.fromkeys(suffix for kind in FORMATS for suffix in kind.suffixes))
_TEXT = replace(BOOL, reader="frontend.language:parse")

_NEVER_READ = {
    (".vhd", ".vhdl"): (
        "VHDL is not read",
        "convert it to Verilog first, as `ghdl synth --out=verilog` does",
    ),
    (".pt", ".pth", ".pkl", ".ckpt", ".h5", ".keras"): (
        "a framework's own file can hold code, so it is never opened",
        "export the model as ONNX, or give a PyTorch module to `nandnet.from_torch`",
    ),
}
_SHORT_FLAGS = {"params": "-p", "defines": "-D", "include_dirs": "-I", "opt": "-O"}


@no_cycle_collection()
def read(
    source: TextOrFiles, options: ReadOptions, as_design: Callable[[Design | Network], Design]
) -> Design | Network:
    """`as_design` gives the logic of what `.bool` imports: weights become logic further on."""
    kind = format_of(source)
    reader, keywords = resolve_name(f"nandnet.{kind.reader}"), options.only(kind.options)
    unused = [name for name in options.given if name not in kind.options]

    def imported(path: Path) -> Design:
        """An imported model takes the options that are for models."""
        passed = options.only(ONNX.options if format_of([path]) is ONNX else ())
        unused[:] = [name for name in unused if name not in passed]
        return as_design(read([path], ReadOptions(**passed), as_design))

    if can_import := kind in (BOOL, _TEXT):
        keywords["load"] = imported
    _refuse([name for name in unused if not (can_import and name in ONNX.options)], source)
    with nullcontext() if kind is SAVED else progress.task("reading"):
        is_whole = kind is _TEXT or kind.takes_several_files
        found: Design | Network = reader(source if is_whole else source[0], **keywords)
    _refuse(unused, source)
    return found


def format_of(source: TextOrFiles) -> Format:
    if isinstance(source, str):
        return _TEXT
    if not source:
        raise NandnetError("no file was given")
    kind, *others = map(_format_of_file, source)
    if others and not (kind.takes_several_files and {*others} == {kind}):
        listing = ", ".join(map(str, source))
        raise NandnetError(
            f"only a Verilog circuit can be in several files, and these are {listing}"
        )
    return kind


def as_paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [*map(Path, given)]


def flag_of(option: str) -> str:
    """How a command spells a field of `ReadOptions` or of `Options`."""
    return _SHORT_FLAGS.get(option, f"--{option.replace('_', '-')}")


def _format_of_file(path: Path) -> Format:
    record_input(path)
    suffix = path.suffix.lower()
    for kind in (kind for kind in FORMATS if suffix in kind.suffixes):
        if not kind.recogniser or resolve_name(f"nandnet.{kind.recogniser}")(path):
            return kind
    for suffixes, (message, hint) in _NEVER_READ.items():
        if suffix in suffixes:
            raise NandnetError(message, Location(str(path)), hint)
    if not path.is_file():
        read_bytes(path)  # That it is missing, or a folder, is the more useful error.
    raise NandnetError(
        "cannot tell this file's format from its extension",
        Location(str(path)),
        f"circuits and networks are read from {', '.join(SUFFIXES)}",
    )


def _refuse(options: list[str], source: TextOrFiles) -> None:
    if options:
        *names, last = [kind.name for kind in FORMATS if options[0] in kind.options]
        takers = f"{', '.join(names)} and {last}" if names else last
        what = "an expression" if isinstance(source, str) else source[0]
        raise NandnetError(f"{flag_of(options[0])} is for {takers} files, not for {what}")

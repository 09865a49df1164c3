"""The options that say how to read a file, and which formats take each. None is ever ignored."""

from pathlib import Path

from nandnet.frontend.formats.text_table import is_text_table
from nandnet.support.csv_reader import CSV_SUFFIXES
from nandnet.support.errors import NandnetError

VERILOG_SUFFIXES = (".v", ".sv", ".vh", ".svh")
YOSYS_SUFFIXES = (*VERILOG_SUFFIXES, ".json")
MODEL_SUFFIXES = (".onnx", ".safetensors")

_OPTIONS = {
    "top": (
        (".bool", ".blif", *YOSYS_SUFFIXES),
        "--top is for .bool, Verilog, BLIF and JSON files",
    ),
    "params": ((".bool", *VERILOG_SUFFIXES), "-p is for .bool and Verilog files"),
    "defines": (VERILOG_SUFFIXES, "-D is for Verilog files"),
    "include_dirs": (VERILOG_SUFFIXES, "-I is for Verilog files"),
    "output_columns": (CSV_SUFFIXES, "--output-columns is for truth tables in CSV or text"),
    "levels": ((".onnx",), "--levels is for ONNX models"),
    "argmax": ((".onnx",), "--argmax is for ONNX models"),
}
FILE_OPTIONS = tuple(_OPTIONS)


def takes_option(source: Path | str, option: str) -> bool:
    """`source` is a file, or `.bool` text."""
    suffixes, _ = _OPTIONS[option]
    suffix = ".bool" if isinstance(source, str) else source.suffix.lower()
    if suffix == ".txt" and option == "output_columns":
        return is_text_table(Path(source))  # Bristol Fashion has the same extension.
    return suffix in suffixes


def check_options(source: Path | str, **options: object) -> None:
    for option, value in options.items():
        if value and not takes_option(source, option):
            _, purpose = _OPTIONS[option]
            what = "an expression" if isinstance(source, str) else source
            raise NandnetError(f"{purpose}, not for {what}")

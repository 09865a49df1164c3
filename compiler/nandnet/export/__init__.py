"""A network for other tools: ONNX, safetensors, PyTorch, and netlists made from its weights.

The folder `llama` has the parts of `export_llama`, which compiles a network of its own.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from nandnet.export.netlist_files import WRITERS
from nandnet.export.tensors import safetensors_file
from nandnet.export.verilog_sums import suits_sums, verilog_of_sums
from nandnet.ir import Network
from nandnet.recovery import recover_logic
from nandnet.support import progress
from nandnet.support.errors import NandnetError
from nandnet.support.extras import needing
from nandnet.support.files import PathLike, replacing

if TYPE_CHECKING:
    import torch

SUFFIXES = ".onnx", ".safetensors", *WRITERS


def export(network: Network, path: PathLike) -> None:
    suffix = checked_suffix(path)
    with progress.task("exporting"), replacing(path) as scratch:
        scratch.write_bytes(_contents(network, suffix))


def to_torch(network: Network) -> torch.nn.Sequential:
    with needing("torch"):
        from nandnet.export.pytorch import to_module
    return to_module(network)


def checked_suffix(path: PathLike) -> str:
    """The extension that says what to write."""
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise NandnetError(
            f"the extension of {path} does not name a format to export",
            hint=f"use {', '.join(SUFFIXES)}, or for a language model --llama (export_llama)",
        )
    return suffix


def _contents(network: Network, suffix: str) -> bytes:
    if suffix == ".onnx":
        with needing("onnx"):
            from nandnet.export.onnx_file import onnx_file
        return onnx_file(network)
    if suffix == ".safetensors":
        return safetensors_file(network)
    if suffix == ".v" and suits_sums(network):
        return verilog_of_sums(network)
    return WRITERS[suffix](recover_logic(network).netlist)

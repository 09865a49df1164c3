"""A network for other tools: ONNX, safetensors, PyTorch, and netlists made from its weights."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from nandnet.export import netlist_files
from nandnet.export.verilog_sums import suits_sums, verilog_of_sums
from nandnet.ir import Network
from nandnet.recovery import recover_logic
from nandnet.support import progress
from nandnet.support.errors import NandnetError
from nandnet.support.extras import needing
from nandnet.support.files import PathLike, replacing

if TYPE_CHECKING:
    import torch


def export(network: Network, path: PathLike) -> None:
    suffix = checked_suffix(path)
    with progress.task("exporting"):
        if suffix == ".onnx":
            with needing("onnx"):
                from nandnet.export.onnx_file import write_onnx
            write_onnx(network, path)
        elif suffix == ".safetensors":
            with needing("safetensors"):
                from nandnet.export.safetensors_file import write_safetensors
            write_safetensors(network, path)
        elif suffix == ".v" and suits_sums(network):
            with replacing(path) as scratch:
                scratch.write_bytes(verilog_of_sums(network))
        else:
            netlist_files.write(recover_logic(network).netlist, Path(path))


def to_torch(network: Network) -> torch.nn.Sequential:
    with needing("torch"):
        from nandnet.export.pytorch import to_module
    return to_module(network)


def checked_suffix(path: PathLike) -> str:
    """The extension that says what to write."""
    known = (".onnx", ".safetensors", *netlist_files.WRITTEN_SUFFIXES)
    if (suffix := Path(path).suffix.lower()) not in known:
        raise NandnetError(
            f"the extension of {path} does not name a format to export",
            hint=f"use {', '.join(known)}",
        )
    return suffix

"""The saved network: one `.npz` of plain arrays and JSON. docs/file-format.md describes it."""

import json
import zipfile
import zlib
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nandnet.ir.builder import MAX_GATES
from nandnet.ir.network import MAX_NEURONS, Network
from nandnet.ir.ports import Port, Register, total_width
from nandnet.support.errors import Location, NandnetError
from nandnet.support.files import PathLike, reading, replacing

FORMAT_VERSION = 1
_MAX_UNPACKED_BYTES = 64 * MAX_NEURONS

_Value = TypeVar("_Value")


def save(network: Network, path: PathLike) -> None:
    metadata = {
        "format": "nandnet",
        "version": FORMAT_VERSION,
        "name": network.name,
        "layout": network.layout,
        "activation": network.activation,
        "gain": network.gain,
        "linear_output": network.linear_output,
        "inputs": [asdict(port) for port in network.inputs],
        "outputs": [asdict(port) for port in network.outputs],
        # In hexadecimal, because a register may be wider than a JSON number.
        "registers": [asdict(reg) | {"initial": hex(reg.initial)} for reg in network.registers],
        "names": dict(network.names),
        "notes": list(network.notes),
        "check": network.check,
    }
    arrays = {
        "metadata": np.frombuffer(json.dumps(metadata).encode(), dtype=np.uint8),
        "layer_sizes": network.layer_sizes.astype("<i4"),
        "offsets": network.weights.indptr.astype("<i4", copy=False),
        "sources": network.weights.indices.astype("<i4", copy=False),
        "weights": network.weights.data.astype("<f8", copy=False),
        "biases": network.biases.astype("<f8", copy=False),
        "output_units": network.output_units.astype("<i4"),
    }
    # np.savez_compressed has no choice of level, and the default one is five times slower.
    with (
        replacing(path) as scratch,
        zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)


def load(path: PathLike) -> Network:
    try:
        with reading(path), zipfile.ZipFile(path) as archive:
            return _read(archive)
    except NandnetError as error:
        raise NandnetError(error.message, Location(str(path)), error.hint) from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        MemoryError,
        OverflowError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise NandnetError(
            f"this file is cut off, damaged, or not a saved nandnet network ({error})",
            Location(str(path)),
        ) from None


def _read(archive: zipfile.ZipFile) -> Network:
    if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
        raise NandnetError(f"this file unpacks to more than {_MAX_UNPACKED_BYTES:,} bytes")

    def array(name: str, dtype: type[np.generic]) -> NDArray[Any]:
        with archive.open(f"{name}.npy") as member:
            stored = np.lib.format.read_array(member, allow_pickle=False)
        values = stored.astype(dtype, casting="same_kind", copy=False)
        if values.ndim != 1 or not np.array_equal(values, stored, equal_nan=True):
            raise ValueError(f"`{name}` is not a vector, or is out of range")
        return values

    metadata = json.loads(array("metadata", np.uint8).tobytes().decode(errors="replace"))
    if metadata["format"] != "nandnet" or _typed(metadata["version"], int) < 1:
        raise ValueError("its format is another")
    if metadata["version"] > FORMAT_VERSION:
        raise NandnetError(
            f"this network has format version {metadata['version']}, which is newer than the"
            f" {FORMAT_VERSION} that this nandnet reads",
            hint="upgrade nandnet",
        )
    inputs, outputs = _ports(metadata["inputs"]), _ports(metadata["outputs"])
    registers = tuple(
        Register(**vars(port), initial=int(entry["initial"], 16))
        for port, entry in zip(_ports(metadata["registers"]), metadata["registers"], strict=True)
    )
    if any(register.initial >> register.width for register in registers):
        raise ValueError("an initial value does not fit its register")
    biases = array("biases", np.float64)
    matrix = array("weights", np.float64), array("sources", np.int32), array("offsets", np.int32)
    return Network(
        name=_typed(metadata["name"], str),
        inputs=inputs,
        outputs=outputs,
        registers=registers,
        notes=tuple(_typed(note, str) for note in metadata["notes"]),
        layout=metadata["layout"],
        weights=csr_array(
            matrix, shape=(len(biases), total_width(inputs + registers) + len(biases))
        ),
        biases=biases,
        layer_sizes=array("layer_sizes", np.int32),
        output_units=array("output_units", np.int32),
        activation=metadata["activation"],
        gain=None if metadata["gain"] is None else float(metadata["gain"]),
        linear_output=_typed(metadata["linear_output"], bool),
        names={name: _typed(unit, int) for name, unit in _typed(metadata["names"], dict).items()},
        check=None if metadata["check"] is None else _typed(metadata["check"], str),
    )


def _ports(entries: list[dict[str, Any]]) -> tuple[Port, ...]:
    ports = tuple(
        Port(_typed(each["name"], str), *(_typed(each[k], int) for k in ("width", "first", "step")))
        for each in entries
    )
    if any(port.width < 1 or abs(port.step) != 1 for port in ports):
        raise ValueError("a port has no bits")
    if total_width(ports) > MAX_GATES or len({port.name for port in ports}) < len(ports):
        raise ValueError("its ports are too wide, or share a name")
    return ports


def _typed(value: object, kind: type[_Value]) -> _Value:
    if not isinstance(value, kind):
        raise TypeError(f"its metadata has a {type(value).__name__} in place of a {kind.__name__}")
    return value

"""The saved network: one `.npz` of arrays and JSON, as docs/reference/file-format.md describes."""

import json
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nandnet.ir.activations import activation_named
from nandnet.ir.builder import MAX_GATES
from nandnet.ir.netlist import FIRST_INPUT, Netlist
from nandnet.ir.network import MAX_NEURONS, Approximated, Network
from nandnet.ir.ports import Edge, Port, PortKind, Register, total_width
from nandnet.support.arrays import Indices
from nandnet.support.errors import Location, NandnetError
from nandnet.support.files import PathLike, reading, replacing

FORMAT_VERSION = 2
_MAX_UNPACKED_BYTES = 64 * MAX_NEURONS

_Value = TypeVar("_Value")


def metadata_of(network: Network) -> dict[str, Any]:
    return {
        "format": "nandnet",
        "version": FORMAT_VERSION,
        "name": network.name,
        "layout": network.layout,
        "activations": [each.name for each in network.layer_activations],
        "gain": network.gain,
        "inputs": [asdict(port) for port in network.inputs],
        "outputs": [asdict(port) for port in network.outputs],
        "registers": [*map(_register_entry, network.registers)],
        "names": dict(network.names),
        "probes": dict(network.probes),
        "approximates": network.approximates and asdict(network.approximates),
        "notes": list(network.notes),
        "check": network.check,
        "hints": len(network.hints),
        "gives_bits": network.gives_bits,
    }


def _register_entry(register: Register) -> dict[str, Any]:
    """Values are in hexadecimal, because a register may be wider than a JSON number."""
    entry = asdict(register) | {"initial": hex(register.initial)}
    del entry["states"]
    states = {name: hex(code) for name, code in register.states}
    return entry | ({"states": states} if states else {})


def arrays_of(network: Network) -> dict[str, NDArray[Any]]:
    return {
        "layer_sizes": network.layer_sizes.astype("<i4"),
        "offsets": network.weights.indptr.astype("<i4", copy=False),
        "sources": network.weights.indices.astype("<i4", copy=False),
        "weights": network.weights.data.astype("<f8", copy=False),
        "biases": network.biases.astype("<f8", copy=False),
        "output_units": network.output_units.astype("<i4"),
    }


def save(network: Network, path: PathLike) -> None:
    # Exports share `metadata_of`, and a model that is handed on should not carry its user's data.
    for_pictures = {"samples": network.samples, "expression": network.expression}
    metadata = np.frombuffer(
        json.dumps(metadata_of(network) | for_pictures).encode(), dtype=np.uint8
    )
    arrays = {"metadata": metadata, **arrays_of(network)}
    for number, hint in enumerate(network.hints):
        arrays[f"hint_{number}"] = np.append(hint.operands, hint.output_wires).astype("<i4")
    if network.highest_values is not None:
        arrays["highest_values"] = network.highest_values.astype("<f8")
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
        raise error.at(Location(str(path))) from None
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

    text = array("metadata", np.uint8).tobytes().decode(errors="replace")
    network = from_parts(json.loads(text), array)
    if "highest_values.npy" not in archive.namelist():
        return network
    if len(highest := array("highest_values", np.float64)) != network.unit_count:
        raise ValueError("`highest_values` does not have one for each unit")
    return replace(network, highest_values=highest)


def from_parts(metadata: Any, array: Callable[[str, type[np.generic]], NDArray[Any]]) -> Network:
    """The reverse of `metadata_of` and `arrays_of`."""
    if metadata["format"] != "nandnet" or _typed(metadata["version"], int) < 1:
        raise ValueError("its format is another")
    if metadata["version"] > FORMAT_VERSION:
        raise NandnetError(
            f"this network has format version {metadata['version']}, which is newer than the"
            f" {FORMAT_VERSION} that this nandnet reads",
            hint="upgrade nandnet",
        )
    layer_sizes = array("layer_sizes", np.int32)
    if metadata["version"] == 1:
        metadata = _from_version_1(metadata, len(layer_sizes))
    inputs, outputs = _ports(metadata["inputs"]), _ports(metadata["outputs"])
    registers = _registers(metadata["registers"])
    biases = array("biases", np.float64)
    matrix = array("weights", np.float64), array("sources", np.int32), array("offsets", np.int32)
    network = Network(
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
        layer_sizes=layer_sizes,
        output_units=array("output_units", np.int32),
        layer_activations=tuple(map(activation_named, metadata["activations"])),
        gain=_optional(metadata, "gain", float),
        names=_units(metadata["names"]),
        probes=_units(metadata["probes"]),
        approximates=_optional(metadata, "approximates", _approximated),
        samples=tuple(tuple(map(float, row)) for row in metadata.get("samples") or ()),
        expression=_optional(metadata, "expression", lambda text: _typed(text, str)),
        check=_optional(metadata, "check", lambda text: _typed(text, str)),
        gives_bits=metadata.get("gives_bits") is True,
    )
    hints = (array(f"hint_{number}", np.int32) for number in range(metadata.get("hints", 0)))
    found = tuple(_hint(network, wires) for wires in hints)
    return replace(network, hints=found) if found else network


def _hint(network: Network, wires: Indices) -> Netlist:
    """From the two operands of each gate, and then the wire of each sink."""
    operands, sinks = np.split(wires, [len(wires) - len(network.output_units)])
    gates = FIRST_INPUT + network.source_count + np.arange(len(operands) // 2 + 1)
    in_order = ((operands >= FIRST_INPUT) & (operands < gates[:-1].repeat(2))).all()
    if not in_order or len(sinks) != len(network.output_units):
        raise ValueError("a hint is not a netlist")
    if not ((sinks >= 0) & (sinks < gates[-1])).all():
        raise ValueError("a hint's output is out of range")
    ports = {side: getattr(network, side) for side in ("inputs", "outputs", "registers")}
    return Netlist(name=network.name, operands=operands.reshape(-1, 2), output_wires=sinks, **ports)


def _from_version_1(old: dict[str, Any], layers: int) -> dict[str, Any]:
    """Version 1 had one activation, unsigned ports, and names that only equalled their wires."""
    activations = [old["activation"]] * layers
    new = old | {"activations": activations, "names": {}, "probes": old["names"]}
    real = _typed(old["linear_output"], bool)
    for side in ("inputs", "outputs", "registers"):
        kind = "real" if real and side != "registers" else "unsigned"
        new[side] = [port | {"kind": kind} for port in old[side]]
    if real:
        activations[-1] = "linear"
    if measured := re.match(r"its largest error from (\S+) to (\S+) is (\S+),", old["check"] or ""):
        low, high, error = map(float, measured.groups())
        errors = {"error": error, "promised_error": 1.01 * error}
        new["approximates"] = {"target": old["name"], "ranges": [[low, high]], **errors}
    return new


def _optional(metadata: dict[str, Any], key: str, read: Callable[[Any], _Value]) -> _Value | None:
    """A key that may be null or missing, so that adding one needs no new version."""
    return None if metadata.get(key) is None else read(metadata[key])


def _units(entries: object) -> dict[str, int]:
    return {name: _typed(unit, int) for name, unit in _typed(entries, dict).items()}


def _approximated(entry: dict[str, Any]) -> Approximated:
    return Approximated(
        target=_typed(entry["target"], str),
        ranges=tuple((float(low), float(high)) for low, high in entry["ranges"]),
        error=float(entry["error"]),
        promised_error=float(entry["promised_error"]),
        fitted=entry.get("fitted") is True,
    )


def _registers(entries: list[dict[str, Any]]) -> tuple[Register, ...]:
    registers = []
    for port, entry in zip(_ports(entries), entries, strict=True):
        initial, edge = int(entry["initial"], 16), entry.get("edge")
        if port.kind == "real" or not port.holds(initial):
            raise ValueError("an initial value does not fit its register")
        if edge not in (None, *get_args(Edge)):
            raise ValueError("a register's clock edge is neither rising nor falling")
        states = tuple(
            (x, int(code, 16)) for x, code in _typed(entry.get("states", {}), dict).items()
        )
        if not all(port.holds(code) for _, code in states):
            raise ValueError("a state's code does not fit its register")
        registers.append(replace(Register.of(port, initial, edge), states=states))
    return tuple(registers)


def _ports(entries: list[dict[str, Any]]) -> tuple[Port, ...]:
    ports = tuple(
        Port(
            _typed(each["name"], str),
            *(_typed(each[key], int) for key in ("width", "first", "step")),
            kind=each["kind"],
        )
        for each in entries
    )
    if any(port.kind not in get_args(PortKind) for port in ports):
        raise ValueError("a port is of an unknown kind")
    if any(port.width < 1 or abs(port.step) != 1 for port in ports):
        raise ValueError("a port has no bits")
    if total_width(ports) > MAX_GATES or len({port.name for port in ports}) < len(ports):
        raise ValueError("its ports are too wide, or share a name")
    return ports


def _typed(value: object, kind: type[_Value]) -> _Value:
    if not isinstance(value, kind):
        raise TypeError(f"its metadata has a {type(value).__name__} in place of a {kind.__name__}")
    return value

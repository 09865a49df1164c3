"""What the browser can ask for, and the answers. This runs in a worker."""

import base64
import traceback
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import nandnet
from nandnet.api.constructors import with_expression
from nandnet.api.loader import as_written, load_circuit
from nandnet.draw import drawing_of, karnaugh
from nandnet.draw.page import first_values, live_data
from nandnet.draw.summary import size_in_words
from nandnet.frontend import ReadOptions, as_paths
from nandnet.ir import Design, Netlist, Network
from nandnet.learning.gain import parameters, with_parameters
from nandnet.playground.fixes import fixes_for
from nandnet.runtime import source_values
from nandnet.support.errors import GuaranteeWarning, NandnetError
from nandnet.support.files import confined_to

Reply = dict[str, Any]


@dataclass(frozen=True, eq=False, kw_only=True)
class Setup:
    """What the command line gave."""

    files: Sequence[Path] = ()
    """Those to follow. With none, the circuit is the editor's text."""
    text: str | None = None
    """What the editor starts with, in place of an example."""
    reading: ReadOptions = field(default_factory=ReadOptions)
    options: Mapping[str, Any] = field(default_factory=dict)
    files_read: set[Path] = field(default_factory=set)
    """It grows, as the followed files import others."""

    @property
    def folders(self) -> list[Path]:
        """No file outside these is read."""
        own = [file.resolve().parent for file in self.files] or [Path.cwd()]
        return [*own, *as_paths(self.reading.include_dirs)]


class Version(NamedTuple):
    """A circuit and the controls, at one moment."""

    text: str
    stamp: str
    """It changes whenever a followed file does."""
    neurons: str
    layout: str
    goal: str
    opt: int


class Job(NamedTuple):
    version: Version
    view: str | None = None
    suffix: str | None = None
    """That of the file to make, or None for the live network."""
    edits: Sequence[tuple[int, float]] = ()
    """New values of parameters, which are the weights and then the biases."""


def answer(setup: Setup, job: Job) -> Reply:
    try:
        with warnings.catch_warnings(action="ignore", category=GuaranteeWarning):  # It is a note.
            return _file(setup, job) if job.suffix else _live(setup, job.version)
    except NandnetError as error:
        return {"error": _described(error, setup, job.version.text)}
    except MemoryError:
        return failure("there is not enough memory")
    except Exception:
        return failure("this is a bug in nandnet, not in your input", traceback.format_exc())


def failure(message: str, hint: str | None = None) -> Reply:
    return {"error": {"message": message, "hint": hint}}


def _live(setup: Setup, version: Version) -> Reply:
    source, network = _compiled(setup, version)
    is_logic = not network.is_smooth and not network.has_real_ports
    views = {
        "source": not isinstance(source, Network) and bool(source.written.symbols),
        "netlist": is_logic,
        "kmap": is_logic and 0 < network.source_count <= karnaugh.MAX_VARIABLES,
        "states": is_logic and bool(network.registers),
    }
    return {
        "live": live_data(network, source_values(network, first_values(network))),
        "name": network.name,
        "neurons": network.neuron_count,
        "size": size_in_words(network),
        "check": network.check,
        "notes": network.notes,
        "views": [view for view, applies in views.items() if applies],
        "hasOwnWeights": _has_own_weights(setup, source),
    }


def _file(setup: Setup, job: Job) -> Reply:
    source, network = _compiled(setup, job.version)
    if job.edits:
        values = parameters(network)
        for parameter, value in job.edits:
            values[parameter] = value
        network = network.of(with_parameters(network, values))
    writers: dict[str | None, Callable[[Path], None]] = {
        ".npz": network.save,
        ".onnx": network.export,
    }
    if write := writers.get(job.suffix):
        with TemporaryDirectory() as folder:
            write(path := Path(folder, f"network{job.suffix}"))
            return {"file": base64.b64encode(path.read_bytes()).decode(), "notes": []}
    # Until a weight is edited, the source knows more of the function: its don't-cares.
    is_of_source = job.view == "source" or (job.view in ("kmap", "states") and not job.edits)
    subject = as_written(source) if is_of_source else network
    drawing = drawing_of(subject, ".html" if job.suffix == ".html" else ".svg", view=job.view)
    return {"file": base64.b64encode(drawing.data).decode(), "notes": drawing.notes}


@lru_cache(maxsize=2)
def _compiled(setup: Setup, version: Version) -> tuple[Design | Netlist | Network, nandnet.Network]:
    source, options = _read(setup, version.text), dict(setup.options)
    if not _has_own_weights(setup, source):
        options |= {name: getattr(version, name) for name in ("neurons", "layout", "goal", "opt")}
    network = nandnet.compile(source, **options)
    return source, network if setup.files else with_expression(network, version.text)


def _read(setup: Setup, text: str) -> Design | Netlist | Network:
    with confined_to(setup.folders, setup.files_read):
        return load_circuit([*setup.files] or text, setup.reading)


def _has_own_weights(setup: Setup, source: Design | Netlist | Network) -> bool:
    return isinstance(source, Network) and "neurons" not in setup.options


def _described(error: NandnetError, setup: Setup, text: str) -> Reply:
    """A place in the editor's text is marked there, and any other is quoted."""
    described, at = {"message": error.message, "hint": error.hint}, error.location
    if not at:
        return described
    if at.file != str(setup.files[0] if setup.files else "<text>"):
        return described | {"elsewhere": "\n".join([str(at), *at.excerpt()])}
    fixes = [] if setup.files else fixes_for(error, text, lambda fixed: _read(setup, fixed))
    return {**described, "place": asdict(at), "fixes": fixes}

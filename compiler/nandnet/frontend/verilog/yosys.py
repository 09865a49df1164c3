"""Running Yosys on users' Verilog, and telling what it says in terms of their files.

Yosys has two front ends. Its own goes first, and slang, which knows all of SystemVerilog, gets
the designs that this one refuses.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nandnet.frontend.verilog import text
from nandnet.frontend.verilog.sources import VerilogSources, is_systemverilog
from nandnet.support.errors import NandnetError, summarise
from nandnet.support.files import record_input

Json = dict[str, Any]

MAX_SECONDS = 600
MAX_MEMORY_BITS = 1 << 17
ELABORATION_BYTES, BYTES_PER_CHARACTER = 1 << 30, 400
"""What Yosys may take to parse and unroll a design. Loops that never end stop here."""
TOTAL_BYTES = 8 << 30

_UNREAD = 1
"""Yosys's status after an error of its own."""
_NO_MEMORY = "bad_alloc|cannot allocate memory"
"""The second is the C library's, if there is no room left even to throw the first."""
_FINAL = re.compile(f"{_NO_MEMORY}|object for defparam")
"""Failures that are no matter of dialect."""
_MOST_WARNINGS = 5
_ERROR = re.compile(r"^(?:(.+):(\d+)[-.\d]*: )?ERROR: ?(.*)(?:\nHINT: (.*))?", re.MULTILINE)
_WARNING = re.compile(r"^(?:(.+:\d+)[-.\d]*: )?Warning: (.*)", re.MULTILINE)
_HARMLESS = re.compile(
    "hot comments|tri-state|Replacing memory|Latch inferred|conflicting drivers|river-driver"
    "|has no driver|logic loop|implicitly declared"
)
"""Warnings that do not bear on the result, or whose cause nandnet reports itself."""
_CONFLICT = re.compile(r"conflicting drivers for \S*?\.\\(\S+?)(?: \[\d+\])?:$", re.MULTILINE)
_IMPLICIT = re.compile(r"Warning: Identifier `\\(.+)' is implicitly declared")
_ESCAPED_BYTE = re.compile(rb"\\u(?:FFFFFF|00)([89A-F][0-9A-F])")
_NO_PARAMETER = re.compile(r"Can't find object for defparam (`.*`)!")
_NO_INCLUDE = re.compile(r"Can't open include file `(.*)'|^'(.*)': No such file")
_NO_MODULE = re.compile(r"Module `\\?(\S*)' referenced|unknown module '(.*)'")


@dataclass(frozen=True)
class YosysJob:
    sources: VerilogSources
    top: str | None
    params: Mapping[str, int | str]
    defines: Mapping[str, object]
    case_directives: bool = False
    """Whether to obey `full_case` and its kin, as synthesis does and a simulator does not."""


@dataclass(frozen=True)
class FlatModule:
    name: str
    json: Json
    """The flattened top module, as Yosys writes it."""
    log: str

    @property
    def twice_driven(self) -> list[str]:
        return _CONFLICT.findall(self.log)

    @property
    def has_latches(self) -> bool:
        return any(cell["type"].startswith("$_DLATCH") for cell in self.json["cells"].values())

    def notes(self) -> Iterator[str]:
        if implicit := [f"`{wire}`" for wire in dict.fromkeys(_IMPLICIT.findall(self.log))]:
            yield f"not declared, and so one bit wide: {summarise(implicit)}"
        warnings = [
            f"Yosys warns{place and f' at {Path(place).name}'}: {_plain(message)}"
            for place, message in dict.fromkeys(_WARNING.findall(self.log))
            if not _HARMLESS.search(message)
        ]
        yield from warnings[:_MOST_WARNINGS]
        if len(warnings) > _MOST_WARNINGS:
            yield f"Yosys has {len(warnings) - _MOST_WARNINGS:,} more warnings"


def flatten(job: YosysJob) -> FlatModule:
    if find_spec("pyosys") is None:
        raise NandnetError(
            "reading Verilog needs Yosys, which is not installed",
            job.sources.locate(),
            "pyosys has no build for Windows: run nandnet under WSL"
            if sys.platform == "win32"
            else 'pip install pyosys, or in a clone of nandnet: pip install ".[yosys]"',
        )
    done = _run(job, "json" if job.sources.is_json else "verilog")
    if done.returncode == _UNREAD and not (job.sources.is_json or _FINAL.search(done.stdout)):
        retried = _run(job, "slang")
        if not retried.returncode or any(map(is_systemverilog, job.sources.given)):
            done = retried
    if done.returncode:
        raise _failure(done, job.sources)
    name, opened = json.loads((job.sources.scratch / "summary.json").read_text())
    for path in opened:
        record_input(path)
    modules = _decode((job.sources.scratch / "design.json").read_bytes())["modules"].values()
    module = next(module for module in modules if "top" in module["attributes"])
    if "slang" in done.args:
        _mend_interface(module, name, job)
    return FlatModule(name, module, job.sources.restore(done.stdout))


def _run(job: YosysJob, front_end: str) -> subprocess.CompletedProcess[str]:
    sources = job.sources
    allowance = BYTES_PER_CHARACTER * len(sources.code)
    settings = {
        "files": sources.stage(slang=front_end == "slang", case_directives=job.case_directives),
        "options": [f"-D{name}={value}" for name, value in job.defines.items()],
        "top": job.top,
        "params": {name: text.literal(value) for name, value in job.params.items()},
        "modules": list(text.modules(sources.code)),
        "hierarchy": text.hierarchy(sources.code),
        "checking": text.CHECKING,
        "memory_bits": MAX_MEMORY_BITS,
        "elaboration_bytes": min(ELABORATION_BYTES + allowance, TOTAL_BYTES),
        "total_bytes": TOTAL_BYTES,
        "result": str(sources.scratch / "design.json"),
        "summary": str(sources.scratch / "summary.json"),
    }
    try:
        return subprocess.run(
            [sys.executable, "-P", Path(__file__).with_name("yosys_script.py"), front_end],
            input=json.dumps(settings),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        message = f"Yosys has not finished in {MAX_SECONDS} seconds, the limit"
        raise NandnetError(message, sources.locate(), "look for a loop that never ends") from None


def _decode(data: bytes) -> Any:
    """Yosys's JSON escapes each byte of a UTF-8 character on its own, often sign-extended."""
    data = _ESCAPED_BYTE.sub(lambda byte: bytes([int(byte[1], 16)]), data)
    return json.loads(data.decode(errors="replace"))


def _mend_interface(module: Json, name: str, job: YosysJob) -> None:
    """slang skips unknown parameters, and loses the ports' order and which of them are signed."""
    body, ports = text.modules(job.sources.code).get(name, ""), module["ports"]
    names = text.names(body)
    if unknown := sorted(job.params.keys() - names):
        raise NandnetError(f"there is no parameter `{unknown[0]}`", job.sources.locate())
    module["ports"] = {port: ports[port] for port in names if port in ports} | ports
    for port in ports.keys() & text.signed_ports(job.sources.code, body):
        ports[port]["signed"] = 1


def _failure(done: subprocess.CompletedProcess[str], sources: VerilogSources) -> NandnetError:
    if re.search(_NO_MEMORY, done.stdout):
        message = "Yosys needs more memory than the limit"
        return NandnetError(message, sources.locate(), "look for a loop that never ends")
    if not (error := _ERROR.search(done.stdout)):
        message = f"Yosys stopped with status {done.returncode}"
        last_words = sources.restore(done.stdout.strip().rpartition("\n")[2])
        return NandnetError(message, sources.locate(), last_words)
    file, line, message, hint = error.groups()
    if missing := _NO_INCLUDE.search(message):
        return sources.missing_include(missing[1] or missing[2])
    if missing := _NO_MODULE.search(message):
        return sources.missing_module(missing[1] or missing[2])
    message = _NO_PARAMETER.sub(r"there is no parameter \1", message)
    if "defparam" in message:
        hint = "-p sets a `parameter` of the top module, and no `localparam`"
    return NandnetError(
        _plain(sources.restore(message)), sources.locate(file, int(line or 0)), hint
    )


def _plain(message: str) -> str:
    """Without the backslash that Yosys puts before each of the user's names."""
    return re.sub(r"(?<=[`. ])\\", "", message)

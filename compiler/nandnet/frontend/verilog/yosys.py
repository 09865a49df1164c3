"""Running Yosys on users' Verilog, and telling what it says in terms of their files.

Of Yosys's two front ends only slang is used, which follows the standard. It runs twice: to check
the design and say what it declares, and to build it.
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

from nandnet.frontend.verilog import rewrites, text
from nandnet.frontend.verilog.declarations import Declarations, Json
from nandnet.frontend.verilog.sources import VerilogSources, is_systemverilog
from nandnet.support.errors import NandnetError, summarise

_Done = subprocess.CompletedProcess[str]

MAX_SECONDS = 600
MAX_MEMORY_BITS = 1 << 17
MAX_TURNS, MAX_VARIABLE_TURNS = 200_000, 1000
"""Of the loops in one block, together."""
MAX_BYTES = 8 << 30

_NO_MEMORY = "bad_alloc|cannot allocate memory|Assert `!(?:unrolling|entered)'"
"""If there is no room left to throw the first, or if slang's destructors trip as it is thrown."""
_MOST_WARNINGS = 5
_ERROR = re.compile(r"^(?:(.+):(\d+)[-.\d]*: )?ERROR: ?(.*)(?:\nHINT: (.*))?", re.MULTILINE)
_WARNING = re.compile(r"^(?:(.+:\d+)[-.\d]*: )?Warning: (.*)", re.MULTILINE)
_HARMLESS = re.compile(
    r"tri-state|Latch inferred|logic loop|non-edge sensitivity|load value missing"
    r"|\[-W(?!.*(?:-oob|port-width|vector-overflow|-reversed|elab))"
)
"""Warnings that do not bear on the result, or whose cause nandnet reports itself."""
_LOST = {
    "high-impedance": "this z cannot be modelled; write it as a literal, where it is assigned",
    "wait statement": "a block that waits for an event cannot be made of gates",
}
"""Warnings that the netlist will differ from the source, and the errors that they become."""
_VAGUE = re.compile(r"(?:unsupported language|unsynthesizable) feature\n(.*)\n(\s*)\^")
_ESCAPED_BYTE = re.compile(rb"\\u(?:FFFFFF|00)([89A-F][0-9A-F])")
_NO_INCLUDE = re.compile(r"^'(.*)': No such file")
_LONG_LOOP = re.compile(r"ERROR: unroll limit.*\n(.*)\n(\s*)\^")
_REWORDED = {
    r"^(?=expected )": "syntax error: ",
    r"^unroll limit of (\d+).*": r"this loop may not end within \1 turns, the limit",
    r"^(user-defined primitives) unsupported.*": r"\1 cannot be made of gates",
    r"(?<=across )preserved module boundary": "a module that has an `inout` port",
}
_NO_DATA = re.compile(r"ERROR: failed to open file '(.*)'")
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
    declarations: Declarations
    log: str

    @property
    def has_latches(self) -> bool:
        return any(cell["type"].startswith("$_DLATCH") for cell in self.json["cells"].values())

    def notes(self) -> Iterator[str]:
        if implicit := [f"`{wire}`" for wire in dict.fromkeys(self.declarations.implicit)]:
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
    sources, declarations = job.sources, Declarations()
    if sources.is_json:
        settings = _settings(job, [])
    else:
        settings, declarations = _check(job, _top(job))
    settings["net_types"] = {
        text.in_ascii(f"\\{name}"): signal.net_type
        for name, signal in declarations.signals.items()
        if signal.net_type != "wire"
    }
    done = _build(settings, sources, declarations)
    for warning, message in _LOST.items():
        if lost := re.search(rf"^(.+):(\d+): Warning: {warning}", done.stdout, re.MULTILINE):
            raise NandnetError(message, sources.locate(lost[1], int(lost[2])))
    modules = _decode(Path(settings["result"]).read_bytes())["modules"]
    name = next(name for name, module in modules.items() if "top" in module["attributes"])
    return FlatModule(name, modules[name], declarations, sources.restore(done.stdout))


def _top(job: YosysJob) -> str:
    """The module asked for, or the only one that has ports and that no other such module uses."""
    modules, location = text.modules(job.sources.code), job.sources.locate()
    if not modules:
        hint = "a design starts with `module`"
        raise NandnetError("there is no Verilog module here", location, hint)
    if job.top and job.top not in modules:
        hint = f"the modules are {', '.join(sorted(modules))}"
        raise NandnetError(f"there is no module `{job.top}`", location, hint)
    roots = [job.top] if job.top else text.roots(modules)
    if len(roots) > 1 and "`if" in job.sources.code:
        said = _run("check", _settings(job, roots), job.sources).stdout
        roots = [name for name in roots if f"'{name}' is not a valid top" not in said] or roots
    if len(roots) != 1:
        several = f"several modules could be the top: {', '.join(roots)}"
        message = several if roots else "there is no top module with ports"
        raise NandnetError(message, location, "name one with --top")
    return roots[0]


def _check(job: YosysJob, top: str) -> tuple[Json, Declarations]:
    """A .v file is SystemVerilog, unless it has fewer errors with the later keywords as names."""
    sources, failures = job.sources, []
    for plain_verilog in (False, True)[: 1 if all(map(is_systemverilog, sources.given)) else 2]:
        settings, declarations = _settings(job, [top], plain_verilog), Declarations()
        done = _run("check", settings, sources)
        done.stdout = declarations.read(text.in_unicode(done.stdout))
        if not done.returncode:
            break
        failures.append(done)
    else:
        raise _failure(min(failures, key=lambda done: done.stdout.count("ERROR")), sources)
    if unknown := sorted(job.params.keys() - declarations.parameters):
        hint = "-p sets a `parameter` of the top module, and no `localparam`"
        raise NandnetError(f"there is no parameter `{unknown[0]}`", sources.locate(), hint)
    for word in declarations.not_modelled + re.findall(r"`(unconnected_drive)", sources.code):
        raise NandnetError(f"`{word}` cannot be modelled here", sources.search(rf"\b{word}\b"))
    settings["options"] += ["--no-implicit-memories"] * declarations.has_signed_address
    return settings, declarations


def _build(settings: Json, sources: VerilogSources, declarations: Declarations) -> _Done:
    """Unrolling a loop whose end depends on a wire is slow, so that one gets few turns."""
    nets = {name.rpartition(".")[2] for name, each in declarations.signals.items() if each.net_type}
    turns = MAX_VARIABLE_TURNS
    while True:
        options = [*settings["options"], f"--unroll-limit={turns}"]
        if not (done := _run("build", settings | {"options": options}, sources)).returncode:
            return done
        loop = _LONG_LOOP.search(done.stdout)
        header = loop and loop[1][len(loop[2]) : text.after_brackets(loop[1], len(loop[2]))]
        if header and turns < MAX_TURNS and nets.isdisjoint(re.findall(r"[\w$]+", header)):
            turns = MAX_TURNS
        elif not any([*map(sources.link, _NO_DATA.findall(done.stdout))]):
            raise _failure(done, sources)


def _settings(job: YosysJob, tops: list[str], plain_verilog: bool = False) -> Json:
    sources = job.sources
    options = [f"-D{name}={value}" for name, value in job.defines.items()]
    options += [f"-G{name}={text.literal(value)}" for name, value in job.params.items()]
    return {
        "files": sources.stage(plain_verilog=plain_verilog, case_directives=job.case_directives),
        "is_json": sources.is_json,
        "has_yosys_cells": "\\$_" in sources.code,
        "options": options
        + [word for top in tops for word in ("--top", text.in_ascii(f"\\{top}")[1:])],
        "top": job.top,
        "checking": rewrites.CHECKING,
        "memory_bits": MAX_MEMORY_BITS,
        "bytes": MAX_BYTES,
        "result": str(sources.scratch / "design.json"),
    }


def _run(task: str, settings: Json, sources: VerilogSources) -> _Done:
    try:
        return subprocess.run(
            [sys.executable, "-P", Path(__file__).with_name("yosys_script.py"), task],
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
    return json.loads(text.in_unicode(data.decode(errors="replace")))


def _failure(done: _Done, sources: VerilogSources) -> NandnetError:
    if re.search(_NO_MEMORY, done.stdout):
        message = "Yosys needs more memory than the limit"
        return NandnetError(message, sources.locate(), "look for a loop that never ends")
    if not (error := _ERROR.search(done.stdout)):
        message = f"Yosys stopped with status {done.returncode}"
        last_words = sources.restore(done.stdout.strip().rpartition("\n")[2])
        return NandnetError(message, sources.locate(), last_words)
    file, line, message, hint = error.groups()
    location = sources.locate(file, int(line or 0))
    if missing := _NO_INCLUDE.search(message):
        return sources.missing_include(missing[1] or missing[2])
    if missing := _NO_MODULE.search(message):
        return sources.missing_module(missing[1] or missing[2], location)
    if "blk.blockKind" in message:  # An assertion of slang's, with no place.
        message, location = "`fork` cannot be made of gates", sources.search(text.words("fork"))
    for pattern, plainer in _REWORDED.items():
        message = re.sub(pattern, plainer, message)
    if vague := _VAGUE.match(done.stdout, error.start(3)):
        word = re.match(r"[\w$]+|", vague[1][len(vague[2]) :])
        message = f"this `{word[0]}` cannot be made of gates" if word and word[0] else message
    return NandnetError(_plain(sources.restore(message)), location, hint)


def _plain(message: str) -> str:
    """Without the backslash that Yosys puts before each of the user's names."""
    return re.sub(r"(?<=[`. ])\\", "", message)

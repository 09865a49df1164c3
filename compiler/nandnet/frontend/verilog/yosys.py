"""Running Yosys on users' Verilog, and telling what it says in terms of their files.

Yosys never sees a user's path, in which it would expand wildcards. It gets a decoded copy of each
file, which claims to lie in a link to that file's folder, so that `include and $readmemh work.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from nandnet.frontend.verilog import yosys_script
from nandnet.ir import summarise
from nandnet.support import progress
from nandnet.support.errors import Location, NandnetError
from nandnet.support.files import read_text

MAX_SECONDS = 600

_ALIAS = "nandnet-source"
_ERROR = re.compile(r"^(?:(.+):(\d+)[-.\d]*: )?ERROR: ?(.*)(?:\nHINT: (.*))?", re.MULTILINE)
_SOURCE = re.compile(r"([^|]+):(\d+)\.\d+-\d+\.\d+")
_CONFLICT = re.compile(
    r"^Warning: multiple conflicting drivers for \S*?\.\\(\S+?)(?: \[\d+\])?:$", re.M
)
_IMPLICIT = re.compile(r"Warning: Identifier `\\(.+)' is implicitly declared")
_ESCAPED_BYTE = re.compile(rb"\\u(?:FFFFFF|00)([89A-F][0-9A-F])")
_NO_PARAMETER = re.compile(r"Can't find object for defparam (`.*`)!")


@dataclass(frozen=True)
class Sources:
    """The user's files, and the scratch folder that stands in for them."""

    paths: Sequence[Path]
    scratch: Path

    def stage(self) -> list[str]:
        copies = []
        for number, path in enumerate(self.paths):
            text, link = read_text(path), self.scratch / str(number)
            link.symlink_to(path.absolute().parent)
            copy = link.with_suffix(path.suffix.lower())
            copy.write_text(f'`file_push "{link / _ALIAS}"\n{text}\n`file_pop\n', encoding="utf-8")
            copies.append(str(copy))
        return copies

    def restore(self, text: str) -> str:
        """Yosys's text, with the user's paths in place of their stand-ins."""

        def original(match: re.Match[str]) -> str:
            path = self.paths[int(match[1])]
            return str(path.parent / match[2] if match[2] not in (None, _ALIAS) else path)

        return re.sub(rf"{re.escape(str(self.scratch))}/(\d+)(?:\.s?v|/([^:']+))", original, text)

    def locate(self, file: str | None = None, line: int = 0) -> Location:
        if file is None or line < 1:
            return Location(", ".join(map(str, self.paths)))
        path = Path(self.restore(file))
        lines = path.read_text("utf-8-sig", "replace").split("\n") if path.is_file() else []
        return Location(str(path), line, text=lines[line - 1] if line <= len(lines) else None)

    def locate_attribute(self, source: str) -> Location:
        """A `src` attribute can list several places, some in Yosys's own library."""
        places = [place for place in _SOURCE.findall(source) if str(self.scratch) in place[0]]
        return self.locate(places[-1][0], int(places[-1][1])) if places else self.locate()


@dataclass(frozen=True)
class Design:
    name: str
    module: dict[str, Any]
    """The flattened top module, in Yosys's JSON."""
    sources: Sources
    twice_driven: list[str]
    notes: list[str]


def synthesise(paths: Sequence[Path], top: str | None, params: Mapping[str, int]) -> Design:
    if find_spec("pyosys") is None:
        raise NandnetError(
            "reading Verilog needs Yosys, which is not installed",
            Location(str(paths[0])),
            'pip install pyosys, or in a clone of nandnet: pip install ".[yosys]"',
        )
    with tempfile.TemporaryDirectory() as folder, progress.task("running Yosys"):
        sources, result = Sources(paths, Path(folder)), Path(folder, "design.json")
        job = {"files": sources.stage(), "top": top, "params": {**params}, "result": str(result)}
        log = _run(job, sources)
        modules = _decode(result.read_bytes())["modules"]
    name = next(name for name, module in modules.items() if "top" in module["attributes"])
    implicit = [f"`{wire}`" for wire in dict.fromkeys(_IMPLICIT.findall(log))]
    notes = [f"not declared, and so one bit wide: {summarise(implicit)}"] if implicit else []
    return Design(name, modules[name], sources, _CONFLICT.findall(log), notes)


def _decode(data: bytes) -> Any:
    """Yosys's JSON escapes each byte of a UTF-8 character on its own, often sign-extended."""
    data = _ESCAPED_BYTE.sub(lambda byte: bytes([int(byte[1], 16)]), data)
    return json.loads(data.decode(errors="replace"))


def _run(job: dict[str, Any], sources: Sources) -> str:
    try:
        done = subprocess.run(
            [sys.executable, "-P", yosys_script.__file__],
            input=json.dumps(job, default=int),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=MAX_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        message = f"Yosys has not finished in {MAX_SECONDS} seconds, the limit"
        raise NandnetError(message, sources.locate(), "look for a loop that never ends") from None
    if done.returncode:
        raise _failure(done.stderr, done.returncode, sources)
    return done.stdout


def _failure(said: str, status: int, sources: Sources) -> NandnetError:
    if not (error := _ERROR.search(said)):
        last_words = sources.restore(said.strip().rpartition("\n")[2])
        return NandnetError(f"Yosys stopped with status {status}", sources.locate(), last_words)
    file, line, message, hint = error.groups()
    location = sources.locate(file, int(line or 0))
    message = _NO_PARAMETER.sub(r"there is no parameter \1", message).replace("`\\", "`")
    if "defparam" in message:
        hint = "-p sets a `parameter` of the top module, and no `localparam`"
    return NandnetError(sources.restore(message), location, hint)

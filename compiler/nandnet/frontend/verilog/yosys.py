"""Running Yosys on users' Verilog, and telling what it says in terms of their files.

Of Yosys's two front ends only slang is used, which follows the standard. It runs twice: to check
the design and say what it declares, and to build it.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from nandnet.frontend.verilog import rewrites, syntax
from nandnet.frontend.verilog.assertions import BRANCH_MARK
from nandnet.frontend.verilog.declarations import Declarations, Json
from nandnet.frontend.verilog.sources import VerilogSources, is_systemverilog
from nandnet.support.errors import Location, NandnetError, summarise

_Done = subprocess.CompletedProcess[str]

MAX_SECONDS = 600
MAX_MEMORY_BITS = 1 << 17
MAX_TURNS, MAX_VARIABLE_TURNS = 200_000, 1000
"""Of the loops in one block, together."""
MAX_BYTES = 8 << 30

_NO_MEMORY = "bad_alloc|cannot allocate memory|Assert `!(?:unrolling|entered)'"
"""If there is no room left to throw the first, or if slang's destructors trip as it is thrown."""
_ENDLESS = "look for a loop that never ends"
_RESULT = "design.json"
_SIZED = re.compile(r"([1-9]\d{0,5})?'(s?)([bodh])(\w+)")
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16}
_MOST_WARNINGS = 5
_ERROR = re.compile(r"^(?:(.+):(\d+)[-.\d]*: )?ERROR: ?(.*)(?:\nHINT: (.*))?", re.MULTILINE)
_WARNING = re.compile(r"^(?:(.+:\d+)[-.\d]*: )?Warning: (.*)", re.MULTILINE)
_HARMLESS = re.compile(
    r"tri-state|logic loop|non-edge sensitivity|load value missing"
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
_INCLUDED = re.compile(r"Parsing include file '(.*)'\.")
_LONG_LOOP = re.compile(r"ERROR: unroll limit.*\n(.*)\n(\s*)\^")
_REWORDED = {
    r"^(?=expected )": "syntax error: ",
    r"^unroll limit of (\d+).*": r"this loop may not end within \1 turns, the limit",
    r"^(user-defined primitives) unsupported.*": r"\1 cannot be made of gates",
    r"(?<=across )preserved module boundary": "a module that has an `inout` port",
}
_NO_DATA = re.compile(r"ERROR: failed to open file '(.*)'")
_NO_MODULE = re.compile(r"Module `\\?(\S*)' referenced|unknown module '(.*)'")


class FlatModule:
    """The top module, flattened: `json` is as Yosys writes it."""

    def __init__(
        self,
        sources: VerilogSources,
        top: str | None,
        params: Mapping[str, int | str],
        defines: Mapping[str, object],
    ) -> None:
        if find_spec("pyosys") is None:
            raise NandnetError(
                "reading Verilog needs Yosys, which is not installed",
                sources.locate(),
                "pyosys has no build for Windows: run nandnet under WSL"
                if sys.platform == "win32"
                else 'pip install pyosys, or in a clone of nandnet: pip install ".[yosys]"',
            )
        self.sources, self.declarations = sources, Declarations()
        self._tops, self._plain_verilog = [top] if top else [], False
        self._options = [f"-D{name}={value}" for name, value in defines.items()]
        self._options += [f"-G{name}={_literal(value)}" for name, value in params.items()]
        self._options.append("-DFORMAL" if sources.with_assertions else "--ignore-assertions")
        self._options += ["--no-synthesis-define"] * sources.as_simulated
        self._files = sources.stage()
        if not sources.is_json:
            self._find_top()
            self._check()
        if unknown := sorted(params.keys() - self.declarations.parameters):
            hint = "-p sets a `parameter` of the top module, and no `localparam`"
            raise NandnetError(f"there is no parameter `{unknown[0]}`", sources.locate(), hint)
        self._turns = MAX_VARIABLE_TURNS
        self._log = self._build()
        for warning, message in _LOST.items():
            if lost := re.search(rf"^(.+):(\d+): Warning: {warning}", self._log, re.MULTILINE):
                raise NandnetError(message, sources.locate(lost[1], int(lost[2])))
        self.name, self.json = self._result()

    def notes(self) -> Iterator[str]:
        if implicit := [f"`{wire}`" for wire in dict.fromkeys(self.declarations.implicit)]:
            yield f"not declared, and so one bit wide: {summarise(implicit)}"
        warnings = [
            f"Yosys warns{place and f' at {Path(place).name}'}: {_plain(message)}"
            for place, message in dict.fromkeys(_WARNING.findall(self.sources.restore(self._log)))
            if not _HARMLESS.search(message)
        ]
        yield from warnings[:_MOST_WARNINGS]
        if len(warnings) > _MOST_WARNINGS:
            yield f"Yosys has {len(warnings) - _MOST_WARNINGS:,} more warnings"

    def branches_read(self) -> list[Location]:
        """Where each branch of an `ifdef` starts that was read, with the assertions."""
        marks = re.findall(rf"^(.+?):(\d+)\S* Warning: .*{BRANCH_MARK}", self._log, re.MULTILINE)
        return [Location(self.sources.restore(file), int(line)) for file, line in marks]

    def keeps_a_latch_of(self, bits: set[int]) -> bool:
        """If `full_case` and its kin are obeyed, as synthesis does and a simulator does not."""
        self._files = self.sources.stage(plain_verilog=self._plain_verilog, case_directives=True)
        done = self._run("latches", f"--unroll-limit={self._turns}")
        if done.returncode:
            raise _failure(done, self.sources)
        nets = self.json["netnames"]
        latched = re.findall(r"^LATCH: (\d+) (.*)", syntax.in_unicode(done.stdout), re.MULTILINE)
        return any(
            "$" in name or (name in nets and nets[name]["bits"][int(at)] in bits)
            for at, name in latched
        )

    def _find_top(self) -> None:
        """The module asked for, or the only one that has ports and that no other such one uses."""
        modules, location = syntax.modules(self.sources.code), self.sources.locate()
        if not modules:
            hint = "a design starts with `module`"
            raise NandnetError("there is no Verilog module here", location, hint)
        if self._tops and self._tops[0] not in modules:
            hint = f"the modules are {', '.join(sorted(modules))}"
            raise NandnetError(f"there is no module `{self._tops[0]}`", location, hint)
        tops = self._tops = self._tops or syntax.roots(modules)
        if len(tops) > 1 and "`if" in self.sources.code:
            said = self._run("check").stdout
            self._tops = [top for top in tops if f"'{top}' is not a valid top" not in said] or tops
        if len(self._tops) != 1:
            several = f"several modules could be the top: {', '.join(self._tops)}"
            message = several if tops else "there is no top module with ports"
            raise NandnetError(message, location, "name one with --top")

    def _check(self) -> None:
        """A .v file is SystemVerilog, unless it has fewer errors with later keywords as names."""
        sources, done = self.sources, self._run("check")
        if done.returncode and not all(map(is_systemverilog, sources.given)):
            self._files, self._plain_verilog = sources.stage(plain_verilog=True), True
            attempts = done, self._run("check")
            done = min(
                attempts, key=lambda each: (each.returncode != 0, each.stdout.count("ERROR"))
            )
        done.stdout = self.declarations.read(syntax.in_unicode(done.stdout))
        if done.returncode:
            raise _failure(done, sources)
        sources.record_data(self.declarations.data_files)
        for word in self.declarations.not_modelled + re.findall(
            "`(unconnected_drive)", sources.code
        ):
            raise NandnetError(f"`{word}` cannot be modelled here", sources.search(rf"\b{word}\b"))
        self._options += ["--no-implicit-memories"] * self.declarations.has_signed_address

    def _build(self) -> str:
        """Unrolling a loop whose end depends on a wire is slow, so that one gets few turns."""
        signals = self.declarations.signals
        nets = {name.rpartition(".")[2] for name, each in signals.items() if each.net_type}
        while (done := self._run("build", f"--unroll-limit={self._turns}")).returncode:
            loop = _LONG_LOOP.search(done.stdout)
            header = loop and loop[1][len(loop[2]) : syntax.after_brackets(loop[1], len(loop[2]))]
            if (
                header
                and self._turns < MAX_TURNS
                and nets.isdisjoint(re.findall(r"[\w$]+", header))
            ):
                self._turns = MAX_TURNS
            elif not any([*map(self.sources.link, _NO_DATA.findall(done.stdout))]):
                raise _failure(done, self.sources)
        return done.stdout

    def _run(self, task: str, *options: str) -> _Done:
        sources, signals = self.sources, self.declarations.signals
        options += (f"-D{rewrites.CHECKING}",) * (task == "check")
        job = {
            "task": task,
            "files": self._files,
            "is_json": sources.is_json,
            "with_assertions": sources.with_assertions,
            "has_yosys_cells": "\\$_" in sources.code,
            "has_word_cells": bool(re.search(r"\\\$\w+\s+#", sources.code)),
            "options": [*self._options, *options],
            "tops": self._tops if sources.is_json else [*map(_in_ascii, self._tops)],
            "net_types": {
                f"\\{_in_ascii(name)}": signal.net_type
                for name, signal in signals.items()
                if signal.net_type != "wire"
            },
            "memory_bits": MAX_MEMORY_BITS,
            "bytes": MAX_BYTES,
            "result": str(sources.scratch / _RESULT),
        }
        try:
            done = subprocess.run(
                [sys.executable, "-P", Path(__file__).with_name("yosys_script.py")],
                input=json.dumps(job),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=MAX_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            message = f"Yosys has not finished in {MAX_SECONDS} seconds, the limit"
            raise NandnetError(message, sources.locate(), _ENDLESS) from None
        sources.record(map(Path, _INCLUDED.findall(done.stdout)))
        return done

    def _result(self) -> tuple[str, Json]:
        """Yosys's JSON escapes each byte of a UTF-8 character on its own, often sign-extended."""
        data = (self.sources.scratch / _RESULT).read_bytes()
        data = _ESCAPED_BYTE.sub(lambda byte: bytes([int(byte[1], 16)]), data)
        modules: Json = json.loads(syntax.in_unicode(data.decode(errors="replace")))["modules"]
        return next(each for each in modules.items() if "top" in each[1]["attributes"])


def _in_ascii(name: str) -> str:
    return syntax.in_ascii(f"\\{name}")[1:]


def _literal(value: int | str) -> str:
    """A parameter's value, as a string or a sized binary number. A plain number is signed."""
    if not isinstance(value, str):
        width = max(32, int(value).bit_length() + 1)
        return f"{width}'sb{int(value) % (1 << width):0{width}b}"
    if not re.fullmatch(r"[-+.\d]+|-?\d*'.*", value):
        return json.dumps(value.removeprefix('"').removesuffix('"'), ensure_ascii=False)
    if sized := _SIZED.fullmatch(value.lower().replace("_", "")):
        size, signed, base, digits = sized.groups()
        with suppress(ValueError):
            if not (number := int(digits, _BASES[base])) >> (width := int(size or 32)):
                return f"{width}'{signed}b{number:0{width}b}"
    hint = "a parameter is a whole number, a number that fits its size, as in 8'hff, or a string"
    raise NandnetError(f"cannot give a parameter the value `{value}`", hint=hint)


def _failure(done: _Done, sources: VerilogSources) -> NandnetError:
    if re.search(_NO_MEMORY, done.stdout):
        return NandnetError("Yosys needs more memory than the limit", sources.locate(), _ENDLESS)
    if not (error := _ERROR.search(done.stdout)):
        message = f"Yosys stopped with status {done.returncode}"
        last_words = sources.restore(done.stdout.strip().rpartition("\n")[2])
        return NandnetError(message, sources.locate(), last_words)
    file, line, message, hint = error.groups()
    location = sources.locate(file, int(line or 0))
    if missing := _NO_INCLUDE.search(message):
        return sources.missing_include(missing[1])
    if missing := _NO_MODULE.search(message):
        message = f"there is no module `{missing[1] or missing[2]}`"
        hint = f"it is in none of these files: {summarise([*sources.texts])}; give its own too"
    if "blk.blockKind" in message:  # An assertion of slang's, with no place.
        message, location = "`fork` cannot be made of gates", sources.search(syntax.words("fork"))
    for pattern, plainer in _REWORDED.items():
        message = re.sub(pattern, plainer, message)
    if vague := _VAGUE.match(done.stdout, error.start(3)):
        word = re.match(r"[\w$]+|", vague[1][len(vague[2]) :])
        message = f"this `{word[0]}` cannot be made of gates" if word and word[0] else message
    return NandnetError(_plain(sources.restore(message)), location, hint)


def _plain(message: str) -> str:
    """Without the backslash that Yosys puts before each of the user's names."""
    return re.sub(r"(?<=[`. ])\\", "", message)

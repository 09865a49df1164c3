"""The user's Verilog files, and the edited copies that Yosys reads in their place.

Yosys never sees a user's path, in which it would expand wildcards. File number n is copied
into the folder `n` of a scratch folder, as deep as the original lies, so that links around it can
stand for the files that `$readmemh` names.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from nandnet.frontend.verilog import assertions, rewrites, syntax
from nandnet.support.errors import Location, NandnetError, summarise
from nandnet.support.files import is_confined, read_bytes, reading, record_input

_COPY = "nandnet-source.sv"
_INCLUDE = rf"`include\s*{syntax.STRING}"
_FILE_NAME = r'"[^"\\\n]+\.\w+"'
_SOURCE = re.compile(r"([^|]+):(\d+)\.\d+")
_NOT_UTF8 = re.compile(r"[\udc80-\udcff]")
_IF_SYNTHESIS = r"`(?:ifn?def|elsif)\s+SYNTHESIS\b"
_DIFFERENCES = {
    "`SYNTHESIS` is defined, as it is not in a simulator": _IF_SYNTHESIS,
    "text after `translate_off` is skipped, though a simulator reads it": r"\btranslate_off\b",
    "delays are ignored, so an `initial` block only leaves its last values": (
        r"(?:[=;)]|\b(?:begin|end|else|initial|always|forever|assign|wire))\s*#(?!#|\s*\([^)]*=)"
    ),
    "sensitivity lists are read as `@*`, even if they leave out a signal": (
        r"\balways\s*@(?!\s*\(?\s*(?:\*|(?:pos|neg)edge\b))"
    ),
}
"""Where synthesis cannot do as a simulator does: a note, and the `code` that calls for it."""


class VerilogSources:
    def __init__(
        self,
        paths: Sequence[Path],
        include_dirs: Sequence[Path],
        scratch: Path,
        *,
        with_assertions: bool,
        as_simulated: bool,
    ) -> None:
        self.with_assertions, self.as_simulated = with_assertions, as_simulated
        self.given = sorted(paths, key=lambda path: path.suffix.lower() not in (".vh", ".svh"))
        self.include_dirs, self.scratch = include_dirs, scratch
        self.is_json = self.given[0].suffix.lower() == ".json"
        self.texts: dict[Path, str] = {}
        """Every file, whether given or included."""
        self.codes: dict[Path, str] = {}
        for path in self.given:
            self._load(path, read_bytes(path))
        self.code = "\n".join(self.codes.values())

    @property
    def has_assertions(self) -> bool:
        find = partial(re.search, assertions.IN_JSON) if self.is_json else assertions.has_statements
        return any(map(find, self.texts.values()))

    @property
    def has_simulation_text(self) -> bool:
        return bool(re.search(rf"{_IF_SYNTHESIS}|\btranslate_off\b", self.code))

    def folders(self, path: Path) -> list[Path]:
        """Where a file that `path` names is looked for, in order."""
        others = [other.parent for other in self.given]
        return list(dict.fromkeys([Path(), path.parent, *self.include_dirs, *others]))

    def notes(self) -> Iterator[str]:
        for note, pattern in _DIFFERENCES.items():
            places = [Path(str(place)).name for place in self._first_in_each_file(pattern)]
            if places and not (self.as_simulated and pattern == _IF_SYNTHESIS):
                yield f"{note}: {summarise(places, most=3)}"

    def _load(self, path: Path, data: bytes) -> None:
        """Take in a file and what it includes. A byte that is not UTF-8 may stand in a comment."""
        source = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "surrogateescape"))
        source = syntax.unskipped(source) if self.as_simulated else source
        source = self.texts[path] = rewrites.without_simulation_tasks(source)
        code = self.codes[path] = syntax.code(source)
        if byte := _NOT_UTF8.search(code):
            location = Location(str(path), _line(code, byte.start()))
            raise NandnetError("this line is not UTF-8 text", location, "save it as UTF-8")
        for quoted in re.findall(_FILE_NAME, code):
            if found := self._find(path, quoted):
                record_input(found)
        for directive in re.findall(_INCLUDE, source):
            if (found := self._find(path, directive)) and found not in self.texts:
                with reading(found):
                    self._load(found, found.read_bytes())

    def _find(self, path: Path, quoted: str) -> Path | None:
        candidates = (folder / quoted.split('"')[1] for folder in self.folders(path))
        return next((each for each in candidates if os.path.isfile(each)), None)  # noqa: PTH113

    # The copies

    def stage(self, *, plain_verilog: bool = False, case_directives: bool = False) -> list[str]:
        """Write the copies, and return those of the given files."""
        for path, source in self.texts.items():
            if plain_verilog and not is_systemverilog(path):
                source = rewrites.with_later_keywords_as_names(source)
            if not self.is_json:
                if self.with_assertions:
                    source = assertions.as_conditions(source, self.code)
                source = rewrites.for_slang(source, case_directives=case_directives)
                source = syntax.edit(source, _INCLUDE, partial(self._include, path))
                source = syntax.in_ascii(source)
            self._copy(path).parent.mkdir(parents=True, exist_ok=True)
            self._copy(path).write_text(source, encoding="utf-8", errors="replace")
        return [str(self._copy(path)) for path in self.given]

    def _include(self, path: Path, directive: str) -> str:
        found = self._find(path, directive)
        return f'`include "{self._copy(found)}"' if found else directive

    def _copy(self, path: Path) -> Path:
        levels = ["_"] * len(path.resolve().parents)
        return self.scratch.joinpath(str(list(self.texts).index(path)), *levels, _COPY)

    def link(self, name: str) -> bool:
        """Let each copy find the data file that lies beside its original. False if none is new."""
        is_new = False
        for path in self.texts:
            link = Path(os.path.normpath(self._copy(path).parent / name))
            found = self._find(path, f'"{name}"')
            if found and link.is_relative_to(self.scratch) and not link.exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(found.absolute())
                record_input(found)
                is_new = True
        return is_new

    def record(self, paths: Iterable[Path]) -> None:
        """What Yosys opens by a name that a macro or a parameter gives is an input too."""
        for path in paths:
            if not path.parent.resolve().is_relative_to(self.scratch.resolve()):
                record_input(path)

    def record_data(self, names: Iterable[str | None]) -> None:
        """Yosys looks in the current folder, and then beside the copy."""
        for name in names:
            if name is not None:
                folders = [Path(), *(self._copy(path).parent for path in self.texts)]
                self.record(filter(os.path.isfile, (folder / name for folder in folders)))
            elif is_confined():
                message = "only files in the folder are read here, so this name must be a constant"
                raise NandnetError(message, self.search(r"\$readmem"))

    # Back from the copies

    def restore(self, said: str) -> str:
        """Yosys's text, with the user's paths in place of their stand-ins."""
        folder = rf"(?:{re.escape(str(self.scratch.parent))}/|[\w./-]*){self.scratch.name}"
        copy = rf"{folder}/(\d+)[/_]+{re.escape(_COPY)}"
        return re.sub(copy, lambda found: str(list(self.texts)[int(found[1])]), said)

    def locate(self, file: str | None = None, line: int = 0) -> Location:
        if file is None or line < 1:
            return Location(summarise(self.given, most=3))
        path, lines = Path(self.restore(file)), []
        with suppress(NandnetError):  # A `line directive can name any file.
            data = read_bytes(path) if os.path.isfile(path) else b""  # noqa: PTH113
            lines = re.split(r"\r\n?|\n", data.decode("utf-8-sig", "replace")) if data else []
        return Location(str(path), line, text=lines[line - 1] if line <= len(lines) else None)

    def locate_attribute(self, source: str) -> Location:
        """A `src` attribute can list several places, some in Yosys's own library."""
        places = [place for place in _SOURCE.findall(source) if self.scratch.name in place[0]]
        return self.locate(places[-1][0], int(places[-1][1])) if places else self.locate()

    def missing_include(self, name: str) -> NandnetError:
        location = self.search(re.escape(f'"{name}"'))
        folders = summarise(self.folders(Path(location.file) if location.line else self.given[0]))
        hint = f"it is in none of these folders: {folders}; add its own with -I"
        if self._find(Path(location.file), f'"{name}"'):
            hint = f'a name from a macro is not looked for in folders; write `include "{name}"'
        return NandnetError(f"cannot find the included file `{name}`", location, hint)

    def search(self, pattern: str) -> Location:
        return next(self._first_in_each_file(pattern), None) or self.locate()

    def z_label(self) -> Location | None:
        """The first label of a plain `case` that has a z in it."""
        for path, source in self.texts.items():
            for literal, role in rewrites.z_literals(syntax.mask(source)):
                if role == "case":
                    return self.locate(str(path), _line(source, literal.start()))
        return None

    def _first_in_each_file(self, pattern: str) -> Iterator[Location]:
        for path, code in self.codes.items():
            if match := re.search(pattern, code):
                yield self.locate(str(path), _line(code, match.end()))


def is_systemverilog(path: Path) -> bool:
    return path.suffix.lower() in (".sv", ".svh")


def _line(code: str, offset: int) -> int:
    return code.count("\n", 0, offset) + 1

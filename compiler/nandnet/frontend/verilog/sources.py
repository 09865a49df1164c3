"""The user's Verilog files, and the edited copies that Yosys reads in their place.

Yosys never sees a user's path, in which it would expand wildcards. File number n is copied to
`n.v` in a scratch folder, and `n` there is a link to its folder, where `$readmemh` looks.
"""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

from nandnet.frontend.verilog import text
from nandnet.support.errors import Location, NandnetError, summarise
from nandnet.support.files import read_bytes, reading, record_input

_ALIAS = "nandnet-source"
_INCLUDE = rf"`include\s*{text.STRING}"
_FILE_NAME = r'"[^"\\\n]+\.\w+"'
_SOURCE = re.compile(r"([^|]+):(\d+)\.\d+")
_NOT_UTF8 = re.compile(r"[\udc80-\udcff]")


class VerilogSources:
    def __init__(self, paths: Sequence[Path], include_dirs: Sequence[Path], scratch: Path) -> None:
        self.given = sorted(paths, key=lambda path: path.suffix.lower() not in (".vh", ".svh"))
        self.include_dirs = include_dirs
        self.scratch = scratch
        self.texts: dict[Path, str] = {}
        """Every file, whether given or included."""
        self.codes: dict[Path, str] = {}
        for path in self.given:
            self._load(path, read_bytes(path))

    @property
    def is_json(self) -> bool:
        return self.given[0].suffix.lower() == ".json"

    @cached_property
    def code(self) -> str:
        return "\n".join(self.codes.values())

    def folders(self, path: Path) -> list[Path]:
        """Where a file that `path` names is looked for, in order."""
        others = [other.parent for other in self.given]
        return list(dict.fromkeys([Path(), path.parent, *self.include_dirs, *others]))

    def notes(self) -> Iterator[str]:
        for note, pattern in text.DIFFERENCES.items():
            places = [Path(str(place)).name for place in self._first_in_each_file(pattern)]
            if places:
                yield f"{note}: {summarise(places, most=3)}"

    def _load(self, path: Path, data: bytes) -> None:
        """Take in a file and what it includes. A byte that is not UTF-8 may stand in a comment."""
        source = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "surrogateescape"))
        source = self.texts[path] = text.without_always_comb(text.without_simulation_tasks(source))
        code = self.codes[path] = text.code(source)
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

    def stage(self, *, slang: bool, case_directives: bool) -> list[str]:
        """Write the copies for one of Yosys's front ends, and return those of the given files."""
        for path, source in self.texts.items():
            source = text.edit(source, _INCLUDE, partial(self._include, path))
            if not case_directives:
                source = text.without_case_directives(source)
            if slang:
                source = text.with_guarded_severity_tasks(source)
                source = text.edit(source, _FILE_NAME, partial(self._data_file, path))
            elif not self.is_json:
                source = f'`file_push "{self._link(path) / _ALIAS}"\n{source}\n`file_pop\n'
            self._copy(path).write_text(source, encoding="utf-8", errors="replace")
        return [str(self._copy(path)) for path in self.given]

    def _include(self, path: Path, directive: str) -> str:
        """Yosys would look for a file even where it skips the text."""
        if found := self._find(path, directive):
            return f'`include "{self._copy(found)}"'
        return directive if directive in self.codes[path] else ""

    def _data_file(self, path: Path, quoted: str) -> str:
        found = self._find(path, quoted)
        return f'"{found.absolute()}"' if found and found not in self.texts else quoted

    def _link(self, path: Path) -> Path:
        link = self.scratch / str(list(self.texts).index(path))
        if not link.is_symlink():
            link.symlink_to(path.absolute().parent)
        return link

    def _copy(self, path: Path) -> Path:
        return self._link(path).with_suffix(".sv" if is_systemverilog(path) else ".v")

    # Back from the copies

    def restore(self, said: str) -> str:
        """Yosys's text, with the user's paths in place of their stand-ins."""

        def original(match: re.Match[str]) -> str:
            path = list(self.texts)[int(match[1])]
            return str(path.parent / match[2] if match[2] not in (None, _ALIAS) else path)

        folder = rf"(?:{re.escape(str(self.scratch.parent))}/|[\w./-]*){self.scratch.name}"
        return re.sub(rf"{folder}/(\d+)(?:\.s?v|/([^:']+))", original, said)

    def locate(self, file: str | None = None, line: int = 0) -> Location:
        if file is None or line < 1:
            return Location(summarise(self.given, most=3))
        path = Path(self.restore(file))
        lines = path.read_text("utf-8-sig", "replace").split("\n") if path.is_file() else []
        return Location(str(path), line, text=lines[line - 1] if line <= len(lines) else None)

    def locate_attribute(self, source: str) -> Location:
        """A `src` attribute can list several places, some in Yosys's own library."""
        places = [place for place in _SOURCE.findall(source) if self.scratch.name in place[0]]
        return self.locate(places[-1][0], int(places[-1][1])) if places else self.locate()

    def missing_include(self, name: str) -> NandnetError:
        location = self._search(re.escape(f'"{name}"'))
        folders = summarise(self.folders(Path(location.file) if location.line else self.given[0]))
        hint = f"it is in none of these folders: {folders}; add its own with -I"
        return NandnetError(f"cannot find the included file `{name}`", location, hint)

    def missing_module(self, name: str) -> NandnetError:
        location = self._search(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
        hint = f"it is in none of these files: {summarise([*self.texts])}; give its own too"
        return NandnetError(f"there is no module `{name}`", location, hint)

    def _search(self, pattern: str) -> Location:
        return next(self._first_in_each_file(pattern), None) or self.locate()

    def _first_in_each_file(self, pattern: str) -> Iterator[Location]:
        for path, code in self.codes.items():
            if match := re.search(pattern, code):
                yield self.locate(str(path), _line(code, match.end()))


def is_systemverilog(path: Path) -> bool:
    return path.suffix.lower() in (".sv", ".svh")


def _line(code: str, offset: int) -> int:
    return code.count("\n", 0, offset) + 1

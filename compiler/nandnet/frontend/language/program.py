"""A file and all that it imports, as one set of modules and constants."""

from dataclasses import dataclass, field
from pathlib import Path

from nandnet.frontend.language import equations, parser, syntax
from nandnet.frontend.language.source import Source
from nandnet.frontend.language.trampoline import Task, run
from nandnet.support import files
from nandnet.support.errors import NandnetError

MAX_SOURCE_BYTES = 1 << 24


@dataclass
class Program:
    modules: dict[str, syntax.Module] = field(default_factory=dict)
    """Imported modules come before those of the file that imports them."""
    constants: list[syntax.Constant] = field(default_factory=list)


def read_source(path: Path) -> Source:
    return Source(str(path), files.read_text(path, MAX_SOURCE_BYTES))


def load(source: Source, path: Path | None) -> Program:
    """Text that is in no file imports from the current folder."""
    loader = _Loader()
    run(loader.add(source, path))
    return loader.program


@dataclass
class _Loader:
    program: Program = field(default_factory=Program)
    loaded: set[Path] = field(default_factory=set)
    importing: dict[Path, str] = field(default_factory=dict)

    def add(self, source: Source, path: Path | None) -> Task[None]:
        items = parser.parse_modules(source)
        if path:
            self.importing[path.resolve()] = path.name
        for item in items:
            if isinstance(item, syntax.Import):
                yield self._import(item, path.parent if path else Path())
        for item in items:
            if isinstance(item, syntax.Module):
                self._add_module(item)
            elif isinstance(item, syntax.Constant):
                self.program.constants.append(item)
        if path:
            self.importing.popitem()

    def _import(self, statement: syntax.Import, folder: Path) -> Task[None]:
        path = folder / statement.path
        if path.suffix.lower() != ".bool" or not statement.path.isprintable():
            raise statement.at.error("only a .bool file can be imported", 'write "other.bool"')
        try:
            source = read_source(path)
        except NandnetError as error:
            if error.location:
                raise
            raise statement.at.error(
                error.message, "the path starts from the folder of the file that imports it"
            ) from None
        if (identity := path.resolve()) in self.importing:
            circle = list(self.importing.values())[list(self.importing).index(identity) :]
            raise statement.at.error(
                f"these files import each other: {' → '.join([*circle, path.name])}"
            )
        if identity in self.loaded:
            return
        self.loaded.add(identity)
        if parser.has_modules(source):
            yield self.add(source, path)
        else:
            self._add_module(equations.to_module(source, path.stem))

    def _add_module(self, module: syntax.Module) -> None:
        name = module.name
        if (first := self.program.modules.setdefault(name.text, module)) is not module:
            raise name.at.error(
                f"there are two modules called `{name.text}`",
                f"the other is at {first.name.at.location}",
            )

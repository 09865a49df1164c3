"""The modules and constants of a file, and of all that it imports.

A file that holds no modules, such as a netlist or a network, is one module with the file's name.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from nandnet.frontend.language import equations, parser, syntax
from nandnet.frontend.language.syntax import Declaration, Name, Number, Role, Source
from nandnet.ir import Design, Port, Register, distinct_names
from nandnet.support import files
from nandnet.support.errors import NandnetError
from nandnet.support.trampoline import Task

MAX_SOURCE_BYTES = 1 << 24

Load = Callable[[Path], Design]
"""Reads any circuit or network. The language cannot, since weights become logic further on."""


def read_source(path: Path) -> Source:
    return Source(str(path), files.read_text(path, MAX_SOURCE_BYTES))


@dataclass
class Importer:
    """Text that is in no file imports from the current folder."""

    load: Load | None
    modules: dict[str, syntax.Module] = field(default_factory=dict)
    """Imported modules come before those of the file that imports them."""
    constants: list[syntax.Constant] = field(default_factory=list)
    loaded: set[tuple[Path, str]] = field(default_factory=set)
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
                self.constants.append(item)
        if path:
            self.importing.popitem()

    def _import(self, statement: syntax.Import, folder: Path) -> Task[None]:
        at, path = statement.at, folder / statement.path
        if not statement.path.isprintable():
            raise at.error("this is not the name of a file", 'write "other.bool"')
        if (identity := path.resolve()) in self.importing:
            circle = list(self.importing.values())[list(self.importing).index(identity) :]
            raise at.error(f"these files import each other: {' → '.join([*circle, path.name])}")
        name = statement.alias or Name(at, _as_name(path.stem))
        if (identity, name.text) in self.loaded:
            return
        self.loaded.add((identity, name.text))
        with _blaming(statement):
            source = read_source(path) if path.suffix.lower() == ".bool" else None
        if source and parser.has_modules(source):
            if statement.alias:
                raise name.at.error(f"the modules of {path.name} have names of their own")
            yield self.add(source, path)
        elif source and not parser.has_neurons(source):
            self._add_module(equations.to_module(source, name.text))
        else:
            assert self.load
            with _blaming(statement):
                self._add_module(_module_of(self.load(path), name))

    def _add_module(self, module: syntax.Module) -> None:
        name = module.name
        if (first := self.modules.setdefault(name.text, module)) is not module:
            rename = '; rename one: `import "…" as other`' * bool(module.imported or first.imported)
            raise name.at.error(
                f"there are two modules called `{name.text}`",
                f"the other is at {first.name.at.location}{rename}",
            )


@contextmanager
def _blaming(statement: syntax.Import) -> Iterator[None]:
    """An error that has no place of its own gets that of the import."""
    try:
        yield
    except NandnetError as error:
        if error.location:
            raise
        hint = error.hint or "the path starts from the folder of the file that imports it"
        raise statement.at.error(error.message, hint) from None


def _as_name(text: str) -> str:
    """`4-bit adder` is `_4_bit_adder`."""
    return re.sub(r"\W|^(?=\d)", "_", text)


def _module_of(design: Design, name: Name) -> syntax.Module:
    at, ports = name.at, design.inputs + design.outputs + design.registers
    names = iter(distinct_names([_as_name(port.name) for port in ports]))

    def declared(role: Role, ports: Iterable[Port]) -> tuple[Declaration, ...]:
        return tuple(
            Declaration(
                role,
                Name(at, next(names)),
                (Number(at, port.width),),
                port.signed,
                Number(at, port.initial) if isinstance(port, Register) else None,
            )
            for port in ports
        )

    inputs, outputs = declared("input", design.inputs), declared("output", design.outputs)
    body = declared("register", design.registers)
    return syntax.Module(name, (), inputs, outputs, body, imported=design)

"""What names stand for: wires and constants in a scope, and modules in the whole program.

Statements can come in any order, because each is deferred: the first statement to read a name runs
its definition, and the rest run in the order of the text. Only a width is needed to read a wire, so
this orders declarations, and leaves the order of the bits themselves to the design.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from nandnet.frontend.language.bits import Bits
from nandnet.frontend.language.built_ins import FUNCTIONS
from nandnet.frontend.language.modules import ElaboratedModule, NamedBus, Site
from nandnet.frontend.language.operands import (
    InvertedNumber,
    Sized,
    Value,
    WidthError,
    check_width,
    show,
)
from nandnet.frontend.language.syntax import Expression, Module, Name, Role, Span
from nandnet.support.errors import NandnetError, did_you_mean
from nandnet.support.trampoline import Task

MAX_CALL_DEPTH = 1_000
MAX_MODULES = 10_000

Binding = NamedBus | Value
_Key = tuple[str, tuple[str, ...], Hashable]
"""A module, the parameters that it is given, and their values."""


@dataclass(eq=False, slots=True)
class Deferred:
    task: Task[None]
    is_implicit: bool = False
    """Whether it defines wires by assigning to them, with no declaration."""
    has_started: bool = False

    def start(self) -> Task[None] | None:
        had_started, self.has_started = self.has_started, True
        return None if had_started else self.task


@dataclass(eq=False, slots=True)
class Scope:
    """The file's constants, a module's body, or one pass through a loop."""

    elaborator: Elaborator
    module: ElaboratedModule
    parent: Scope | None = None
    suffix: str = ""
    """What tells this pass's wires from those of other passes: `[3]`."""
    repeats: int = 1
    bindings: dict[str, Binding] = field(default_factory=dict)
    definitions: dict[str, tuple[Name, Deferred | None]] = field(default_factory=dict)

    def lookup(self, name: Name) -> Binding | Task[Value]:
        """A name that is not yet defined gives the task that works out its value."""
        scope: Scope | None = self
        while scope:
            if (binding := scope.bindings.get(name.text)) is not None:
                return binding
            if name.text in scope.definitions:
                return scope._run_definition(name)
            scope = scope.parent
        raise self.unknown(name)

    def site(self, node: Expression) -> Site:
        return Site(self.module, node.at)

    def knows(self, name: str) -> bool:
        return any(name in scope.definitions for scope in self._outwards())

    def local_definition(self, name: str) -> tuple[Name, Deferred | None] | None:
        """A name's definition in this module. The file's constants may be hidden."""
        local = (scope.definitions for scope in self._outwards() if scope.module is self.module)
        return next((definitions[name] for definitions in local if name in definitions), None)

    def define(self, name: Name, job: Deferred | None = None) -> None:
        """Say which job gives a name its meaning. A declaration overrides a mere assignment."""
        first, first_job = self.local_definition(name.text) or (None, None)
        overrides = name.text in self.definitions and first_job and first_job.is_implicit
        if first and not overrides:
            raise name.at.error(
                f"`{name.text}` is declared twice", f"the first is at {first.at.location}"
            )
        self.definitions[name.text] = name, job

    def bind(self, name: Name, value: Value) -> None:
        self.define(name)
        self.bindings[name.text] = value

    def add_signal(
        self, name: Name, role: Role, like: Bits, initial: Sequence[int] = ()
    ) -> NamedBus:
        """A new bus or array with the shape, the sign and the range of `like`."""
        labels = self.module.labels
        check_width(width := len(like.slots), name.at)
        label = name.text + self.suffix
        labels[label] += 1
        if labels[label] > 1:
            label = f"{name.text}#{labels[label]}{self.suffix}"
        slots = self.site(name).allocate(2 * width if role == "register" else width)[:width]
        value = Bits(slots, like.element, like.signed, like.known)
        signal = self.bindings[name.text] = NamedBus(label, role, slots, name.at, value, initial)
        self.module.signals.append(signal)
        return signal

    def unknown(self, name: Name, advice: str | None = None) -> NandnetError:
        text = name.text
        if text in self.elaborator.modules:
            return name.at.error(f"`{text}` is a module", f"call it with its inputs: `{text}(…)`")
        hint = did_you_mean(text, (known for s in self._outwards() for known in s.definitions))
        if any(label.startswith(f"{text}[") for label in self.module.labels):
            hint = f"a wire made in a loop belongs to one pass; declare `wire {text}[N]` outside"
        return name.at.error(f"there is no `{text}` here", hint or advice)

    def _run_definition(self, name: Name) -> Task[Value]:
        defined, job = self.definitions[name.text]
        if job:
            yield job.start()
        if name.text not in self.bindings:
            if not (job and job.is_implicit):
                raise name.at.error(f"`{name.text}` is defined in terms of itself")
            # Feedback, perhaps through a register. One bit is right if the assignment agrees.
            self.elaborator.guesses[self.add_signal(defined, "wire", Bits(range(1)))] = name
        found = self.bindings[name.text]
        return found.value if isinstance(found, NamedBus) else found

    def _outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent


@dataclass(eq=False)
class Elaborator:
    """Elaborates each module once for each choice of its parameters."""

    run_module: Callable[[Module, Mapping[str, Value], Scope, Span], Task[None]]
    modules: Mapping[str, Module]
    guesses: dict[NamedBus, Name] = field(default_factory=dict)
    """Undeclared wires that were read while their own value was being worked out."""
    passes: int = 0
    finished: dict[_Key, ElaboratedModule] = field(default_factory=dict)
    calls: dict[_Key, tuple[str, Span]] = field(default_factory=dict)
    """The unfinished modules, outermost first, each with the call that asked for it."""

    def __post_init__(self) -> None:
        self.file = Scope(self, ElaboratedModule(""))

    def elaborated(
        self, definition: Module, given: Mapping[str, Value], caller: Site
    ) -> Task[ElaboratedModule]:
        key = definition.name.text, tuple(given), _identity(tuple(given.values()))
        if key not in self.finished:
            module = ElaboratedModule(definition.name.text, caller.module)
            title = describe(module.name, given)
            self._check_call(key, title, caller.at)
            self.calls[key] = title, caller.at
            yield self.run_module(definition, given, Scope(self, module, self.file), caller.at)
            self.finished[key] = module
            del self.calls[key]
        return self.finished[key]

    def explain(self, error: NandnetError) -> NandnetError:
        """An error, with what led to it."""
        if isinstance(error, WidthError) and self.guesses:
            name = next(reversed(self.guesses.values()))
            return name.at.error(
                f"`{name.text}` depends on itself, so its width cannot be worked out",
                f"if some of its bits feed others, declare it: `wire {name.text}[8]`\n"
                f"to hold a value until the next cycle, write `reg {name.text}[8]`"
                f" and `next {name.text} = …`",
            )
        hints = [error.hint] if error.hint else []
        if len(self.calls) > 1:
            title, at = next(reversed(self.calls.values()))
            hints.append(f"this is in `{title}`, called at {at.location}")
        return NandnetError(error.message, error.location, "\n".join(hints) or None)

    def _check_call(self, key: _Key, title: str, at: Span) -> None:
        name = key[0]
        hint = "give each call a smaller parameter, and stop with `if N == 1 { … } else { … }`"
        if name in FUNCTIONS and not key[1]:
            hint = f"this module hides the built-in `{name}`; give it another name"
        if key in self.calls:
            raise at.error(f"`{title}` calls itself forever", hint)
        if len(self.calls) >= MAX_CALL_DEPTH:
            raise at.error(f"calls of `{name}` pass the limit of {MAX_CALL_DEPTH:,} deep", hint)
        if len(self.finished) >= MAX_MODULES:
            raise at.error(
                f"this passes the limit of {MAX_MODULES:,} modules,"
                " counting each choice of parameters"
            )


def _identity(value: Value) -> Hashable:
    """`0x01` and `1` are equal, but their widths can make different circuits."""
    if isinstance(value, tuple):
        return tuple(map(_identity, value))
    return value, value.width if isinstance(value, Sized) else isinstance(value, InvertedNumber)


def describe(name: str, given: Mapping[str, object]) -> str:
    values = [
        f"{k} = {show(value) if isinstance(value, int) else '[…]'}" for k, value in given.items()
    ]
    return f"{name}[{', '.join(values)}]" if values else name

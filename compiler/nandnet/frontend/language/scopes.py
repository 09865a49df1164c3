"""Names, and how statements can come in any order.

A name's definition is deferred. The first statement to read the name runs the definition, and the
rest run in the order of the text.
Only a width is needed to read a wire, so this orders declarations, and leaves the order of the bits
themselves to flattening.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from nandnet.frontend.language.modules import Bits, ElaboratedModule, NamedBus, check_width
from nandnet.frontend.language.operands import Value
from nandnet.frontend.language.syntax import Module, Name, Role, Span
from nandnet.support.errors import NandnetError, did_you_mean
from nandnet.support.trampoline import Task

Binding = NamedBus | Value


class Elaborator(Protocol):
    """What a module's body needs from the program around it."""

    modules: Mapping[str, Module]
    guesses: dict[NamedBus, Name]
    """Undeclared wires that were read while their own value was being worked out."""
    passes: int

    def elaborated(
        self,
        definition: Module,
        given: Mapping[str, Value],
        caller: ElaboratedModule | None,
        at: Span,
    ) -> Task[ElaboratedModule]: ...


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

    def lookup(self, name: Name) -> Binding | Task[Binding]:
        scope: Scope | None = self
        while scope:
            if (binding := scope.bindings.get(name.text)) is not None:
                return binding
            if name.text in scope.definitions:
                return scope._run_definition(name)
            scope = scope.parent
        raise self.unknown(name)

    def knows(self, name: str) -> bool:
        return any(name in scope.definitions for scope in self._outwards())

    def local_definition(self, name: str) -> tuple[Name, Deferred | None] | None:
        """A name's definition in this module. The file's constants may be hidden."""
        scope: Scope | None = self
        while scope and scope.module is self.module:
            if name in scope.definitions:
                return scope.definitions[name]
            scope = scope.parent
        return None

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
        module, labels = self.module, self.module.labels
        check_width(width := len(like.slots), name.at)
        label = name.text + self.suffix
        labels[label] += 1
        if labels[label] > 1:
            label = f"{name.text}#{labels[label]}{self.suffix}"
        slots = module.allocate(2 * width if role == "register" else width, name.at)[:width]
        value = Bits(slots, like.element, like.signed, like.known)
        signal = self.bindings[name.text] = NamedBus(label, role, slots, name.at, value, initial)
        module.signals.append(signal)
        return signal

    def unknown(self, name: Name, advice: str | None = None) -> NandnetError:
        text = name.text
        if text in self.elaborator.modules:
            return name.at.error(f"`{text}` is a module", f"call it with its inputs: `{text}(…)`")
        hint = did_you_mean(text, (known for s in self._outwards() for known in s.definitions))
        if any(label.startswith(f"{text}[") for label in self.module.labels):
            hint = f"a wire made in a loop belongs to one pass; declare `wire {text}[N]` outside"
        return name.at.error(f"there is no `{text}` here", hint or advice)

    def _run_definition(self, name: Name) -> Task[Binding]:
        defined, job = self.definitions[name.text]
        if job:
            yield job.start()
        if name.text not in self.bindings:
            if not (job and job.is_implicit):
                raise name.at.error(f"`{name.text}` is defined in terms of itself")
            # Feedback, perhaps through a register. One bit is right if the assignment agrees.
            self.elaborator.guesses[self.add_signal(defined, "wire", Bits(range(1)))] = name
        return self.bindings[name.text]

    def _outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

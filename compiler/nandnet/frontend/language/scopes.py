"""Names, and how statements can come in any order.

A name's definition is a job that has not run yet. The first statement to read the name runs the
job; the rest run in the order of the text. Only a width is needed to read a wire, so this orders
declarations, and leaves the order of the bits themselves to `wiring`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Protocol

from nandnet.frontend.language.plan import Plan, Signal, check_width
from nandnet.frontend.language.source import Span
from nandnet.frontend.language.syntax import Module, Name, Role
from nandnet.frontend.language.trampoline import Task
from nandnet.frontend.language.values import Value
from nandnet.support.errors import NandnetError, did_you_mean

Binding = Signal | Value


class Design(Protocol):
    """What a module's body needs from the design around it."""

    modules: Mapping[str, Module]
    guesses: dict[Signal, Name]
    """Undeclared wires that were read while their own value was being worked out."""
    passes: int

    def plan(
        self, module: Module, given: Mapping[str, Value], caller: Plan | None, at: Span
    ) -> Task[Plan]: ...


@dataclass(eq=False)
class Frame:
    """One module while its plan is being made."""

    design: Design
    plan: Plan
    drivers: dict[int, Span] = field(default_factory=dict)
    labels: Counter[str] = field(default_factory=Counter)


@dataclass(eq=False, slots=True)
class Job:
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

    frame: Frame
    parent: Scope | None = None
    suffix: str = ""
    """What tells this pass's wires from those of other passes: `[3]`."""
    repeats: int = 1
    bindings: dict[str, Binding] = field(default_factory=dict)
    definitions: dict[str, tuple[Name, Job | None]] = field(default_factory=dict)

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

    def local_definition(self, name: str) -> tuple[Name, Job | None] | None:
        """A name's definition in this module. The file's constants may be hidden."""
        scope: Scope | None = self
        while scope and scope.frame is self.frame:
            if name in scope.definitions:
                return scope.definitions[name]
            scope = scope.parent
        return None

    def define(self, name: Name, job: Job | None = None) -> None:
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
        self, name: Name, role: Role, shape: tuple[int, ...], initial: Sequence[int] = ()
    ) -> Signal:
        plan, labels = self.frame.plan, self.frame.labels
        check_width(width := prod(shape), name.at)
        label = name.text + self.suffix
        labels[label] += 1
        if labels[label] > 1:
            label = f"{name.text}#{labels[label]}{self.suffix}"
        slots = plan.allocate(2 * width if role == "register" else width, name.at)[:width]
        signal = self.bindings[name.text] = Signal(label, role, slots, shape, name.at, initial)
        plan.signals.append(signal)
        return signal

    def unknown(self, name: Name, advice: str | None = None) -> NandnetError:
        text = name.text
        if text in self.frame.design.modules:
            return name.at.error(f"`{text}` is a module", f"call it with its inputs: `{text}(…)`")
        hint = did_you_mean(text, (known for s in self._outwards() for known in s.definitions))
        if any(label.startswith(f"{text}[") for label in self.frame.labels):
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
            self.frame.design.guesses[self.add_signal(defined, "wire", (1,))] = name
        return self.bindings[name.text]

    def _outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

"""Modules to plans: each module once for each choice of its parameters."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from nandnet.frontend.language import statements, syntax
from nandnet.frontend.language.expressions import known_value
from nandnet.frontend.language.functions import FUNCTIONS
from nandnet.frontend.language.plan import Plan, Signal
from nandnet.frontend.language.program import Program
from nandnet.frontend.language.scopes import Frame, Scope
from nandnet.frontend.language.source import Span
from nandnet.frontend.language.trampoline import Task, run
from nandnet.frontend.language.values import Mask, Sized, Value, WidthError, show
from nandnet.support.errors import NandnetError, nearest_name

MAX_CALL_DEPTH = 1_000
MAX_PLANS = 10_000

_Key = tuple[str, tuple[str, ...], Hashable]
"""A module, the parameters that it is given, and their values."""


def elaborate(program: Program, top: syntax.Module, params: Mapping[str, int]) -> Plan:
    design = _Design(program.modules)
    try:
        run(statements.run_block(program.constants, design.file))
        return run(design.plan(top, params, None, top.name.at))
    except NandnetError as error:
        raise design.explain(error) from None


@dataclass(eq=False)
class _Design:
    modules: Mapping[str, syntax.Module]
    guesses: dict[Signal, syntax.Name] = field(default_factory=dict)
    passes: int = 0
    plans: dict[_Key, Plan] = field(default_factory=dict)
    calls: dict[_Key, tuple[str, Span]] = field(default_factory=dict)
    """The plans that are being made, outermost first, each with the call that asked for it."""

    def __post_init__(self) -> None:
        self.file = Scope(Frame(self, Plan("")))

    def plan(
        self, module: syntax.Module, given: Mapping[str, Value], caller: Plan | None, at: Span
    ) -> Task[Plan]:
        key = module.name.text, tuple(given), _identity(tuple(given.values()))
        if key not in self.plans:
            title = _describe(module.name.text, given)
            self._check_call(key, title, at)
            self.calls[key] = title, at
            self.plans[key] = yield self._make_plan(module, given, caller, at)
            del self.calls[key]
        return self.plans[key]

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
        if len(self.plans) >= MAX_PLANS:
            raise at.error(
                f"this passes the limit of {MAX_PLANS:,} modules,"
                " counting each choice of parameters"
            )

    def _make_plan(
        self, module: syntax.Module, given: Mapping[str, Value], caller: Plan | None, at: Span
    ) -> Task[Plan]:
        plan = Plan(module.name.text, caller)
        scope = Scope(Frame(self, plan), self.file)
        for name, default in module.parameters:
            if name.text in given:
                scope.bind(name, given[name.text])
            elif default:
                scope.bind(name, (yield known_value(default, scope, "a parameter")))
            else:
                fix = f"{plan.name}[{name.text} = 8](…)" if caller else f"-p {name.text}=8"
                raise (at if caller else name.at).error(
                    f"the parameter `{name.text}` of `{plan.name}` has no value",
                    f"give it one with `{fix}`, or a default: `[{name.text} = 8]`",
                )
        plan.title = _describe(plan.name, scope.bindings)
        for port in module.inputs + module.outputs:
            scope.define(port.name)
            yield statements.declare(port, scope)
        plan.inputs += plan.signals[: len(module.inputs)]
        plan.outputs += plan.signals[len(module.inputs) :]
        yield statements.run_block(module.body, scope)
        for signal in plan.signals[len(module.inputs) :]:
            _check_driven(signal, scope.frame)
        return plan


def _identity(value: Value) -> Hashable:
    """`0x01` and `1` are equal, but their widths can make different circuits."""
    if isinstance(value, tuple):
        return tuple(map(_identity, value))
    return value, value.width if isinstance(value, Sized) else isinstance(value, Mask)


def _describe(name: str, given: Mapping[str, object]) -> str:
    values = [
        f"{k} = {show(value) if isinstance(value, int) else '[…]'}" for k, value in given.items()
    ]
    return f"{name}[{', '.join(values)}]" if values else name


def _check_driven(signal: Signal, frame: Frame) -> None:
    missing = [bit for bit, slot in enumerate(signal.driven) if slot not in frame.drivers]
    if not missing:
        return
    is_whole = len(missing) == len(signal.slots)
    name = signal.label if is_whole else signal.bit_names[missing[0]]
    others = "" if is_whole or len(missing) == 1 else f", nor {len(missing) - 1:,} more of its bits"
    if signal.role == "register":
        raise signal.at.error(
            f"the register `{name}` has no `next`{others}",
            f"say what it holds in the next cycle: `next {name} = …`",
        )
    wires = [
        each.label for each in frame.plan.signals if each.role == "wire" and each is not signal
    ]
    similar = nearest_name(signal.label, wires) if is_whole and signal.role == "output" else None
    hint = f"give it a value: `{name} = …`"
    if similar:
        hint += f"; is `{similar}` a misspelling of it?"
    raise signal.at.error(f"nothing drives `{name}`{others}", hint)

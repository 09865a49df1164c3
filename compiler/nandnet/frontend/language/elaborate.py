"""Elaboration: each module is unrolled and checked, once for each choice of its parameters."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from nandnet.frontend.language import statements, syntax
from nandnet.frontend.language.built_ins import FUNCTIONS
from nandnet.frontend.language.expressions import known_value
from nandnet.frontend.language.modules import ElaboratedModule, NamedBus
from nandnet.frontend.language.operands import InvertedNumber, Sized, Value, WidthError, show
from nandnet.frontend.language.scopes import Scope
from nandnet.frontend.language.syntax import Span
from nandnet.support.errors import NandnetError, nearest_name
from nandnet.support.trampoline import Task, run

MAX_CALL_DEPTH = 1_000
MAX_MODULES = 10_000

_Key = tuple[str, tuple[str, ...], Hashable]
"""A module, the parameters that it is given, and their values."""


def elaborate(
    modules: Mapping[str, syntax.Module],
    constants: Sequence[syntax.Constant],
    top: syntax.Module,
    params: Mapping[str, int],
) -> ElaboratedModule:
    elaborator = _Elaborator(modules)
    try:
        run(statements.run_block(constants, elaborator.file))
        return run(elaborator.elaborated(top, params, None, top.name.at))
    except NandnetError as error:
        raise elaborator.explain(error) from None


@dataclass(eq=False)
class _Elaborator:
    modules: Mapping[str, syntax.Module]
    guesses: dict[NamedBus, syntax.Name] = field(default_factory=dict)
    passes: int = 0
    finished: dict[_Key, ElaboratedModule] = field(default_factory=dict)
    calls: dict[_Key, tuple[str, Span]] = field(default_factory=dict)
    """The unfinished modules, outermost first, each with the call that asked for it."""

    def __post_init__(self) -> None:
        self.file = Scope(self, ElaboratedModule(""))

    def elaborated(
        self,
        definition: syntax.Module,
        given: Mapping[str, Value],
        caller: ElaboratedModule | None,
        at: Span,
    ) -> Task[ElaboratedModule]:
        key = definition.name.text, tuple(given), _identity(tuple(given.values()))
        if key not in self.finished:
            title = _describe(definition.name.text, given)
            self._check_call(key, title, at)
            self.calls[key] = title, at
            self.finished[key] = yield self._elaborate(definition, given, caller, at)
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

    def _elaborate(
        self,
        definition: syntax.Module,
        given: Mapping[str, Value],
        caller: ElaboratedModule | None,
        at: Span,
    ) -> Task[ElaboratedModule]:
        module = ElaboratedModule(definition.name.text, caller)
        scope = Scope(self, module, self.file)
        for name, default in definition.parameters:
            if name.text in given:
                scope.bind(name, given[name.text])
            elif default:
                scope.bind(name, (yield known_value(default, scope, "a parameter")))
            else:
                fix = f"{module.name}[{name.text} = 8](…)" if caller else f"-p {name.text}=8"
                raise (at if caller else name.at).error(
                    f"the parameter `{name.text}` of `{module.name}` has no value",
                    f"give it one with `{fix}`, or a default: `[{name.text} = 8]`",
                )
        module.title = _describe(module.name, scope.bindings)
        for port in definition.inputs + definition.outputs:
            scope.define(port.name)
            yield statements.declare(port, scope)
        module.inputs += module.signals[: len(definition.inputs)]
        module.outputs += module.signals[len(definition.inputs) :]
        yield statements.run_block(definition.body, scope)
        for signal in module.signals[len(definition.inputs) :]:
            _check_driven(signal, module)
        return module


def _identity(value: Value) -> Hashable:
    """`0x01` and `1` are equal, but their widths can make different circuits."""
    if isinstance(value, tuple):
        return tuple(map(_identity, value))
    return value, value.width if isinstance(value, Sized) else isinstance(value, InvertedNumber)


def _describe(name: str, given: Mapping[str, object]) -> str:
    values = [
        f"{k} = {show(value) if isinstance(value, int) else '[…]'}" for k, value in given.items()
    ]
    return f"{name}[{', '.join(values)}]" if values else name


def _check_driven(signal: NamedBus, module: ElaboratedModule) -> None:
    missing = [bit for bit, slot in enumerate(signal.driven) if slot not in module.drivers]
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
    wires = [each.label for each in module.signals if each.role == "wire" and each is not signal]
    similar = nearest_name(signal.label, wires) if is_whole and signal.role == "output" else None
    hint = f"give it a value: `{name} = …`"
    if similar:
        hint += f"; is `{similar}` a misspelling of it?"
    raise signal.at.error(f"nothing drives `{name}`{others}", hint)

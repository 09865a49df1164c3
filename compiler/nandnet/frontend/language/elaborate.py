"""Elaboration: running a module's statements, which declares its wires and unrolls its loops."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from math import prod

from nandnet.frontend.language import imports, syntax
from nandnet.frontend.language.assignments import DISCARD, assignment_jobs, check_driven, connect
from nandnet.frontend.language.bits import Bits
from nandnet.frontend.language.built_ins import MAX_PASSES
from nandnet.frontend.language.expressions import (
    evaluate,
    known_value,
    operands,
)
from nandnet.frontend.language.modules import ElaboratedModule, Site
from nandnet.frontend.language.operands import Operand, Value, check_width, show
from nandnet.frontend.language.scopes import Deferred, Elaborator, Scope, describe
from nandnet.frontend.language.syntax import Assignment, Span
from nandnet.ir import Design
from nandnet.support.errors import NandnetError, counted
from nandnet.support.trampoline import Task, run


def elaborate(
    modules: Mapping[str, syntax.Module],
    constants: Iterable[syntax.Constant],
    top: syntax.Module,
    params: Mapping[str, int],
) -> ElaboratedModule:
    elaborator = Elaborator(_run_module, modules)
    try:
        run(_run_block(constants, elaborator.file))
        return run(elaborator.elaborated(top, params, elaborator.file.site(top.name)))
    except NandnetError as error:
        raise elaborator.explain(error) from None


def _run_module(
    definition: syntax.Module, given: Mapping[str, Value], scope: Scope, call: Span
) -> Task[None]:
    module, is_top = scope.module, call is definition.name.at
    for name, default in definition.parameters:
        if name.text in given:
            scope.bind(name, given[name.text])
        elif default:
            scope.bind(name, (yield known_value(default, scope, "a parameter")))
        else:
            fix = f"-p {name.text}=8" if is_top else f"{module.name}[{name.text} = 8](…)"
            raise (name.at if is_top else call).error(
                f"the parameter `{name.text}` of `{module.name}` has no value",
                f"give it one with `{fix}`, or a default: `[{name.text} = 8]`",
            )
    module.title = describe(module.name, scope.bindings)
    for port in definition.inputs + definition.outputs:
        scope.define(port.name)
        yield _declare(port, scope)
    module.inputs += module.signals[: len(definition.inputs)]
    module.outputs += module.signals[len(definition.inputs) :]
    yield _run_block(definition.body, scope)
    if definition.imported:
        _connect_imported(definition.imported, scope, definition.name.at)
    for signal in module.signals[len(definition.inputs) :]:
        check_driven(signal, module)


def _connect_imported(design: Design, scope: Scope, at: Span) -> None:
    """The module's signals are the design's inputs, outputs and registers, in that order."""
    signals = scope.module.signals
    scope.module.notes |= dict.fromkeys(f"{scope.module.name}: {note}" for note in design.notes)
    sources = [slot for each in signals if each.role != "output" for slot in each.slots]
    width, gates = len(design.output_wires), len(design.operands)
    sinks = Site(scope.module, at).compute(partial(imports.copy, design), [sources], width, gates)
    for signal in signals[len(design.inputs) :]:
        connect(scope, signal, 0, sinks[: len(signal.slots)], at)
        sinks = sinks[len(signal.slots) :]


def _run_block(block: Iterable[syntax.Statement], scope: Scope) -> Task[None]:
    jobs: list[Deferred] = []
    yield _gather_jobs(block, scope, jobs)
    for job in jobs:
        yield job.start()


def _declare(declaration: syntax.Declaration, scope: Scope) -> Task[None]:
    shape = []
    for dimension in (yield from operands(declaration.dimensions, scope)):
        if (size := dimension.number("a width")) < 1:
            raise dimension.at.error(f"a width must be 1 or more, and this one is {show(size)}")
        shape.append(size)
        check_width(prod(shape), declaration.name.at)
    like = Bits(range(prod(shape)), tuple(shape[1:]), declaration.signed)
    initial: Sequence[int] = ()
    if declaration.initial:
        value = yield from known_value(declaration.initial, scope, "a register's first value")
        initial = _initial_words(Operand(value, declaration.initial), like, declaration.name.text)
    scope.add_signal(declaration.name, declaration.role, like, initial)


def _initial_words(operand: Operand, register: Bits, name: str) -> list[int]:
    """One number stands for every word. A list gives the first words, and the rest are 0."""
    width = register.element[-1] if register.element else register.count
    count, values = len(register.slots) // width, operand.entries()
    if not isinstance(operand.value, int) and (not register.element or len(values) > count):
        raise operand.at.error(
            f"this list has {counted(len(values), 'value')}, but `{name}` has"
            f" {counted(count, 'word')}"
        )
    for value in values:
        Operand(value, operand.node).fit(Bits(range(width), signed=register.signed), f"`{name}`")
    words = [value % 2**width for value in values if isinstance(value, int)]
    return words * count if isinstance(operand.value, int) else words


def _gather_jobs(
    block: Iterable[syntax.Statement], scope: Scope, jobs: list[Deferred]
) -> Task[None]:
    """The branch that an `if` takes joins the block around it, names and all."""
    conditionals = []
    for statement in block:
        match statement:
            case Assignment():
                jobs += assignment_jobs(statement, scope)
            case syntax.Constant():
                jobs.append(Deferred(_define_constant(statement, scope)))
                scope.define(statement.name, jobs[-1])
            case syntax.Declaration():
                jobs.append(Deferred(_declare(statement, scope)))
                scope.define(statement.name, jobs[-1])
            case syntax.Loop():
                jobs.append(Deferred(_unroll(statement, scope)))
            case syntax.Conditional():
                conditionals.append(statement)
    for conditional in conditionals:
        condition = conditional.condition
        value = yield evaluate(condition, scope)
        if isinstance(value, Bits):
            raise condition.at.error(
                f"`if` chooses at compile time, and `{condition.at.quote}` is a signal",
                f"choose in the circuit with `y = {condition.at.quote} ? a : b`",
            )
        (is_true,) = Operand(value, condition).one_bit("a condition")
        yield _gather_jobs(conditional.if_true if is_true else conditional.if_false, scope, jobs)


def _define_constant(constant: syntax.Constant, scope: Scope) -> Task[None]:
    scope.bindings[constant.name.text] = yield from known_value(constant.value, scope, "a `const`")


def _unroll(loop: syntax.Loop, scope: Scope) -> Task[None]:
    items, at = (yield evaluate(loop.items, scope)), loop.items.at
    if isinstance(items, int | Bits):
        count = at.quote if isinstance(items, int) else f"len({at.quote})"
        raise at.error("a loop runs over a range or a list", f"write `range({count})`")
    elaborator, repeats = scope.elaborator, scope.repeats * len(items)
    elaborator.passes += len(items)
    if max(elaborator.passes, repeats) > MAX_PASSES:
        raise at.error(f"with this, loops pass the limit of {MAX_PASSES:,} passes in all")
    for position, item in enumerate(items):
        place = show(item) if isinstance(items, range) else position
        inner = Scope(scope.elaborator, scope.module, scope, f"{scope.suffix}[{place}]", repeats)
        if loop.variable.text != DISCARD:
            inner.bind(loop.variable, item)
        yield _run_block(loop.body, inner)

"""Elaboration: running a module's statements, which declares its wires and unrolls its loops.

Assignments drive the wires, each bit exactly once.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import prod

from nandnet.frontend.language import arrays, syntax
from nandnet.frontend.language.bits import Bits, Slots
from nandnet.frontend.language.built_ins import MAX_PASSES
from nandnet.frontend.language.expressions import (
    call_module,
    called_module,
    elaborated_callee,
    evaluate,
    known_value,
    operands,
)
from nandnet.frontend.language.modules import Connection, ElaboratedModule, NamedBus, Site
from nandnet.frontend.language.operands import Operand, Value, check_width, show, width_error
from nandnet.frontend.language.scopes import Deferred, Elaborator, Scope, describe
from nandnet.frontend.language.syntax import Assignment, Expression, Name, Span, spanning
from nandnet.ir import ASSERTIONS_LEFT_OUT, TRUE, Bus, Check, Design, DesignBuilder, Wire
from nandnet.logic.cells.synthesis import include
from nandnet.support.errors import NandnetError, counted, nearest_name, summarise
from nandnet.support.trampoline import Task, run

_DISCARD = "_"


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
        _check_driven(signal, module)


def _connect_imported(design: Design, scope: Scope, at: Span) -> None:
    """The module's signals are the design's inputs, outputs and registers, in that order."""
    signals, scope.module.edge = scope.module.signals, design.clock_edge
    scope.module.notes |= dict.fromkeys(f"{scope.module.name}: {note}" for note in design.notes)
    if design.read_assertions:
        obstacle = "it is imported from another format; verify its own file"
        check = Check(f"what `{scope.module.name}` asserts", is_assumption=False, obstacle=obstacle)
        scope.module.checks.append((check, TRUE))
    sources = [slot for each in signals if each.role != "output" for slot in each.slots]
    width, gates = len(design.output_wires), len(design.operands)
    sinks = Site(scope.module, at).compute(partial(_copy, design), [sources], width, gates)
    for signal in signals[len(design.inputs) :]:
        _connect(scope, signal, 0, sinks[: len(signal.slots)], at)
        sinks = sinks[len(signal.slots) :]


def _copy(design: Design, builder: DesignBuilder, sources: Bus) -> list[Wire]:
    """The outputs and the next state of an imported design, whose cells stay whole."""
    wires = include(
        replace(design, names={}), builder, sources, lambda x, bus: builder.cell(x.cell, bus)
    )
    return [wires[wire] for wire in design.output_wires.tolist()]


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
                jobs += _assignment_jobs(statement, scope)
            case syntax.Constant():
                jobs.append(Deferred(_define_constant(statement, scope)))
                scope.define(statement.name, jobs[-1])
            case syntax.Declaration():
                jobs.append(Deferred(_declare(statement, scope)))
                scope.define(statement.name, jobs[-1])
            case syntax.Loop():
                jobs.append(Deferred(_unroll(statement, scope)))
            case syntax.Requirement():
                jobs.append(Deferred(_require(statement, scope)))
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


def _require(statement: syntax.Requirement, scope: Scope) -> Task[None]:
    value = yield evaluate(statement.condition, scope)
    (slot,) = Operand(value, statement.condition).one_bit("a condition")
    place = statement.at.location
    label = f"`{statement.at.quote}` at {place.file}:{place.line}"
    label += f" in pass {scope.suffix}" if scope.suffix else ""
    scope.module.checks.append((Check(label, statement.is_assumption), slot))
    scope.module.notes[ASSERTIONS_LEFT_OUT] = None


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
        if loop.variable.text != _DISCARD:
            inner.bind(loop.variable, item)
        yield _run_block(loop.body, inner)


# Assignments


def _assignment_jobs(assignment: Assignment, scope: Scope) -> list[Deferred]:
    """Assigning to a new name makes a wire. A call's widths are known before its arguments are."""
    jobs = [Deferred(_assign(assignment, scope), is_implicit=True)]
    for target in () if assignment.is_next else assignment.targets:
        if not isinstance(target, Name) or target.text == _DISCARD:
            continue
        if not scope.local_definition(target.text):
            if len(jobs) == 1 and called_module(assignment.value, scope):
                jobs.insert(0, Deferred(_declare_results(assignment, scope), is_implicit=True))
            scope.define(target, jobs[0])
    return jobs


def _is_new(target: Expression, scope: Scope) -> bool:
    if not isinstance(target, Name) or target.text in scope.bindings:
        return False
    return target.text in scope.definitions and scope.definitions[target.text][0] is target


def _declare_results(assignment: Assignment, scope: Scope) -> Task[None]:
    assert isinstance(assignment.value, syntax.Call)
    module = yield from elaborated_callee(assignment.value, scope)
    _check_targets(assignment, [output.label for output in module.outputs])
    for target, output in zip(assignment.targets, module.outputs, strict=True):
        if isinstance(target, Name) and _is_new(target, scope):
            scope.add_signal(target, "wire", output.value)


def _check_targets(assignment: Assignment, outputs: list[str]) -> None:
    targets, value = assignment.targets, assignment.value
    if len(targets) != len(outputs):
        raise spanning(targets).error(
            f"`{value.at.quote}` has {counted(len(outputs), 'output')},"
            f" and this names {len(targets)}",
            f"the outputs are {summarise(outputs)}; `_` discards one",
        )


def _assign(assignment: Assignment, scope: Scope) -> Task[None]:
    targets, node = assignment.targets, assignment.value
    if isinstance(node, syntax.Call) and (definition := called_module(node, scope)):
        _check_targets(assignment, [output.name.text for output in definition.outputs])
        values = yield from call_module(node, scope)
    elif len(targets) == 1:
        values = [(yield evaluate(node, scope))]
    else:
        raise spanning(targets).error(
            f"`{node.at.quote}` is one value, and this names {len(targets)}",
            "assign it to one name, and take bits or slices of that",
        )
    for target, value in zip(targets, values, strict=True):
        operand = Operand(value, node)
        if isinstance(target, Name) and target.text == _DISCARD:
            continue
        if isinstance(target, Name) and _is_new(target, scope):
            scope.add_signal(target, "wire", _implicit_wire(operand))
        yield from _drive(target, operand, scope, is_next=assignment.is_next)


def _implicit_wire(operand: Operand) -> Bits:
    """What a new name is like. It keeps its value's sign and range, so it changes no result."""
    value = operand.value
    if isinstance(value, tuple | range):
        raise operand.at.error("a wire cannot hold a list", "name a list of numbers with `const`")
    if isinstance(value, Bits) and value.element:
        return value
    bits = operand.written_word()
    return replace(bits, known=bits.bounds)


def _drive(target: Expression, value: Operand, scope: Scope, *, is_next: bool) -> Task[None]:
    root, subscripts = target, []
    while isinstance(root, syntax.Index | syntax.Slice):
        subscripts.append(root)
        root = root.base
    assert isinstance(root, Name)
    if not scope.knows(root.text) and (is_next or root is not target):
        keyword = "reg" if is_next else "wire"
        raise scope.unknown(root, f"declare it, with its width: `{keyword} {root.text}[8]`")
    yield scope.lookup(root)  # Its declaration may come later in the text.
    signal = _assignable(scope.lookup(root), root, is_next)
    if signal in scope.elaborator.guesses and value.word().bounds.low < 0:
        raise width_error(value.at, f"`{value.at.quote}` needs a sign bit")
    place, name = signal.value, f"`{target.at.quote}`"
    for subscript in reversed(subscripts):
        base = Operand(place, subscript.base)
        if isinstance(subscript, syntax.Slice):
            high, low = yield from operands((subscript.high, subscript.low), scope)
            part = arrays.cut(base, high, low, subscript.at)
        else:
            index = Operand((yield evaluate(subscript.index, scope)), subscript.index)
            if isinstance(index.value, Bits):
                _check_write_port(subscript, target, is_next)
                new = value.fit(place.part(range(place.stride), place.element[1:]), name)
                slots = arrays.overwritten(scope.site(target), base, index, new)
                break
            part = arrays.pick(scope.site(subscript), base, index)
        assert isinstance(part, Bits)
        place = part
    else:
        slots = value.fit(place, name)
    _connect(scope, signal, place.slots[0] - signal.slots.start, slots, target.at)


def _assignable(binding: object, name: Name, is_next: bool) -> NamedBus:
    text = name.text
    if not isinstance(binding, NamedBus):
        raise name.at.error(f"`{text}` is a constant, so it cannot be assigned")
    if binding.role == "input":
        raise name.at.error(f"`{text}` is an input, so it cannot be assigned")
    if binding.role == "register" and not is_next:
        raise name.at.error(
            f"`{text}` is a register, so it changes only on the clock", f"write `next {text} = …`"
        )
    if binding.role != "register" and is_next:
        raise name.at.error(
            f"`next` needs a register, and `{text}` is not one",
            f"declare one, as in `reg state = 0`, and then write `{text} = state`",
        )
    return binding


def _check_write_port(subscript: syntax.Index, target: Expression, is_next: bool) -> None:
    at = subscript.index.at
    if not is_next:
        raise at.error(
            f"`{at.quote}` is a signal, and only `next` can write at a place that a signal picks",
            f"to steer a bit to one of several wires, shift it: `y = a << {at.quote}`",
        )
    if subscript is not target:
        raise target.at.error(f"write the whole word that `{at.quote}` picks, not a part of it")


def _connect(scope: Scope, signal: NamedBus, offset: int, slots: Slots, at: Span) -> None:
    targets = signal.driven[offset : offset + len(slots)]
    Site(scope.module, at).spend(slots=len(slots))
    for slot in targets:
        if first := scope.module.drivers.get(slot):
            is_whole = len(slots) == len(signal.slots) and first.text == at.text
            name = signal.label if is_whole else signal.bit_names[slot - signal.driven.start]
            raise _driven_twice(name, signal, first, at)
        scope.module.drivers[slot] = at
    scope.elaborator.guesses.pop(signal, None)
    scope.module.steps.append(Connection(signal, targets, slots, at))


def _driven_twice(name: str, signal: NamedBus, first: Span, second: Span) -> NandnetError:
    where = "an earlier pass of this loop" if first == second else f"line {first.location.line}"
    if signal.role == "register":
        hint = f"the other is from {where}; choose between them in one `next`, with `c ? a : b`"
        return second.error(f"`{name}` has two `next` values", hint)
    hint = f"the other value is from {where}; a wire has one value, so give each step its own wire"
    return second.error(f"`{name}` is driven twice", hint)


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

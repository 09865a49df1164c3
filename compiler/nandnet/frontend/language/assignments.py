"""Elaborating an assignment, and checking that each bit of a wire is driven exactly once."""

from dataclasses import replace

from nandnet.frontend.language import indexing, syntax
from nandnet.frontend.language.bits import Bits, Slots
from nandnet.frontend.language.expressions import (
    call_module,
    called_module,
    elaborated_callee,
    evaluate,
    operands,
)
from nandnet.frontend.language.modules import Connection, ElaboratedModule, NamedBus, Site
from nandnet.frontend.language.operands import Operand, width_error
from nandnet.frontend.language.scopes import Deferred, Scope
from nandnet.frontend.language.syntax import Assignment, Expression, Name, Span, spanning
from nandnet.support.errors import counted, nearest_name, summarise
from nandnet.support.trampoline import Task

DISCARD = "_"


def assignment_jobs(assignment: Assignment, scope: Scope) -> list[Deferred]:
    """Assigning to a new name makes a wire. A call's widths are known before its arguments are."""
    jobs = [Deferred(_assign(assignment, scope), is_implicit=True)]
    for target in () if assignment.is_next else assignment.targets:
        if not isinstance(target, Name) or target.text == DISCARD:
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
        if isinstance(target, Name) and target.text == DISCARD:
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
    signal = _assignable((yield _find_target(root, target, scope, is_next)), root, is_next)
    if signal in scope.elaborator.guesses and value.word().bounds.low < 0:
        raise width_error(value.at, f"`{value.at.quote}` needs a sign bit")
    place, name = signal.value, f"`{target.at.quote}`"
    for subscript in reversed(subscripts):
        base = Operand(place, subscript.base)
        if isinstance(subscript, syntax.Slice):
            high, low = yield from operands((subscript.high, subscript.low), scope)
            part = indexing.cut(base, high, low, subscript.at)
        else:
            index = Operand((yield evaluate(subscript.index, scope)), subscript.index)
            if isinstance(index.value, Bits):
                _check_write_port(subscript, target, is_next)
                new = value.fit(place.part(range(place.stride), place.element[1:]), name)
                slots = indexing.overwritten(scope.site(target), base, index, new)
                break
            part = indexing.pick(scope.site(subscript), base, index)
        assert isinstance(part, Bits)
        place = part
    else:
        slots = value.fit(place, name)
    connect(scope, signal, place.slots[0] - signal.slots.start, slots, target.at)


def _find_target(root: Name, target: Expression, scope: Scope, is_next: bool) -> object:
    if not scope.knows(root.text) and (is_next or root is not target):
        keyword = "reg" if is_next else "wire"
        raise scope.unknown(root, f"declare it, with its width: `{keyword} {root.text}[8]`")
    return scope.lookup(root)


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


def connect(scope: Scope, signal: NamedBus, offset: int, slots: Slots, at: Span) -> None:
    targets = signal.driven[offset : offset + len(slots)]
    Site(scope.module, at).spend(slots=len(slots))
    for slot in targets:
        if first := scope.module.drivers.get(slot):
            is_whole = len(slots) == len(signal.slots) and first.text == at.text
            name = signal.label if is_whole else signal.bit_names[slot - signal.driven.start]
            raise at.error(*_driven_twice(name, signal, first, at))
        scope.module.drivers[slot] = at
    scope.elaborator.guesses.pop(signal, None)
    scope.module.steps.append(Connection(signal, targets, slots, at))


def _driven_twice(name: str, signal: NamedBus, first: Span, second: Span) -> tuple[str, str]:
    where = "an earlier pass of this loop" if first == second else f"line {first.location.line}"
    if signal.role == "register":
        return (
            f"`{name}` has two `next` values",
            f"the other is from {where}; choose between them in one `next`, with `c ? a : b`",
        )
    return (
        f"`{name}` is driven twice",
        f"the other value is from {where}; a wire has one value, so give each step its own wire",
    )


def check_driven(signal: NamedBus, module: ElaboratedModule) -> None:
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

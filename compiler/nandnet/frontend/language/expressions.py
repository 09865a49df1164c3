"""Expressions to values, adding steps to the elaborated module on the way."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from nandnet.frontend.language import arithmetic, arrays, bitwise, built_ins, syntax
from nandnet.frontend.language.bits import Bits
from nandnet.frontend.language.modules import ElaboratedModule, NamedBus
from nandnet.frontend.language.operands import Operand, Sized, Value, check_number, check_width
from nandnet.frontend.language.scopes import Scope
from nandnet.support.errors import counted, did_you_mean, summarise
from nandnet.support.trampoline import Task, gather

_MISSING_FUNCTIONS = {
    "mux": "choose with `select ? a : b`",
    "sum": "count bits with `popcount(a)`",
    "log2": "`clog2(N)` is the logarithm, rounded up",
}


def evaluate(node: syntax.Expression, scope: Scope) -> Value | Task[Value]:
    return _EVALUATORS[type(node)](node, scope)


def operands(nodes: Sequence[syntax.Expression], scope: Scope) -> Task[list[Operand]]:
    values = yield from gather(evaluate(node, scope) for node in nodes)
    return [*map(Operand, values, nodes)]


def known_value(node: syntax.Expression, scope: Scope, purpose: str) -> Task[Value]:
    """A number, or a list of numbers."""
    value: Value = yield evaluate(node, scope)
    if any(isinstance(entry, Bits) for entry in Operand(value, node).entries()):
        raise node.at.error(
            f"{purpose} must be known at compile time, and `{node.at.quote}` is a signal"
        )
    return value


def called_module(node: syntax.Expression, scope: Scope) -> syntax.Module | None:
    modules = scope.elaborator.modules
    return modules.get(node.callee.text) if isinstance(node, syntax.Call) else None


def elaborated_callee(call: syntax.Call, scope: Scope) -> Task[ElaboratedModule]:
    definition = scope.elaborator.modules[call.callee.text]
    names = [parameter.name.text for parameter in definition.parameters]
    given = {}
    for name, node in _match_up(call, call.parameters, names, "parameter").items():
        given[name] = yield from known_value(node, scope, "a parameter")
    return (yield from scope.elaborator.elaborated(definition, given, scope.site(call)))


def call_module(call: syntax.Call, scope: Scope) -> Task[list[Bits]]:
    """The value of each of the module's outputs."""
    module = yield from elaborated_callee(call, scope)
    names = [port.label for port in module.inputs]
    given = _match_up(call, call.arguments, names, "input")
    if len(given) < len(names):
        missing = next(name for name in names if name not in given)
        raise call.at.error(
            f"this call gives `{module.name}` no value for its input `{missing}`",
            f"its inputs are {summarise(names)}",
        )
    arguments = []
    for port in module.inputs:
        node = given[port.label]
        operand = Operand((yield evaluate(node, scope)), node)
        target = f"the input `{port.label}` of `{module.title}`"
        arguments.append(operand.fit(port.value, target))
    return scope.site(call).call(module, arguments)


def _match_up(
    call: syntax.Call, arguments: Sequence[syntax.Argument], names: list[str], kind: str
) -> dict[str, syntax.Expression]:
    """Arguments by name, whether they were given by position or by keyword."""
    callee, given = call.callee.text, {}
    listing = f"its {kind}s are {summarise(names)}" if names else None
    for position, (keyword, node) in enumerate(arguments):
        if keyword and keyword.text not in names:
            hint = did_you_mean(keyword.text, names) or listing
            raise keyword.at.error(f"`{callee}` has no {kind} `{keyword.text}`", hint)
        if position >= len(names):
            takes = counted(len(names), kind)
            raise node.at.error(f"`{callee}` has {takes}, and is given {len(arguments)}", listing)
        name = keyword.text if keyword else names[position]
        if name in given:
            raise node.at.error(f"the {kind} `{name}` is given twice")
        given[name] = node
    return given


def _name(node: syntax.Name, scope: Scope) -> Value | Task[Value]:
    found = scope.lookup(node)
    return found.value if isinstance(found, NamedBus) else found


def _number(node: syntax.Number, _scope: Scope) -> Value:
    check_number(node.width or node.value.bit_length(), node.at)
    return Sized(node.value, node.width) if node.width else node.value


def _minterms(node: syntax.Minterms, scope: Scope) -> Task[Value]:
    variables = [each.word().slots[0] for each in (yield from operands(node.variables, scope))]
    gates = len(node.rows + node.dont_cares) * len(variables)
    circuit = partial(arrays.listed_rows, node)
    return Bits(scope.site(node).compute(circuit, [variables], 1, gates))


def _operation(node: syntax.Operation, scope: Scope) -> Task[Value]:
    operator, found = node.operator, []
    for operand in node.operands:
        value = yield evaluate(operand, scope)
        found.append(Operand(value, operand))
        # As in Python, `i > 0 and a[i - 1]` does not look at a[-1].
        if operator in ("and", "or") and type(value) is int and bool(value) == (operator == "or"):
            break
    if operator in ("and", "or", "not"):
        return bitwise.logical(operator, scope.site(node), found)
    if operator in bitwise.GATES:
        return bitwise.apply(operator, scope.site(node), found)
    if operator in ("+", "*") and isinstance(found[0].value, tuple):
        return _longer_list(operator, found, node.at)
    return arithmetic.apply(operator, scope.site(node), found)


def _longer_list(operator: str, found: Sequence[Operand], at: syntax.Span) -> Value:
    """`[1, 2] + [0] * 6`, as in Python."""
    times = found[1].number("the count") if operator == "*" else 1
    joined: list[Value] = []
    for value, node in found[:1] if operator == "*" else found:
        if not isinstance(value, tuple):
            raise node.at.error(
                f"only a list can be added to a list, and `{node.at.quote}` is none"
            )
        joined += value
        check_width(max(1, len(joined)) * times, at)
    return tuple(joined) * max(0, times)


def _ternary(node: syntax.Ternary, scope: Scope) -> Task[Value]:
    condition = Operand((yield evaluate(node.condition, scope)), node.condition)
    (select,) = condition.one_bit("a condition")
    if isinstance(condition.value, int):
        taken: Value = yield evaluate(node.if_true if condition.value else node.if_false, scope)
        return taken
    branches = yield from operands((node.if_true, node.if_false), scope)
    return bitwise.ternary(scope.site(node), select, branches)


def _index(node: syntax.Index, scope: Scope) -> Task[Value]:
    base = Operand((yield evaluate(node.base, scope)), node.base)
    index = Operand((yield evaluate(node.index, scope)), node.index)
    return arrays.pick(scope.site(node), base, index)


def _slice(node: syntax.Slice, scope: Scope) -> Task[Value]:
    base, high, low = yield from operands((node.base, node.high, node.low), scope)
    return arrays.cut(base, high, low, node.at)


def _list(node: syntax.ListLiteral, scope: Scope) -> Task[Value]:
    items = yield from operands(node.items, scope)
    for value, item in items:
        if isinstance(value, tuple) and any(isinstance(entry, tuple | range) for entry in value):
            raise item.at.error("a list may hold lists, but those hold no more lists")
    return tuple(value for value, _ in items)


def _call(node: syntax.Call, scope: Scope) -> Task[Value]:
    if definition := called_module(node, scope):
        if len(definition.outputs) != 1:
            names = [port.name.text for port in definition.outputs]
            raise node.at.error(
                f"`{node.callee.text}` has {len(names)} outputs, and one value is needed",
                f"name them in a statement of their own: `{summarise(names)} = {node.at.quote}`",
            )
        (result,) = yield from call_module(node, scope)
        return result
    name = node.callee.text.lower()
    if name not in built_ins.FUNCTIONS:
        raise node.callee.at.error(*_not_callable(node.callee.text, scope))
    if node.parameters or any(keyword for keyword, _ in node.arguments):
        usage = built_ins.FUNCTIONS[name].usage
        raise node.at.error(f"`{name}` takes no parameters or keywords", f"write {usage}")
    arguments = yield from operands([value for _, value in node.arguments], scope)
    return built_ins.call(scope.site(node), name, arguments)


def _not_callable(name: str, scope: Scope) -> tuple[str, str | None]:
    if scope.knows(name):
        return f"`{name}` is not a module, so it cannot be called", "index with `[ ]`; AND is `&`"
    known = [*scope.elaborator.modules, *built_ins.FUNCTIONS]
    hint = _MISSING_FUNCTIONS.get(name) or did_you_mean(name, known)
    return f"there is no module or function `{name}`", hint


_EVALUATORS: dict[type, Callable[[Any, Scope], Value | Task[Value]]] = {
    syntax.Name: _name,
    syntax.Number: _number,
    syntax.Bit: lambda node, _: Bits((node.value,)),
    syntax.Minterms: _minterms,
    syntax.Operation: _operation,
    syntax.Ternary: _ternary,
    syntax.Index: _index,
    syntax.Slice: _slice,
    syntax.ListLiteral: _list,
    syntax.Call: _call,
}

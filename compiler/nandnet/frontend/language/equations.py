"""Plain equations as a module of one-bit wires, so that both halves of the language mean the same.

The work here is to find the ports, and to write out what only equations have: `F(A, B)` and `Σm`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from nandnet.frontend.language import notes, parser, syntax, textbook
from nandnet.frontend.language.built_ins import GATE_CALLS
from nandnet.frontend.language.products import Products, may_be_letters
from nandnet.frontend.language.syntax import (
    Call,
    Equation,
    Expression,
    Name,
    Operation,
    Source,
    Span,
)
from nandnet.support.errors import counted, did_you_mean
from nandnet.support.trampoline import Task, gather, run

BARE_OUTPUT = "out"
CLAIM_OUTPUTS = ("LHS", "RHS", "holds")

_CALLABLE = (*GATE_CALLS, *textbook.FUNCTIONS)
_MISSING_FUNCTIONS = {
    "mux": "choose with `select ? a : b`",
    "maj": "did you mean `majority`?",
}

Lines = list[syntax.Ports | Equation]
Names = Mapping[str, Name]
"""The first place of each name, in order."""


def to_module(source: Source, name: str) -> syntax.Module:
    products: Products = {}
    written = parser.parse_equations(source, products)
    lines = _join_dont_care_function([*_without_claims(written)])
    named = named_equations(lines, source)
    assigned = by_text(target for target, _ in named)
    rewriter = _Rewriter({target.text: each.variables for target, each in named if each.variables})
    body, steps = [], []
    for target, each in named:
        chain = [run(rewriter.rewrite(x, each.variables)) for x in (*each.working, each.value)]
        body.append(syntax.Assignment((target,), chain[-1]))
        steps += _steps(chain, is_claimed=False)
    for line in written:
        if isinstance(line, syntax.Claim) and len(line.sides) > 2:
            steps += _steps([run(rewriter.rewrite(x, ())) for x in line.sides], is_claimed=True)
    _refuse_broken_line(named, rewriter.read)
    inputs, outputs = ports(lines, assigned, rewriter.read)
    _refuse_next_states(named, body, inputs, outputs)
    if len(named) == 1 and (target := named[0][0]).text in rewriter.read:
        raise target.at.error(
            f"`{target.text}` depends on itself, which may be a loop or a claim",
            f"for a claim, write `({target.text}) = …`; to hold a value, use a module's `reg`",
        )
    return syntax.Module(
        Name(Span(source, 0, 0), name),
        (),
        tuple(syntax.Declaration("input", port) for port in inputs),
        tuple(syntax.Declaration("output", port) for port in outputs),
        tuple(body),
        declares_inputs=any(
            each.variables if isinstance(each, Equation) else each.role == "input" for each in lines
        ),
        products=products,
        steps=tuple(steps),
    )


def _steps(chain: Sequence[Expression], *, is_claimed: bool) -> list[syntax.ChainStep]:
    return [syntax.ChainStep(k, *pair, is_claimed) for k, pair in enumerate(pairwise(chain), 1)]


def _refuse_broken_line(named: Sequence[tuple[Name, Equation]], read: Names) -> None:
    """Under `F = (A + B)`, a line `(C + D)` is more likely the rest of F than a second output."""
    for (target, above), (_, line) in pairwise(named):
        between = Span(target.at.source, above.value.at.end, line.value.at.start)
        if not line.name and target.text not in read and ";" not in between.text:
            raise line.value.at.error(
                f"this line may go on with `{target.text}`, or be an output of its own",
                "start it with its operator, such as `·`, or give it a name: `y = …`",
            )


def _refuse_next_states(
    named: Sequence[tuple[Name, Equation]],
    body: Sequence[syntax.Assignment],
    inputs: Sequence[Name],
    outputs: Sequence[Name],
) -> None:
    """The hint is the same equations, as a module with a register for each state."""
    states = {target.text: each.next_state for target, each in named if each.next_state}
    if not states:
        return
    lines = [f"reg {state} = 0" for state in states]
    for (target, each), line in zip(named, body, strict=True):
        lines.append(
            f"{'next ' * bool(each.next_state)}{target.text} = {notes.as_code(line.value)}"
        )
    results = [port.text for port in outputs if port.text not in states]
    if not results:
        results = [f"{state}_out" for state in states]
        lines += [f"{state}_out = {state}" for state in states]
    ports = f"({', '.join(port.text for port in inputs)}) -> ({', '.join(results)})"
    hint = "\n    ".join([f"write a module:\nmodule machine{ports} {{", *lines]) + "\n}"
    state, left = next(iter(states.items()))
    verb = "is" if re.search(r"[+*⁺]", left.text) else "may be"
    if verb != "is":
        hint += f"\nfor a claim, write `({state}') = …`, and for NOT, `{state} = (…)'`"
    raise left.error(
        f"`{left.quote}` {verb} the next state of `{state}`, which needs a register", hint
    )


def by_text(names: Iterable[Name]) -> dict[str, Name]:
    """The first of each name, in order."""
    first: dict[str, Name] = {}
    for name in names:
        first.setdefault(name.text, name)
    return first


def _without_claims(
    lines: Sequence[syntax.Ports | Equation | syntax.Claim],
) -> Iterator[syntax.Ports | Equation]:
    """A claim is three outputs: its first and last sides, and whether all its sides are equal."""
    if others := [line for line in lines if isinstance(line, syntax.Claim)][1:]:
        hint = "join them, as in `(a <-> b) and (c <-> d)`"
        raise syntax.spanning(others[0].sides).error("a text has only one claim", hint)
    for line in lines:
        if not isinstance(line, syntax.Claim):
            yield line
            continue
        first, *middle, last = line.sides
        names = tuple(Name(syntax.spanning(line.sides), text) for text in CLAIM_OUTPUTS)
        yield syntax.Ports("output", names)
        values = first, last, _all_equal(names[0].at, [names[0], *middle, names[1]])
        yield from (Equation(name, (), x) for name, x in zip(names, values, strict=True))


def _all_equal(at: Span, values: Sequence[Expression]) -> Expression:
    pairs = tuple(Operation(at, "<->", pair) for pair in pairwise(values))
    return Operation(at, "&", pairs) if len(pairs) > 1 else pairs[0]


def _join_dont_care_function(lines: Lines) -> Lines:
    """Some books give the don't-cares a line: `F(x, y) = Σ(1)`, and then `d(x, y) = Σ(0, 2)`.

    In any other company, such as a display's segments, `d` is an output like the rest.
    """
    match lines:
        case [
            Equation(Name(text="F" | "f"), ours, syntax.Minterms() as terms) as f,
            Equation(Name(text="d"), theirs, syntax.Minterms(value=1) as free),
        ] if [*by_text(ours)] == [*by_text(theirs)]:
            return [f._replace(value=replace(terms, dont_cares=terms.dont_cares + free.rows))]
    return lines


def named_equations(lines: Lines, source: Source) -> list[tuple[Name, Equation]]:
    """Each equation with the name that it assigns."""
    equations = [line for line in lines if isinstance(line, Equation)]
    if not equations:
        hint = "write one, such as `y = a & b`"
        raise Span(source, 0, 0).error("there is no equation or module here", hint)
    bare = [each.value for each in equations if not each.name]
    if len(bare) > 1:
        raise bare[1].at.error(
            f"only one expression can go without a name, as `{BARE_OUTPUT}`",
            f"write `y = {bare[1].at.quote}`, or end the line before with an operator",
        )
    return [(each.name or Name(each.value.at, BARE_OUTPUT), each) for each in equations]


def ports(lines: Lines, assigned: Names, read: Names) -> tuple[list[Name], list[Name]]:
    """The inputs and the outputs, as they are declared or else as they are used."""
    bare = next((x.value for x in lines if isinstance(x, Equation) and not x.name), None)
    use = read.get(BARE_OUTPUT)
    if bare and use and bare.at.start <= use.at.start < bare.at.end:
        raise use.at.error(
            f"`{BARE_OUTPUT}` is the name of this expression's own result",
            f"name the result: `y = {bare.at.quote}`",
        )
    inputs, outputs = _inputs(lines, assigned, read), _outputs(lines, assigned, read)
    if bare:
        outputs.setdefault(BARE_OUTPUT, assigned[BARE_OUTPUT])
    return inputs, list(outputs.values())


def _inputs(lines: Lines, assigned: Names, read: Names) -> list[Name]:
    declared: list[Name] = []
    for line in lines:
        if isinstance(line, Equation):
            declared += [name for name in _distinct(line.variables) if name.text not in assigned]
        elif line.role == "input":
            declared += _distinct(line.names)
    free = [name for name in read.values() if name.text not in assigned]
    inputs = by_text(declared or free)
    for name in free:
        if name.text not in inputs:
            known = [] if may_be_letters(name.text) else [*inputs, *assigned]
            raise name.at.error(
                f"`{name.text}` is neither a declared input nor assigned",
                did_you_mean(name.text, known)
                or "add it to the inputs or, if it is a product, add its factors",
            )
    return list(inputs.values())


def _outputs(lines: Lines, assigned: Names, read: Names) -> dict[str, Name]:
    lists = [line for line in lines if isinstance(line, syntax.Ports) and line.role == "output"]
    declared = _distinct([name for line in lists for name in line.names])
    for name in declared:
        if name.text not in assigned:
            hint = did_you_mean(name.text, assigned) or f"give it a value: `{name.text} = …`"
            raise name.at.error(f"the output `{name.text}` is never assigned", hint)
    return by_text(declared or (name for name in assigned.values() if name.text not in read))


def _distinct(names: Iterable[Name]) -> list[Name]:
    seen: dict[str, Name] = {}
    for name in names:
        if seen.setdefault(name.text, name) is not name:
            raise name.at.error(f"`{name.text}` is listed twice")
    return list(seen.values())


@dataclass
class _Rewriter:
    """Rewrites formulas, and notes the names that they read in order of first appearance."""

    functions: Mapping[str, tuple[Name, ...]]
    read: dict[str, Name] = field(default_factory=dict)

    def rewrite(self, node: Expression, variables: tuple[Name, ...]) -> Task[Expression]:
        def rewritten(nodes: Iterable[Expression]) -> Task[list[Expression]]:
            return gather(self.rewrite(each, variables) for each in nodes)

        match node:
            case Name():
                self.read.setdefault(node.text, node)
            case Operation():
                operands = yield from rewritten(node.operands)
                return Operation(node.at, node.operator, tuple(operands))
            case syntax.Ternary():
                parts = [node.condition, node.if_true, node.if_false]
                in_order = sorted(parts, key=lambda part: part.at.start)
                done = yield from rewritten(in_order)
                return syntax.Ternary(node.at, *(done[in_order.index(part)] for part in parts))
            case syntax.Minterms():
                yield from rewritten(variables)
                return _minterms(node, variables)
            case Call() if node.callee.text in self.functions:
                self._check_use(node)
                return self.read.setdefault(node.callee.text, node.callee)
            case Call():
                return _gate(node, (yield from rewritten(x for _, x in node.arguments)))
        return node

    def _check_use(self, call: Call) -> None:
        name = call.callee.text
        expected = [variable.text for variable in self.functions[name]]
        if [x.text if isinstance(x, Name) else None for _, x in call.arguments] != expected:
            raise call.at.error(
                f"`{name}` is one signal, made from `{', '.join(expected)}`",
                f"write `{name}` alone; to use a circuit on other inputs, make it a module",
            )


def _gate(call: Call, values: Sequence[Expression]) -> Expression:
    """SymPy's functions become operators."""
    callee, name = call.callee, call.callee.text
    match name.lower(), values:
        case "implies", [a, b]:
            return Operation(call.at, "->", (a, b))
        case "equivalent", [_, _, *_]:
            return _all_equal(call.at, values)
        case "ite", [condition, if_true, if_false]:
            return syntax.Ternary(call.at, condition, if_true, if_false)
        case "implies" | "equivalent" | "ite", _:
            raise call.at.error(f"`{name}` cannot take {counted(len(values), 'argument')}")
    if name.lower() not in _CALLABLE:
        hint = _MISSING_FUNCTIONS.get(name.lower()) or did_you_mean(name, _CALLABLE)
        raise callee.at.error(
            f"there is no gate `{name}`",
            hint or f"for AND, write `{name} & (…)`; the gates are {', '.join(_CALLABLE)}",
        )
    return Call(call.at, callee, (), tuple(syntax.Argument(None, x) for x in values))


def _minterms(terms: syntax.Minterms, variables: tuple[Name, ...]) -> syntax.Minterms:
    if not variables:
        raise terms.at.error(
            "a list of terms needs the variables, most significant first",
            f"write `F(A, B, C) = {terms.at.quote}`",
        )
    for row in terms.rows + terms.dont_cares:
        if row.value.bit_length() > len(variables):
            count = counted(len(variables), "variable")
            raise row.at.error(f"with {count}, the last row is {2 ** len(variables) - 1}")
    rows, free = ({row.value: row for row in each} for each in (terms.rows, terms.dont_cares))
    if both := next((row for value, row in free.items() if value in rows), None):
        raise both.at.error(
            f"row {both.value} is both a term and a don't-care",
            "list it once; if `d(A, B) = …` is an output, write `output F, d`",
        )
    return replace(terms, rows=(*rows.values(),), dont_cares=(*free.values(),), variables=variables)

"""A small module's steps as the symbols of a schematic, before they become NANDs.

A gate stays the gate that was written, a call is a box, and any other operation is a box that
quotes its text. The nets are the module's slots.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from nandnet.frontend.language.bits import Slots
from nandnet.frontend.language.modules import (
    Connection,
    ElaboratedModule,
    ModuleCall,
    Primitive,
    Step,
    SumOfWords,
)
from nandnet.ir import TRUE, Symbol

_MOST_SLOTS = 2_000
_GATES = {"~": "not", "&": "and", "|": "or", "^": "xor", "<->": "xnor"}
_GATES |= {name: name for name in ("nand", "nor", "xnor")}
_OPERANDS = {"mux": ("select", "if 1", "if 0"), "->": ("if", "then")}


def symbols_of(module: ElaboratedModule) -> tuple[Symbol, ...]:
    """The sources first and the sinks last, or nothing if the module is far too large to draw."""
    if module.slot_count + len(module.steps) > _MOST_SLOTS:
        return ()
    connections = [step for step in module.steps if isinstance(step, Connection)]
    same = {x: y for step in connections for x, y in zip(step.targets, step.values, strict=True)}

    def net(slot: int) -> int:
        while slot in same:
            slot = same[slot]
        return slot

    def joined(symbol: Symbol) -> Symbol:
        return symbol._replace(inputs=tuple(map(net, symbol.inputs)))

    symbols, inverters = [], dict[tuple[int, ...], int]()
    for symbol in (joined(each) for step in module.steps for each in _symbols(step)):
        # A schematic has one inverter for a signal, however often the text complements it.
        if symbol.kind == "not" and symbol.inputs in inverters:
            same[symbol.outputs[0]] = inverters[symbol.inputs]
        else:
            symbols.append(symbol)
            if symbol.kind == "not":
                inverters[symbol.inputs] = symbol.outputs[0]
    wires = [signal for signal in reversed(module.signals) if signal.role == "wire"]
    names = {net(x): name for s in wires for x, name in zip(s.slots, s.bit_names, strict=True)}
    named = [joined(s)._replace(label=s.label or names.get(s.outputs[0], "")) for s in symbols]
    sources, sinks = module.inputs + module.registers, module.outputs + module.registers
    return (
        *(Symbol("source", "", (), (slot,)) for signal in sources for slot in signal.slots),
        *named,
        *(Symbol("sink", "", (net(slot),)) for signal in sinks for slot in signal.driven),
    )


def _symbols(step: Step) -> Iterator[Symbol]:
    match step:
        case Primitive() if step.operator in _GATES:
            for *inputs, output in zip(*step.operands, step.result, strict=True):
                yield Symbol(_GATES[step.operator], "", tuple(inputs), (output,))
        case Primitive():
            label = "mux" if step.operator == "mux" else step.at.quote
            yield _box(label, step.operands, step.result, _OPERANDS.get(step.operator, ()))
        case SumOfWords():
            words = [word.slots for _, word in step.terms if max(word.slots) > TRUE]
            yield _box(step.at.quote, words, step.result)
        case ModuleCall(module=callee):
            pins = tuple(name for port in callee.inputs + callee.outputs for name in port.bit_names)
            yield Symbol("box", callee.title, _flat(step.arguments), _flat(step.results), pins)


def _box(label: str, operands: Sequence[Slots], result: Slots, names: Sequence[str] = ()) -> Symbol:
    pins = [
        name + f"[{bit}]" * (len(bus) > 1)
        for name, bus in zip_longest(names, [*operands, result], fillvalue="")
        for bit in range(len(bus))
    ]
    return Symbol("box", label, _flat(operands), tuple(result), tuple(pins))


def _flat(buses: Sequence[Slots]) -> tuple[int, ...]:
    return tuple(slot for bus in buses for slot in bus)

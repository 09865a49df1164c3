"""The circuit from the last few tokens to the next one, with the user's design inside it.

Slot k of the window holds the token k places back. The circuit finds how much of the line is
written, shifts the window by that much so that each column stands still, and reads the numbers
there. The design gives the rest of the line. If what is written agrees with it, the next token is
the next column's, and otherwise it is `?`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from nandnet.export.llama.text_format import CODE_BITS, VALUE_BITS, Flag, TextFormat
from nandnet.ir import FALSE, TRUE, Bus, Design, DesignBuilder, Port, Wire, bit_names, by_port
from nandnet.logic.cells.cut_points import named_outputs
from nandnet.logic.cells.sums import add
from nandnet.logic.cells.synthesis import include
from nandnet.logic.cells.tables import look_up

_DIVIDED_BITS = 6
"""What one step of a long division looks at. More would make fewer layers, but wider ones."""


def next_token_design(design: Design, text: TextFormat) -> Design:
    """It has the design's names for the design's wires, and its ports are tokens' codes."""
    builder = DesignBuilder(design.name)
    window, numbers = _Window(builder, text), _Numbers(builder, text)
    length, asked = len(text.columns), text.prompt_length

    inputs = numbers.read(design.inputs, map(window.value, range(length)))
    state_column = length - 1 - len(",".join(text.number(x, 0) for x in design.registers))
    before = numbers.read(design.registers, map(window.value, range(state_column - length, 0)))
    state = [
        builder.mux(window.is_first_line, initial, bit)
        for initial, bit in zip(design.initial_state, before, strict=True)
    ]
    prompt_fits, state_fits = numbers.fits[: len(design.inputs)], numbers.fits[len(design.inputs) :]
    results = list(by_port(text.results, _included(builder, design, inputs + state)))
    answer = [each for port, bits in results for each in (*numbers.written(port, bits), ())]
    halts = builder.any(bit for port, bits in results if port.name == text.until for bit in bits)

    def strays(column: int) -> Iterator[Wire]:
        is_written = builder.any(wire for at, wire in window.at.items() if at > column)
        for found, due in zip(window.value(column), answer[column - asked], strict=False):
            yield builder.and_(is_written, builder.xor(found, due))

    is_sound = builder.and_(
        builder.all([*prompt_fits, builder.or_(window.is_first_line, builder.all(state_fits))]),
        builder.not_(builder.any(x for column in range(asked, length - 1) for x in strays(column))),
    )
    choices: list[tuple[Wire, Flag, Bus]] = []
    for column, is_here in window.at.items():
        if column < asked:
            choices.append((is_here, text.columns[column], window.slots[length - 1][:VALUE_BITS]))
        elif column < length - 1:
            choices.append((is_here, text.columns[column], answer[column - asked]))
        else:
            choices.append((builder.and_(is_here, builder.not_(halts)), text.columns[-1], ()))
            choices.append((builder.and_(is_here, halts), Flag.END, ()))
    copies = builder.any(wire for column, wire in window.at.items() if column < asked)
    may_write = builder.and_(builder.any(window.at.values()), builder.or_(copies, is_sound))

    terms: list[list[Wire]] = [[] for _ in range(CODE_BITS)]
    for is_chosen, kind, value in choices:
        terms[kind].append(is_chosen)
        for bit, wire in enumerate(value):
            terms[bit].append(builder.and_(is_chosen, wire))
    code = [builder.and_(may_write, builder.any(each)) for each in terms]
    stops = builder.or_(window.slots[0][Flag.REFUSAL], window.awaits_inputs)
    code[Flag.TEXT], code[Flag.END] = TRUE, builder.or_(code[Flag.END], stops)
    code[Flag.REFUSAL] = builder.not_(builder.or_(may_write, stops))
    builder.output(Port("next token", CODE_BITS), code)
    return builder.design()


def _included(builder: DesignBuilder, design: Design, sources: Sequence[Wire]) -> list[Wire]:
    """The design's sinks. Its ports are wires like any other here, so they get names to keep."""
    design = replace(design, names={}) if design.netlist else design
    known = {name.removeprefix(f"{design.name}.") for name in design.names}
    known |= named_outputs(design).keys()

    def named(name: str, wire: Wire) -> Wire:
        return wire if name in known else builder.name(name, wire)

    sources = [*map(named, design.source_names, sources)]
    known.update(design.source_names)
    wires = include(design, builder, sources, lambda each, bus: builder.cell(each.cell, bus))
    sinks = [wires[wire] for wire in design.output_wires.tolist()]
    return [*map(named, bit_names(design.outputs), sinks), *sinks[design.output_bits :]]


class _Window:
    """The last tokens, seen as a line. Negative columns are those of the line before."""

    def __init__(self, builder: DesignBuilder, text: TextFormat) -> None:
        self._builder, self._text = builder, text
        self._matches, self._shifted = cache(self._match), cache(self._shift)
        self.slots = [builder.input(Port(f"{k} back", CODE_BITS)) for k in range(text.window)]
        self.at: dict[int, Wire] = {}
        """For each column that the model writes, whether a well-formed line has reached it."""
        firsts, asked = [], text.prompt_length
        for column in range(0 if text.runs_on else asked, len(text.columns)):
            is_whole = self._matches(column, text.columns[:column])
            firsts.append(
                builder.and_(is_whole, self._is_start(column) if column >= asked else FALSE)
            )
            self.at[column] = builder.or_(firsts[-1], builder.and_(is_whole, self._follows(column)))
        self.is_first_line = builder.any(firsts)
        self.awaits_inputs = FALSE if text.runs_on else self._follows(0)
        shifts = [self.at[column] for column in range(asked, len(text.columns))]
        self._shift_bits = [
            builder.any(wire for shift, wire in enumerate(shifts) if shift >> bit & 1)
            for bit in range((len(shifts) - 1).bit_length())
        ]

    def value(self, column: int) -> Bus:
        """That of the token in this column, once the prompt and that token are written."""
        return self._shifted(self._text.prompt_length - 1 - column, 0) or (FALSE,) * VALUE_BITS

    def _shift(self, slot: int, bit: int) -> Bus:
        """A barrel shifter, from this bit of the shift up. Outside the window there is nothing."""
        if bit == len(self._shift_bits):
            return self.slots[slot][:VALUE_BITS] if 0 <= slot < len(self.slots) else ()
        near, far = self._shifted(slot, bit + 1), self._shifted(slot + (1 << bit), bit + 1)
        pairs = zip(far or near, near or far, strict=True)
        return tuple(self._builder.mux(self._shift_bits[bit], *pair) for pair in pairs)

    def _match(self, after: int, kinds: tuple[Flag, ...]) -> Wire:
        """Whether tokens of these kinds come after that slot. Halving lets places share gates."""
        if len(kinds) <= 1:
            return self.slots[after - 1][kinds[0]] if kinds else TRUE
        half = 1 << (len(kinds) - 1).bit_length() - 1
        return self._builder.and_(
            self._matches(after, kinds[:half]), self._matches(after - half, kinds[half:])
        )

    def _is_start(self, slot: int) -> Wire:
        return self._builder.not_(self.slots[slot][Flag.TEXT])

    def _follows(self, slot: int) -> Wire:
        """Whether a whole line ends in this slot."""
        if not self._text.circuit.registers:
            return FALSE
        edge = slot + len(self._text.columns)
        begins = self._builder.or_(self._is_start(edge), self.slots[edge][Flag.NEWLINE])
        return self._builder.and_(begins, self._matches(edge, self._text.columns))


class _Numbers:
    """Between a port's bits and the values of its tokens, which come most significant first."""

    def __init__(self, builder: DesignBuilder, text: TextFormat) -> None:
        self._builder, self._text = builder, text
        self._digit_bits = text.digit_bits
        self.fits: list[Wire] = []
        """For each port that was read, whether it holds the number."""

    def read(self, ports: Sequence[Port], values: Iterator[Bus]) -> list[Wire]:
        """The bits of the ports, from their tokens and the one separator after each."""
        builder, bits = self._builder, []
        for port in ports:
            *digits, _ = islice(values, len(self._text.number(port, 0)) + 1)
            minus = digits.pop(0)[0] if self._text.has_sign(port) else FALSE
            number = [bit for digit in digits[::-1] for bit in digit[: self._digit_bits]]
            if self._text.radix == 10:
                weights = [10 ** (k // VALUE_BITS) << k % VALUE_BITS for k in range(len(number))]
                terms = zip(weights, number, strict=True)
                width = (10 ** len(digits)).bit_length() + self._text.has_sign(port)
                number = self._negated(add(builder, terms, 0, width), minus)
            padding = number[port.width - 1] if self._text.has_sign(port) else FALSE
            spills = builder.any(builder.xor(bit, padding) for bit in number[port.width :])
            self.fits.append(builder.not_(spills))
            bits += number[: port.width]
        return bits

    def written(self, port: Port, bits: Sequence[Wire]) -> list[Bus]:
        signs = [(bits[-1],)] if self._text.has_sign(port) else []
        rest, digits = self._negated(bits, bits[-1] if signs else FALSE), []
        for _ in range(len(self._text.number(port, 0)) - len(signs)):
            if self._text.radix == 10:
                quotient, remainder = self._divided_by_five(rest[1:])
                digit, rest = [*rest[:1], *remainder], quotient
            else:
                digit, rest = rest[: self._digit_bits], rest[self._digit_bits :]
            digits.append((*digit, *[FALSE] * (self._digit_bits - len(digit))))
        return [*signs, *reversed(digits)]

    def _negated(self, bits: Sequence[Wire], condition: Wire) -> list[Wire]:
        """A bit flips if one below it is set."""
        builder, result, flips = self._builder, [], FALSE
        for bit in bits:
            result.append(builder.xor(bit, flips))
            flips = builder.or_(flips, builder.and_(condition, bit))
        return result

    def _divided_by_five(self, bits: list[Wire]) -> tuple[list[Wire], list[Wire]]:
        """Long division, several bits a step. Gives the quotient and the remainder."""
        quotient: list[Wire] = []
        remainder, rest, highest = bits[-2:], bits[:-2], 3
        while rest:
            count = min(len(rest), _DIVIDED_BITS - len(remainder))
            rows = [row // 5 << 3 | row % 5 for row in range(highest + 1 << count)]
            word = look_up(self._builder, rows, 3 + count, (*rest[-count:], *remainder))
            quotient[:0], remainder, rest, highest = word[3:], [*word[:3]], rest[:-count], 4
        return quotient, remainder

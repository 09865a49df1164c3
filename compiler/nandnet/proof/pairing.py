"""Which bit of one circuit is which bit of the other."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from nandnet.ir import Interface, Port, bit_names, bit_ranges
from nandnet.support.errors import NandnetError, counted, summarise

_NUMBERED = re.compile(r"(.+?)[_\[<(]?([0-9]+)[_\]>)]?")


@dataclass(frozen=True)
class Pairing:
    """The shared inputs are the first circuit's, and then any that only the second has."""

    input_count: int
    inputs: Sequence[int]
    """The shared input behind each input bit of the second circuit."""
    outputs: Sequence[int]
    """The second circuit's output bit for each of the first's."""
    notes: tuple[str, ...] = ()
    second_goes_first: bool = False
    """A sweep keeps the earlier gates, and proofs are easier over a source's than a network's."""


def pair_by_position(a: Interface, b: Interface) -> Pairing:
    for role, x, y in (
        ("input", a.input_bits, b.input_bits),
        ("output", a.output_bits, b.output_bits),
    ):
        if x != y:
            raise NandnetError(
                f"the first circuit has {counted(x, f'{role} bit')}, and the second has {y:,}"
            )
    notes = _crossings(a.inputs, b.inputs) + _crossings(a.outputs, b.outputs) + _on_signs(a, b)
    return Pairing(a.input_bits, range(a.input_bits), range(a.output_bits), tuple(notes))


def pair_by_name(a: Interface, b: Interface) -> Pairing:
    """One circuit may have more inputs, as `a | a & b` has more than `a`. Outputs must agree."""
    _check_widths(a.inputs, b.inputs)
    _check_widths(a.outputs, b.outputs)
    inputs = _partners(b.inputs, a.inputs)
    outputs = _partners(a.outputs, b.outputs) or _lone_partners(a.outputs, b.outputs)
    only_a = _unpaired(a.inputs, set(inputs.values()))
    only_b = _unpaired(b.inputs, set(inputs))
    if only_a and only_b:
        raise _mismatch("input", only_a, only_b, a, b)
    if len(outputs) < max(a.output_bits, b.output_bits):
        spare = _unpaired(a.outputs, set(outputs)), _unpaired(b.outputs, set(outputs.values()))
        raise _mismatch("output", *spare, a, b)
    notes = _renamings(a.inputs, b.inputs, {x: y for y, x in inputs.items()})
    notes += _renamings(a.outputs, b.outputs, outputs) + _on_signs(a, b)
    if only_a or only_b:
        which = "first" if only_a else "second"
        notes.append(f"only the {which} circuit has {_listed(only_a + only_b)}; every value counts")
    further = iter(range(a.input_bits, a.input_bits + b.input_bits))
    return Pairing(
        a.input_bits + b.input_bits - len(inputs),
        [inputs[bit] if bit in inputs else next(further) for bit in range(b.input_bits)],
        [outputs[bit] for bit in range(a.output_bits)],
        tuple(notes),
    )


def _check_widths(a: Sequence[Port], b: Sequence[Port]) -> None:
    widths = {port.name: port.width for port in b}
    for port in a:
        if widths.get(port.name, port.width) != port.width:
            raise NandnetError(
                f"`{port.name}` has {counted(port.width, 'bit')} in the first circuit"
                f" and {widths[port.name]:,} in the second",
                hint="if a source takes its widths from a parameter, set that with -p",
            )


def _partners(ours: Sequence[Port], theirs: Sequence[Port]) -> dict[int, int]:
    """Their bit for each of ours that has one: by whole buses, by names, then by loose names."""
    partners = _renumbered_buses(ours, theirs)
    spellings: tuple[Callable[[str], Hashable], ...] = (str, _stem_and_index)
    for spelling in spellings:
        left = _unique(bit_names(ours), set(partners), spelling)
        right = _unique(bit_names(theirs), set(partners.values()), spelling)
        partners |= {bit: right[key] for key, bit in left.items() if key in right}
    return partners


def _lone_partners(ours: Sequence[Port], theirs: Sequence[Port]) -> dict[int, int]:
    """Where each side has one port, of the same width, its name does not matter."""
    if len(ours) == len(theirs) == 1 and ours[0].width == theirs[0].width:
        return {bit: bit for bit in range(ours[0].width)}
    return {}


def _renumbered_buses(ours: Sequence[Port], theirs: Sequence[Port]) -> dict[int, int]:
    """Buses like `a[8:1]` and `a[7:0]` hold the same number, though their bits' names differ."""
    by_name = {port.name: port for port in theirs}
    our_bits, their_bits = bit_ranges(ours), bit_ranges(theirs)
    partners: dict[int, int] = {}
    for port in ours:
        other = by_name.get(port.name, port)
        if set(other.bit_names) != set(port.bit_names):
            partners.update(zip(our_bits[port.name], their_bits[port.name], strict=True))
    return partners


def _stem_and_index(name: str) -> Hashable:
    """The same for `a[3]`, `a3`, `a_3`, `a<3>` and `a(3)`."""
    match = _NUMBERED.fullmatch(name)
    return (match[1], match[2].lstrip("0")) if match else name


def _unique(
    names: list[str], taken: set[int], spelling: Callable[[str], Hashable]
) -> dict[Hashable, int]:
    """The bits that are still free, by their spelling, where no two share one."""
    free = [(spelling(name), bit) for bit, name in enumerate(names) if bit not in taken]
    counts = Counter(key for key, _ in free)
    return {key: bit for key, bit in free if counts[key] == 1}


def _unpaired(ports: Sequence[Port], paired: set[int]) -> list[str]:
    """The names of whole ports where no bit is paired, and otherwise of the bits that are not."""
    names = []
    for port, bits in zip(ports, bit_ranges(ports).values(), strict=True):
        left = [name for name, bit in zip(port.bit_names, bits, strict=True) if bit not in paired]
        names += [port.name] if len(left) == port.width else left
    return names


def _renamings(a: Sequence[Port], b: Sequence[Port], partners: dict[int, int]) -> list[str]:
    """Notes on the pairs that a user might not expect."""
    names_a, names_b, buses_b = bit_names(a), bit_names(b), {port.name: port for port in b}
    pairs = [(names_a[x], names_b[y]) for x, y in sorted(partners.items())]
    renamed = [f"`{x}` with `{y}`" for x, y in pairs if x != y]
    notes = [f"paired {summarise(renamed, most=3)}"] if renamed else []
    return notes + [
        f"the bits of `{port.name}` were paired by index, and run in opposite directions"
        for port in a
        if port.width > 1 and buses_b.get(port.name, port).bit_names == port.bit_names[::-1]
    ]


def _on_signs(a: Interface, b: Interface) -> list[str]:
    """A note where equal bits are not equal numbers."""
    signed = {port.name: port.signed for port in a.inputs + a.outputs}
    ports = b.inputs + b.outputs
    mixed = [port.name for port in ports if signed.get(port.name, port.signed) != port.signed]
    return [f"only one circuit has a sign on {_listed(mixed)}; bits were compared"] if mixed else []


def _crossings(a: Sequence[Port], b: Sequence[Port]) -> list[str]:
    """A note on bits that were paired by position although they have namesakes elsewhere."""
    names_a, names_b = bit_names(a), bit_names(b)
    shared = set(names_a) & set(names_b)
    pairs = zip(names_a, names_b, strict=True)
    crossed = [f"`{x}` with `{y}`" for x, y in pairs if x != y and (x in shared or y in shared)]
    return [f"position overrides names: paired {summarise(crossed, most=3)}"] if crossed else []


def _mismatch(
    role: str, only_a: list[str], only_b: list[str], a: Interface, b: Interface
) -> NandnetError:
    lines = [f"the circuits' {role}s have different names"]
    lines += [
        f"  only in the {which}: {_listed(names)}"
        for which, names in (("first", only_a), ("second", only_b))
        if names
    ]
    hint = f"give both circuits the same {role}s"
    same_sizes = (a.input_bits, a.output_bits) == (b.input_bits, b.output_bits)
    if same_sizes and not _crossings(a.inputs, b.inputs):
        hint += ", or pair the bits in order with --by-position"
    return NandnetError("\n".join(lines), hint=hint)


def _listed(names: list[str]) -> str:
    return summarise([f"`{name}`" for name in names], most=8)

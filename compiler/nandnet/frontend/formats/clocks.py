"""Flip-flops and latches, as registers that take their next value in every forward pass.

If all flip-flops act on one edge of one input, and nothing else reads it, a forward pass is one
tick and the clock is left out. Otherwise it is one step of time. The clocks stay inputs, and two
more kinds of register find their edges: `clk@previous` holds a clock's level in the step before,
and `q@sampled` what `q` would have taken then.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Generic

from nandnet.frontend.formats.functions import buffer, two_input_product
from nandnet.frontend.formats.wiring import Key, Latch, Level, LogicCones, Pin, Wiring
from nandnet.ir import Port
from nandnet.support.errors import summarise

_EDGES = {True: two_input_product(0, 1), False: two_input_product(1, 0)}
"""Whether a clock has risen, or fallen, given its levels before and after."""


def remove_clocks(wiring: Wiring[Key]) -> None:
    """Leave only latches that have neither a clock nor loads."""
    if not any(latch.clock or latch.loads for latch in wiring.latches.values()):
        return
    logic = LogicCones(wiring)
    _note_level_sensitive(wiring)
    edges = _edges(logic)
    if reason := why_not_one_clock(logic):
        read = logic.cone(edge.wire for edge in edges)
        ports = [pin.port.name for pin in wiring.inputs if read.keys() & pin.keys]
        wiring.notes.append(
            f"{reason}, so a forward pass is one step of time, and the clocks are inputs,"
            f" which `run --clock NAME` toggles: {summarise(ports) or 'none'}"
        )
    if reason or not edges:
        _step_through_time(wiring, logic)
    else:
        wiring.edge = "rising" if edges[0].high else "falling"
        _tick(wiring, logic, edges[0].wire)


def why_not_one_clock(logic: LogicCones[Key]) -> str | None:
    wiring, edges = logic.wiring, _edges(logic)
    if len(clocks := {edge.wire for edge in edges}) != 1:
        return "there are several clocks" if clocks else None
    clock, name = edges[0].wire, wiring.spell(edges[0].wire)
    if len(edges) > 1:
        return f"both edges of {name} are used"
    if clock in logic.operands or clock in wiring.latches or clock in wiring.constants:
        return f"the clock {name} comes from logic"
    sinks = [key for pin in wiring.outputs for key in pin.keys]
    sinks += [key for latch in wiring.latches.values() for key in (latch.next, *latch.load_wires)]
    return f"the clock {name} is also read as data" if clock in logic.cone(sinks) else None


def _edges(logic: LogicCones[Key]) -> list[Level[Key]]:
    clocks = dict.fromkeys(latch.clock for latch in logic.wiring.latches.values() if latch.clock)
    return list(dict.fromkeys(map(logic.source, clocks)))


def _note_level_sensitive(wiring: Wiring[Key]) -> None:
    held = {key for key, latch in wiring.latches.items() if latch.is_level_sensitive}
    if names := [pin.port.name for pin in wiring.registers if not held.isdisjoint(pin.keys)]:
        wiring.notes.append(f"these are level-sensitive latches: {summarise(names, most=6)}")


def _tick(wiring: Wiring[Key], logic: LogicCones[Key], clock: Key) -> None:
    """The latches settle on the new inputs, and the outputs are read. After the tick, they
    settle again before the inputs change."""
    wiring.inputs = [part for pin in wiring.inputs for part in _without(pin, clock)]
    latches = {key: replace(latch, clock=None) for key, latch in wiring.latches.items()}
    loaded = {key: latch for key, latch in latches.items() if latch.loads}
    rounds = _Rounds(logic, loaded)
    stored = _store_apart(wiring, loaded)
    _show(wiring, rounds.settle(stored, before={}, samples={}), loaded)
    ticked = {key: wiring.loaded(latch, latch.next) for key, latch in latches.items()}
    after = rounds.settle(ticked, before=rounds.originals, samples={})
    wiring.latches = {
        stored.get(key, key): Latch(after[key], latch.initial, latch.place)
        for key, latch in latches.items()
    }


def _step_through_time(wiring: Wiring[Key], logic: LogicCones[Key]) -> None:
    latches = {
        key: replace(latch, clock=latch.clock and logic.source(latch.clock))
        for key, latch in wiring.latches.items()
        if latch.clock or latch.loads
    }
    rounds = _Rounds(logic, latches)
    names = {
        key: name
        for pin in wiring.registers
        for key, name in zip(pin.keys, pin.port.bit_names, strict=True)
    }
    stored = _store_apart(wiring, latches)
    previous: dict[Key, Key] = {}
    samples = {}
    for key, latch in latches.items():
        del wiring.latches[key]
        wiring.latches[stored[key]] = Latch(key, latch.initial, latch.place)
        if latch.clock is None:
            continue
        # A sample starts as its flip-flop does, so an edge in the first step changes nothing.
        sample = Latch(wiring.loaded(latch, latch.next), bool(latch.initial), latch.place)
        samples[key] = _add_register(wiring, names[key], "sampled", sample)
        if (clock := latch.clock.wire) not in previous:
            name, level = wiring.name_of(clock) or "clock", Latch(clock, False, latch.place)
            previous[clock] = _add_register(wiring, name, "previous", level)
    _show(wiring, rounds.settle(stored, previous, samples), latches)


def _store_apart(wiring: Wiring[Key], latches: Iterable[Key]) -> dict[Key, Key]:
    """New wires for what these latches have stored, since their own show the settled value."""
    stored = {key: wiring.new_key() for key in latches}
    wiring.registers = [
        replace(pin, keys=[stored.get(key, key) for key in pin.keys]) for pin in wiring.registers
    ]
    return stored


def _show(wiring: Wiring[Key], values: Mapping[Key, Key], latches: dict[Key, Latch[Key]]) -> None:
    wiring.gates += [(key, buffer, (values[key],), latch.place) for key, latch in latches.items()]


def _add_register(wiring: Wiring[Key], name: str, role: str, latch: Latch[Key]) -> Key:
    """The role goes before the index, so that `q@sampled[0]` is a bit of a bus."""
    wiring.latch(
        re.sub(r"(\[\d+\])?$", rf"@{role}\1", name, count=1), key := wiring.new_key(), latch
    )
    return key


def _without(pin: Pin[Key], clock: Key) -> Iterator[Pin[Key]]:
    """The pin, or if the clock is one of its bits, its other bits."""
    if clock not in pin.keys:
        yield pin
        return
    for name, key in zip(pin.port.bit_names, pin.keys, strict=True):
        if key != clock:
            yield Pin(Port(name), [key], pin.place)


class _Rounds(Generic[Key]):
    """A stored bit can be the clock, reset or enable of another, or reset itself.

    A simulator lets such effects spread in rounds, until nothing changes. Here each round is a copy
    of the logic between the bits that may have changed and the controls that they reach, so that
    one forward pass holds them all. Where only inputs are controls, there is one round and no copy.
    """

    def __init__(self, logic: LogicCones[Key], latches: Mapping[Key, Latch[Key]]) -> None:
        self.logic, self.wiring, self.latches = logic, logic.wiring, latches
        self.triggers = {
            key: latch.load_wires + ([latch.clock.wire] if latch.clock else [])
            for key, latch in latches.items()
        }
        clocks = {latch.clock.wire for latch in latches.values() if latch.clock}
        late = {clock for clock in clocks if logic.cone([clock]).keys() & self.wiring.latches}
        needed = [wire for wires in self.triggers.values() for wire in wires]
        needed += [each.next for each in latches.values() if each.clock and each.clock.wire in late]
        self.originals = {wire: wire for wire in logic.cone(needed)}

    def settle(
        self, values: Mapping[Key, Key], before: Mapping[Key, Key], samples: Mapping[Key, Key]
    ) -> dict[Key, Key]:
        """The wires that the latches come to rest on, starting from `values`.

        A latch acts when a trigger differs from what it was `before`. A flip-flop takes its sample
        on an edge in the first round, and in later ones what the earlier rounds have left it.
        Around a loop the same latches act again and again, which ends once every control among
        them has had a round of its own.
        """
        values, changed, view = dict(values), dict(values), self.originals
        repeats = Counter[tuple[Key, ...]]()
        while True:
            view = view | changed
            self.logic.copy(self.logic.between(changed, self.originals), view)
            acting = tuple(
                key
                for key, wires in self.triggers.items()
                if any(view[wire] != before.get(wire) for wire in wires)
            )
            if not acting or repeats[acting] > len(self._controls(acting)):
                return values
            repeats[acting] += 1
            changed = {key: self._act(key, values[key], view, before, samples) for key in acting}
            values |= changed
            before, samples = view, {}

    def _act(
        self,
        key: Key,
        value: Key,
        view: Mapping[Key, Key],
        before: Mapping[Key, Key],
        samples: Mapping[Key, Key],
    ) -> Key:
        wiring, clock = self.wiring, self.latches[key].clock
        latch = self.latches[key].renamed(lambda wire: view.get(wire, wire))
        if clock and (levels := (before[clock.wire], view[clock.wire]))[0] != levels[1]:
            edge = Level(wiring.add(_EDGES[clock.high], levels, latch.place), True)
            value = wiring.choose(edge, samples.get(key, latch.next), value, latch.place)
        return wiring.loaded(latch, value)

    def _controls(self, keys: Iterable[Key]) -> set[Level[Key]]:
        latches = [self.latches[key] for key in keys]
        levels = [level for latch in latches for level, _ in latch.loads]
        return {*levels, *(latch.clock for latch in latches if latch.clock)}

"""What the source declares and slang's netlist does not keep, read from slang's syntax tree."""

import json
import os
import re
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
Range = tuple[int, int]

_SCOPES = {
    *("Root", "CompilationUnit", "Package", "Instance", "InstanceBody", "InstanceArray"),
    *("GenerateBlock", "GenerateBlockArray", "StatementBlock", "Subroutine"),
}
_DECLARED = {"Port", "Net", "NetType", "Variable", "Parameter", "TypeAlias", "EnumType"}
_SIGNED = re.compile(
    r"(?:\w+ (?:packed )?signed|(?:byte|shortint|int|longint|integer)\b(?! unsigned))"
)
_RANGE = re.compile(r"\[(-?\d+):(-?\d+)\]")
_NOT_MODELLED = re.compile(r"\b(?:pullup|pulldown|trireg|r[npc]mos)$")


@dataclass(frozen=True)
class SignalType:
    net_type: str | None
    """Such as `wire` or `tri1`. A variable has none."""
    signed: bool
    bits: Range | None
    """The left and right index of a plain vector, or of each word of an array."""
    dimensions: list[Range]


@dataclass
class Declarations:
    """Names are those of the flattened design, such as `core.stage[1].valid`."""

    signals: dict[str, SignalType] = field(default_factory=dict)
    directions: dict[str, str] = field(default_factory=dict)
    """`In`, `Out` or `InOut` for each port of each instance, in order."""
    parameters: set[str] = field(default_factory=set)
    """Those that are not local."""
    subroutines: list[str] = field(default_factory=list)
    """The start of the name of each variable of a task or function."""
    implicit: list[str] = field(default_factory=list)
    not_modelled: list[str] = field(default_factory=list)
    """Keywords that slang would pass over in silence."""
    has_signed_address: bool = False
    """Whether an array has a narrow signed index, whose sign a Yosys memory would lose."""
    data_files: list[str | None] = field(default_factory=list)
    """What each `$readmemh` or `$readmemb` names, or None if that is not a constant."""
    _types: dict[str, str] = field(default_factory=dict)

    def read(self, log: str) -> str:
        """Take in the tree that a log holds, and return the rest of the log."""
        if (start := log.find('{\n  "name": "$root"')) < 0:
            return log
        tree, end = json.JSONDecoder(object_hook=self._pruned, strict=False).raw_decode(log, start)
        for top in tree["members"]:
            if top and top["kind"] == "Instance":
                self._read_scope(top, "")
        return log[:start] + log[end:]

    def _pruned(self, node: Json) -> Json | None:
        """Nearly all of the tree is expressions, of which only a type and a value are kept."""
        if "name" not in node:
            if node.get("kind") == "ElementSelect" and "$[" in node["value"]["type"]:
                index = self._plain(node["selector"].get("type", ""))
                is_narrow = not re.search(r"\bint(eger)?$|\[31:0]$", index)
                self.has_signed_address |= bool(_SIGNED.match(index)) and is_narrow
            if node.get("subroutine") in ("$readmemh", "$readmemb"):
                self.data_files += [_text(each["constant"]) for each in node["arguments"][:1]]
            return {"type": node.get("type", ""), "constant": node.get("constant", "")}
        kind = node.get("kind")
        if kind in ("TypeAlias", "EnumType"):
            base = self._plain(node.get("target") or node["baseType"])
            self._types[str(node["addr"])] = self._types[node["name"]] = base
        if strength := node.get("driveStrength0") or node.get("driveStrength1"):
            self.not_modelled.append(strength.lower() + "01"["driveStrength0" not in node])
        keyword = node["name"] if kind == "NetType" else node.get("primitiveType", "")
        self.not_modelled += _NOT_MODELLED.findall(keyword)
        return node if kind in _SCOPES or kind in _DECLARED else None

    def _plain(self, spelled: str) -> str:
        """With its definition in place of a type's name."""
        named = re.match(r"(?:(\d+) )?(?:[\w$.\[\]]+?(?:::|\.))*([\w$]+?)(?=\$?\[|$)", spelled)
        known = named and self._types.get(named[1] or named[2])
        return known + spelled[named.end() :] if named and known else spelled

    def _read_scope(self, scope: Json, path: str) -> None:
        members = scope.get("members") or scope.get("body", {}).get("members", ())
        named = (x for x in members if x and "name" in x)  # A `default disable iff` is not.
        for position, member in enumerate(named):
            name = path + member["name"]
            if member["kind"] in ("Net", "Variable"):
                self.signals[name] = self._signal_type(member)
                self.implicit += [member["name"]] * member.get("isImplicit", False)
            elif member["kind"] == "Port":
                self.directions[name] = member["direction"]
            elif member["kind"] == "Parameter" and not member["isLocal"]:
                self.parameters.add(name)
            elif member["kind"] in _SCOPES and not member.get("isUninstantiated"):
                if scope["kind"] == "GenerateBlockArray":
                    name = f"{path[:-1]}[{member['members'][0]['value']}]"
                elif scope["kind"] == "InstanceArray":
                    name = f"{path[:-1]}[{min(_ranges(scope['range'])[0]) + position}]"
                self.subroutines += [f"{name}."] * (member["kind"] == "Subroutine")
                self._read_scope(member, f"{name}.")

    def _signal_type(self, member: Json) -> SignalType:
        packed, _, unpacked = re.sub(r"\{.*\}", "", self._plain(member["type"])).partition("$[")
        bits, net_type = _ranges(packed), member.get("netType")
        return SignalType(
            net_type and net_type["name"],
            bool(_SIGNED.match(packed)),
            bits[0] if len(bits) == 1 else None,
            _ranges(f"[{unpacked}"),
        )


def _text(constant: str) -> str | None:
    """A string is in quotes, or is a number with a byte for each character."""
    if not (number := re.fullmatch(r"\d+'s?([dh])([\da-f]+)", constant)):
        return constant[1:-1] if constant.startswith('"') else None
    value = int(number[2], 16 if number[1] == "h" else 10)
    return os.fsdecode(value.to_bytes(len(number[2])).replace(b"\0", b""))


def _ranges(text: str) -> list[Range]:
    return [(int(left), int(right)) for left, right in _RANGE.findall(text)]

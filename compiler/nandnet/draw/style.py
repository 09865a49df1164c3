"""The colours and the lettering that all pictures share."""

import unicodedata

from nandnet.support.errors import printable

INK, QUIET, FAINT, PAPER, TINT = "#1f2933", "#66727f", "#aab3bd", "#ffffff", "#eef2f7"
FIRING, NEGATIVE = "#174ea6", "#c2410c"
FONT = "Arial,Helvetica,sans-serif"


def blend(start: str, end: str, share: float) -> str:
    """The colour that lies `share` of the way from one to another."""
    channels = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(low + (high - low) * share) for low, high in channels).hex()


def text_width(text: str, size: float) -> float:
    """A little more than the text takes in the usual sans-serif fonts."""
    return size * sum(map(_ems, text))


def shortened(name: str, most: int) -> str:
    """A user's name, fit to be drawn. The end of a name tells the most, so the middle goes."""
    if len(name) > most:
        name = f"{name[: most // 3]}…{name[most // 3 + 1 - most :]}"
    return printable(name)


def numeral(value: float) -> str:
    """A weight: in full if it is whole and short, and otherwise to three digits."""
    in_full = abs(value) < 1e6 and (value == int(value) or abs(value) >= 100)
    return (str(round(value)) if in_full else f"{value:.3g}").replace("-", "−")


def _ems(char: str) -> float:
    if unicodedata.combining(char):
        return 0
    if char in "mwMW@%…" or unicodedata.east_asian_width(char) in "WF":
        return 1
    return 0.33 if char in " .,:;'·[]()fijlrt" else 0.76 if char.isupper() else 0.6

"""Many vectors through a network, in constant memory: what `nandnet run` does.

Rows flow in blocks from `reading`, through the stages of a `Run`, to `writing`.
"""

from nandnet.runtime.vectors.running import DEFAULT_CYCLE_LIMIT, Run
from nandnet.runtime.vectors.writing import SUFFIXES, Radix, save, write_csv, write_json, write_one

__all__ = [
    "DEFAULT_CYCLE_LIMIT",
    "SUFFIXES",
    "Radix",
    "Run",
    "save",
    "write_csv",
    "write_json",
    "write_one",
]

"""Many vectors through a network, in constant memory: what `nandnet run` does.

Rows flow in blocks from `inputs`, through the stages of a `run`, to `results`.
"""

from nandnet.runtime.vectors.blocks import Block, Column, block_rows
from nandnet.runtime.vectors.results import SUFFIXES, Radix, save, write_csv, write_json, write_one
from nandnet.runtime.vectors.run import DEFAULT_CYCLE_LIMIT, Run

"""A netlist as straight-line vector code, with no C compiler.

scheduling  AND, OR, XOR and AND-NOT, in an order in which few values are alive
spilling    loads and stores, for a machine with few registers
pieces      that code as LLVM assembly, in pieces of bounded length
driver      the loops over tiles and cycles that call the pieces
kernel      the stages in a line, and the way in from NumPy
"""

from nandnet.runtime.native.kernel import Kernel

__all__ = ["Kernel"]

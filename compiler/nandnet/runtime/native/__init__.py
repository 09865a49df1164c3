"""A netlist as straight-line vector code, with no C compiler.

schedule  AND, OR, XOR and AND-NOT, in an order in which few values are alive
pieces    that as LLVM assembly, with the loads and stores of a machine with few registers
driver    the loops over tiles and cycles that call the pieces
kernel    the stages in a line, and the way in from NumPy
"""

from nandnet.runtime.native.kernel import Kernel

"""The files of the Nand2Tetris course. Read them in this order.

course.lark, course_file    chips (.hdl) and test scripts (.tst), as trees
built_in.bool               the chips that a folder need not have
library                     finding a chip's parts, and connecting their pins
flattening                  a chip and all its parts, as one design
"""

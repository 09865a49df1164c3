"""Verilog and SystemVerilog, read through Yosys.

`sources` copies the user's files, with the edits of `text` that make Yosys read them as a simulator
does. `yosys` runs `yosys_script` on the copies, and `reader` wires up the cells that come back.
"""

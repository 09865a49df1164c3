"""Verilog and SystemVerilog, read through Yosys and its front end slang.

`sources` copies the user's files, with the `rewrites` that make slang build what a simulator shows;
these find their places through `syntax`. `yosys` runs `yosys_script` on the copies, and gets their
`declarations` and cells. `reader` wires up the cells, with `words` for arithmetic, `flip_flops` for
sets and resets, and `tri_states` for z and for nets of several drivers. `assertions` has both the
edits and the cells for `verify`.
"""

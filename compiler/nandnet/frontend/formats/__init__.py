"""Readers of netlist files and tables, one module for each row of `frontend.FORMATS`.

Netlist readers note their `lines` in a `wiring`, whose gates are `functions` or `yosys_cells`. Then
`assembly` makes the design, once `clocks` and `false_loops` have been rewritten as plain logic.
"""

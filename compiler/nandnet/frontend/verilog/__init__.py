"""Verilog and SystemVerilog, read through Yosys."""

"""Readers of netlist files and tables, one module for each format."""

"""Evaluation speed beside other ways to run the same NAND netlist."""

"""Circuits as graphs of literals, where a NOT is free.

aig          literals, and the and-inverter graph
xag          a graph in which an XOR is one gate
cuts         a node as a function of a few nodes below it
passes       refactoring and rewriting, by aigverse and ABC
"""

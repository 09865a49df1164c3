"""What a design is made of: its cells, their gates, and the steps that work on a whole design.

sums         the cells of arithmetic: sums and comparisons
tables       the cells that list a function, by cubes or by rows
cubes        whether a table's cubes overlap, or leave a row out
synthesis    a design as a NAND netlist
dont_cares   from a design's tables to its care set
cut_points   cutting a design open at its kept wires and its cells
linear       sums of wires with proved bounds, and their division
sum_merging  a sum into the sums that read it
adder_trees  sums recovered from gates
counting     a design's sums as comparisons
inequality   a threshold neuron as gates
"""

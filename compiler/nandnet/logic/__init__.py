"""Boolean algorithms that several stages share. Each module is imported by its own name.

truth_tables  small functions as ints
covers        sums of products, and their minimisation
aig           literals, and the and-inverter graph
xag           a graph in which an XOR is one gate
cuts          a node as a function of a few nodes below it
choices       several structures for one circuit, in one graph
restructure   refactoring and rewriting, by aigverse and ABC
simulation    input vectors
candidates    nodes that simulation cannot tell apart
sat           proofs by CaDiCaL
sweeping      merging the nodes that are proved equal
budget        when to give up
sums          the cells of arithmetic: sums and comparisons
adders        their gates
tables        the cells that list a function, by cubes or by rows
two_level     a sum of products as gates
synthesis     a design as a NAND netlist
linear        sums of wires with proved bounds, and their division
counting      a design's sums as comparisons
cell_cuts     the gates between a design's cells, for a mapper that takes the cells whole
inequality    a threshold neuron as gates
"""

"""Boolean algorithms that several stages share. Each module is imported by its own name.

truth_tables  small functions as ints
specification outputs as truth tables with don't-cares
two_level     sums of products: from text or a truth table, and to gates
simplification the minimal forms of a textbook
covers        minimising several together
factoring     extracting the divisors that they share
diagrams      decision diagrams, and sifting
symmetry      inputs of which only the count matters
aig           literals, and the and-inverter graph
xag           a graph in which an XOR is one gate
cuts          a node as a function of a few nodes below it
choices       several structures for one circuit, in one graph
restructure   refactoring and rewriting, by aigverse and ABC
simulation    input vectors
candidates    nodes that simulation cannot tell apart
sweeping      merging the nodes that are proved equal
merging       its kernel
windows       the gates that a question about two nodes looks at
cdcl          a small SAT solver, for the many easy questions
sat           CaDiCaL, for the hard ones
budget        when to give up
sums          the cells of arithmetic: sums and comparisons
adders        their gates
tables        the cells that list a function, by cubes or by rows
cubes         whether a table's cubes overlap, or leave a row out
dont_cares    from a design's tables to its care set
synthesis     a design as a NAND netlist
linear        sums of wires with proved bounds, and their division
sum_merging   a sum into the sums that read it
counting      a design's sums as comparisons
cell_cuts     the gates between a design's cells, for a mapper that takes the cells whole
inequality    a threshold neuron as gates
"""

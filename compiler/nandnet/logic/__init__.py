"""Boolean algorithms that several stages share. Each stands only on those above it.

truth_tables    small functions as ints
adders          columns of bits, added with gates
budget          when to give up
graphs/         the and-inverter graph and its kin, and cuts
sat/            simulation, sweeping and the solvers
functions/      sums of products, decision diagrams and symmetry
cells/          a design's sums, comparisons and tables, and their synthesis
simplification  the minimal forms of a textbook
"""

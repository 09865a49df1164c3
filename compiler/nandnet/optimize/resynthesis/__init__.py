"""Starting points for the optimiser, made from what a circuit computes and not how it is written.

plan             which regions are worth the work, and the netlists that come of them
narrow_regions   the parts of a circuit that have few inputs, and their truth tables
starts           netlists from those tables, or from sums of products
restarts         rewiring the starts, and keeping the best
rewiring         annealing with every gate and don't-care in view
chains           what a move puts in a gate's place, and its cost
row_sets         the sets of rows on which a chain is chosen
simulated_graph  the netlist that is rewired
"""

from nandnet.optimize.resynthesis.plan import resynthesised

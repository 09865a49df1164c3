"""From a netlist to equal ones that make smaller networks. How hard it tries is in `logic.effort`.

forms             the candidates that the pipeline maps
completion        values for don't-cares that suit threshold neurons
resynthesis       starting points, made from what the circuit computes
redundancy        logic that is built twice, merged before the search
optimizer         restructuring and annealing in turn
prefix_trees      chains made into trees, for fewer layers
annealer          cooling, in rounds
levelled_netlist  its form of a netlist
regions           the parts that are annealed side by side
moves             the kernel, which rewires a `nand_graph`: it opens a `window`, prices the `mffc`,
                  and tries a `resubstitution`
"""

from nandnet.optimize.forms import candidate_forms

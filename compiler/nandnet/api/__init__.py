"""The public interface, which `nandnet` re-exports. Read the files in this order.

pipeline      the compiler's stages in a straight line
circuits      `Netlist` and `Network`, with their methods; `tables` has what `table()` gives
loader        text, files and objects to a circuit; `designs` gives the logic of any circuit
constructors  `compile`, `read`, `load` and the other ways to a netlist or a network
proofs        `verify` and `solve`; `replay` runs what they find in the user's own model
llama         `export_llama`, which compiles a circuit together with a text format
public        the list of names, of which the other files give one or two each

A part is imported by the first call that needs it, so that running a saved network does not wait
for the parser, the optimiser or Graphviz.
"""

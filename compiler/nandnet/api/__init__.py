"""The public interface, which `nandnet` re-exports.

A part is imported by the first call that needs it, so that running a saved network does not wait
for the parser, the optimiser or Graphviz.
"""

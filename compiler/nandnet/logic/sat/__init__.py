"""Finding and proving that nodes of a graph are equal.

simulation  input vectors
candidates  nodes that simulation cannot tell apart
sweeping    merging the nodes that are proved equal
merging     its kernel
windows     the gates that a question about two nodes looks at
cdcl        a small SAT solver, for the many easy questions
cadical     CaDiCaL, for the hard ones
choices     several structures for one circuit, swept into one graph
"""

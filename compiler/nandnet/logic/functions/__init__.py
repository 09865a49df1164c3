"""Boolean functions apart from any circuit, and the ways to turn one into gates.

specification   outputs as truth tables with don't-cares
two_level       sums of products: from text or a truth table, and to gates
covers          minimising several sums of products together
factoring       extracting the divisors that they share
diagrams        decision diagrams, and sifting
symmetry        inputs of which only the count matters
separation      the least weights of a threshold function
margins         how near to 0 a threshold function's sum can come
"""

"""A circuit as a Llama. One idea carries it: the next token is a circuit of the last few tokens.

text_format   the text that the model reads and writes, and its tokens
next_token    the circuit from a window of tokens to the next one, around the user's design
transformer   that circuit's ReLU network as a Llama's tensors, whose attention fetches the window
forward_pass  a Llama in numpy, which knows nothing of all that
samples       the check that it writes what the source computes
checkpoints   the files for transformers and for llama.cpp, and the ground truth beside them
"""

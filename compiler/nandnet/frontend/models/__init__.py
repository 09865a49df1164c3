"""Networks whose weights were made elsewhere, by hand or by training. Read the files in order.

signals         a tensor as an affine function of the neurons so far
thresholds      how near a step's sum comes to 0, and other weights that fire on the same inputs
tracer          activations become layers of neurons; the ports, and the notes on what was assumed
gates           products of bits, and the logic gates that are written with them
given_arrays    weights and biases, layer by layer
samples         the inputs on which to try a network
coding          the options; bits as levels, as tokens or as one-hot groups
originals       a reading is compared with the model itself; a narrow one may be read by running it
windows         what a convolution or a pooling reads
onnx_operators  what each node does to a signal
onnx_graph      the checks on an ONNX file, and the walk over its nodes
onnx_session    an ONNX model in onnxruntime
model_files     the way in for a file; nandnet's own exports come back with their names
torch_module    a PyTorch module, by way of ONNX

What needs onnx, safetensors or torch is imported by the call that needs it.
"""

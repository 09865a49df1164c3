"""Networks whose weights were made elsewhere, by hand or by training. Read the files in order.

signals         a tensor as an affine function of the neurons so far
thresholds      other weights for a step, which fire on the same inputs
tracer          activations become layers of neurons; the ports, and the notes on what was assumed
given_arrays    weights and biases, layer by layer
samples         the inputs on which to try a network
originals       a reading is compared with the model itself; a narrow one may be read by running it
onnx_operators  what each node does to a signal
onnx_graph      the checks on an ONNX file, and the walk over its nodes
onnx_session    an ONNX model in onnxruntime
model_files     the way in for a file; nandnet's own exports come back with their names
torch_module    a PyTorch module, by way of ONNX

What needs onnx, safetensors or torch is imported by the call that needs it.
"""

"""Networks whose weights were made elsewhere, by hand or by training. Read the files in order.

signals         a tensor as an affine function of the neurons so far
tracing         activations become layers of neurons; the ports, and the notes on what was assumed
given_arrays    weights and biases, layer by layer
onnx_graph      the checks on an ONNX file, and the walk over its nodes
onnx_operators  what each node does to a signal
own_exports     nandnet's own ONNX and safetensors files, which come back as they were
model_files     the way in for a file
torch_module    a PyTorch module, by way of ONNX

What needs onnx, safetensors or torch is imported by the call that needs it.
"""

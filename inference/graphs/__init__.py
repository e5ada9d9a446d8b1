"""Writing a model as an ONNX graph, straight from its weights."""

"""Transformer encoders, which run on ONNX Runtime."""

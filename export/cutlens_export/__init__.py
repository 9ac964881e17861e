"""The deployed graph, quantization, bundles, and running them."""

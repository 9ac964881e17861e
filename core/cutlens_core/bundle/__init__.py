"""The .cutlens file, and running the model inside it."""

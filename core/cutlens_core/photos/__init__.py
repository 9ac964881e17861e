"""The one way that a photo file becomes model input."""

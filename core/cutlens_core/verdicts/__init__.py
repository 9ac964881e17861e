"""From a model's outputs to what an inspector is told."""

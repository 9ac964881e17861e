"""Giving a model its weights: by gradient descent, or solved in one step."""

"""From a photo and a bundle to a verdict, and the plumbing that every package shares."""

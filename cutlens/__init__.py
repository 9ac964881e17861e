"""From a folder of photos to a checked classifier on a phone."""

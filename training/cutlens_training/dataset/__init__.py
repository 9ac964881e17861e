"""From a folder of labelled photos to groups and a split without leaks."""

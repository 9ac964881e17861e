"""`export web`: the inspector's app as a folder for any static host."""

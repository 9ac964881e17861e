"""From a run to a checked file or app."""

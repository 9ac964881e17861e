"""The colour that stands for a label, in every picture and page."""

# Okabe and Ito's, which colour-blind eyes tell apart, and three more.
_COLOURS = (
    *("#56B4E9", "#E69F00", "#CC79A7", "#F0E442", "#009E73", "#D55E00", "#0072B2"),
    *("#999933", "#AA4499", "#88AAAA"),
)


def label_colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]

"""Class activation maps: where in a photo the model found its answer."""

from torch import Tensor, nn

from cutlens_training.models.base import Classifier, Features


def logits_and_heat_map(
    model: Classifier, place_by_place: nn.Conv2d, features: Features
) -> tuple[Tensor, Tensor]:
    """Return the logits, and each place's evidence for the answer over the average label."""
    logits = place_by_place(features.map)
    whole = model.answer_logits(features, logits)
    # Labels are weighed by probability, so that the map doesn't jump when two are close.
    weights = whole.softmax(1) - 1 / place_by_place.out_channels
    return whole, (logits * weights[:, :, None, None]).sum(1)

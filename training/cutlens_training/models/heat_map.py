"""Class activation maps: where in a photo the model found its answer."""

from torch import Tensor, nn

from cutlens_training.models.base import Classifier, Features


def answer_and_heat_map(
    model: Classifier, place_by_place: nn.Conv2d, features: Features
) -> tuple[Tensor, Tensor]:
    """The probabilities, and each place's evidence for the answer over the average label."""
    logits = place_by_place(features.map)
    probabilities = model.answer_logits(features, logits).softmax(1)
    # Labels are weighed by probability, so that the map doesn't jump when two are close.
    weights = probabilities - 1 / place_by_place.out_channels
    return probabilities, (logits * weights[:, :, None, None]).sum(1)

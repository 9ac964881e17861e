"""Class activation maps: where in a photo the model found its answer."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn

from cutlens_training.photos.framing import Pixels

_TINT = np.array([0, 229, 255])
_MOST_OPAQUE = 0.65


class PlaceByPlaceHead(nn.Module):
    """A linear head, run on each place of a feature map. The places' mean is the logits."""

    def __init__(self, head: nn.Linear) -> None:
        super().__init__()
        self.logits = nn.Conv2d(head.in_features, head.out_features, 1, device=head.weight.device)
        self.logits.load_state_dict({"weight": head.weight[:, :, None, None], "bias": head.bias})

    def forward(self, feature_map: Tensor) -> tuple[Tensor, Tensor]:
        """The probabilities, and each place's evidence for the answer over the average label."""
        logits = self.logits(feature_map)
        probabilities = logits.mean((2, 3), keepdim=True).flatten(1).softmax(1)
        # Labels are weighed by probability, so that the map doesn't jump when two are close.
        weights = probabilities - 1 / self.logits.out_channels
        return probabilities, (logits * weights[:, :, None, None]).sum(1)


def overlay(pixels: Pixels, heat: NDArray[np.float32]) -> Pixels:
    """Tints the places that spoke for the answer with cyan, which no meat or grain has."""
    # From the weakest place up, or a photo that is all evidence would vanish under the tint.
    floor = max(heat.min(), 0)
    share = (heat - floor).clip(min=0) / max(heat.max() - floor, 1e-6)
    smooth = Image.fromarray(share).resize(pixels.shape[1::-1], Image.Resampling.BILINEAR)
    opacity = _MOST_OPAQUE * np.asarray(smooth)[..., None] ** 2
    return (pixels + (_TINT - pixels) * opacity).round().astype(np.uint8)

"""Running a float model over photos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax

from cutlens_core.photos.preprocessing import Pixels
from cutlens_training.dataset.split import Example
from cutlens_training.dataset.store import Store
from cutlens_training.models.base import Classifier, to_unit_range

_BATCH_SIZE = 16


@dataclass(frozen=True)
class Predictions:
    examples: Sequence[Example]
    middle: NDArray[np.float32]
    features: NDArray[np.float32]
    logits: NDArray[np.float32]
    distance: NDArray[np.float32]
    likeness: NDArray[np.float32] | None = None  # To each label.

    @property
    def truth(self) -> NDArray[np.int64]:
        return np.array([example.label for example in self.examples])

    @property
    def probabilities(self) -> NDArray[np.float32]:
        return softmax(self.logits, axis=1)

    @property
    def right(self) -> NDArray[np.bool_]:
        return self.logits.argmax(1) == self.truth

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    @property
    def loss(self) -> float:
        of_truth = self.probabilities[np.arange(len(self.examples)), self.truth]
        return float(-np.log(of_truth.clip(1e-9)).mean())


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@torch.no_grad()
def predict_examples(
    model: Classifier,
    store: Store,
    examples: Sequence[Example],
    change: Callable[[int, Pixels], Pixels] = lambda _, pixels: pixels,
) -> Predictions:
    """`change` is given each photo's place in `examples`, and its pixels."""
    model.eval()
    batches = []
    for start in range(0, len(examples), _BATCH_SIZE):
        photos = store.each(example.slot for example in examples[start : start + _BATCH_SIZE])
        pixels = np.stack([change(index, photo) for index, photo in enumerate(photos, start)])
        found = model.forward_features(
            to_unit_range(torch.from_numpy(pixels).to(model.mean.device))
        )
        parts = [found.middle, found.pooled, model.logits(found.pooled)]
        parts.append(model.familiarity(found.middle))
        if model.likeness:
            parts.append(model.likeness(model.embedding(found.middle, found.pooled)))
        batches.append([part.cpu().numpy() for part in parts])
    return Predictions(examples, *map(np.concatenate, zip(*batches, strict=True)))

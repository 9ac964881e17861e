"""Running a float model over photos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax

from cutlens_training.dataset.split import Sample
from cutlens_training.models.base import Classifier, to_unit_range
from cutlens_training.photos.framing import Pixels
from cutlens_training.store import Store

_BATCH_SIZE = 16


@dataclass(frozen=True)
class Answers:
    samples: Sequence[Sample]
    middle: NDArray[np.float32]
    features: NDArray[np.float32]
    logits: NDArray[np.float32]

    @property
    def truth(self) -> NDArray[np.int64]:
        return np.array([sample.label for sample in self.samples])

    @property
    def probabilities(self) -> NDArray[np.float32]:
        return softmax(self.logits, axis=1)

    @property
    def accuracy(self) -> float:
        return float((self.logits.argmax(1) == self.truth).mean())

    @property
    def loss(self) -> float:
        of_truth = self.probabilities[np.arange(len(self.samples)), self.truth]
        return float(-np.log(of_truth.clip(1e-9)).mean())


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@torch.no_grad()
def answer_samples(
    model: Classifier,
    store: Store,
    samples: Sequence[Sample],
    change: Callable[[int, Pixels], Pixels] = lambda _, pixels: pixels,
) -> Answers:
    """`change` is given each photo's place in `samples`, and its pixels."""
    model.eval()
    batches = []
    for start in range(0, len(samples), _BATCH_SIZE):
        photos = store.each(sample.slot for sample in samples[start : start + _BATCH_SIZE])
        pixels = np.stack([change(index, photo) for index, photo in enumerate(photos, start)])
        found = model.forward_features(
            to_unit_range(torch.from_numpy(pixels).to(model.mean.device))
        )
        batches.append(
            [t.cpu().numpy() for t in (found.middle, found.pooled, model.logits(found.pooled))]
        )
    return Answers(samples, *map(np.concatenate, zip(*batches, strict=True)))

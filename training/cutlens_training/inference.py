"""Running a float model over stored photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from cutlens_training.dataset.split import Sample
from cutlens_training.models.base import Classifier, to_unit_range
from cutlens_training.photos.store import PixelStore


@dataclass(frozen=True)
class Answers:
    samples: Sequence[Sample]
    features: NDArray[np.float32]
    probabilities: NDArray[np.float32]

    @property
    def truth(self) -> NDArray[np.int64]:
        return np.array([sample.label for sample in self.samples])

    @property
    def probability_of_truth(self) -> NDArray[np.float32]:
        return self.probabilities[np.arange(len(self.samples)), self.truth]


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@torch.no_grad()
def answer_samples(model: Classifier, store: PixelStore, samples: Sequence[Sample]) -> Answers:
    model.eval()
    device = model.head.weight.device
    batches = store.batches([sample.slot for sample in samples])
    features = torch.cat(
        [model.forward_features(to_unit_range(torch.from_numpy(b).to(device))) for b in batches]
    )
    return Answers(samples, features.cpu().numpy(), model.head(features).softmax(1).cpu().numpy())

"""The training loop."""

import math
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cutlens_training.augment import augment
from cutlens_training.checkpoint import TrainingState
from cutlens_training.dataset.split import Sample
from cutlens_training.errors import CheckFailedError
from cutlens_training.inference import answer_samples, best_device
from cutlens_training.metrics import Epoch, best_epoch
from cutlens_training.models.base import Classifier, Recipe, to_unit_range
from cutlens_training.photos.framing import Fit
from cutlens_training.photos.store import PixelStore
from cutlens_training.progress import note, track

_WARM_UP_SHARE = 0.15


def default_epochs(recipe: Recipe, photo_count: int) -> int:
    steps_an_epoch = math.ceil(photo_count / recipe.batch_size)
    return max(recipe.epochs, math.ceil(recipe.min_steps / steps_an_epoch))


class Fitter:
    def __init__(
        self,
        model: Classifier,
        recipe: Recipe,
        store: PixelStore,
        samples: Sequence[Sample],
        *,
        fit: Fit,
        epochs: int | None,
        seed: int,
    ) -> None:
        self._device = best_device()
        self._model = model.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._state = TrainingState(model, recipe.optimizer(model.parameters()))
        self._store, self._fit, self._seed = store, fit, seed
        self._train = [sample for sample in samples if sample.part == "train"]
        self._validation = [sample for sample in samples if sample.part == "val"]
        self._epochs = epochs or default_epochs(recipe, len(self._train))
        self._steps_an_epoch = math.ceil(len(self._train) / recipe.batch_size)
        counts = _labels(self._train).bincount().to(self._device)
        self._label_weights = counts.sum() / counts / len(counts)

    def run(self, checkpoint: Path) -> list[Epoch]:
        """Trains, or goes on from `checkpoint`, and leaves the model at its best epoch."""
        state = self._state
        if checkpoint.exists():
            state.restore(checkpoint)
        note(f"Training on {self._device.type}, from epoch {len(state.history) + 1}")
        for number in range(len(state.history) + 1, self._epochs + 1):
            with torch.backends.cudnn.flags(enabled=True, deterministic=True):
                epoch = self._run_epoch(number)
            state.history.append(epoch)
            if best_epoch(state.history) is epoch:
                state.best_weights = {
                    k: v.cpu().clone() for k, v in self._model.state_dict().items()
                }
            state.save(checkpoint)
            note(
                f"Epoch {number}/{self._epochs}: loss {epoch.train_loss:.3f}, "
                f"validation accuracy {epoch.validation_accuracy:.1%}, {epoch.seconds:.0f} s"
            )
        self._model.load_state_dict(state.best_weights)
        return state.history

    def _run_epoch(self, number: int) -> Epoch:
        started = time.monotonic()
        # Each epoch has its own seed, so a resumed run repeats an unbroken one exactly.
        torch.manual_seed(int(np.random.SeedSequence([self._seed, number]).generate_state(1)[0]))
        self._model.train()
        batches = torch.randperm(len(self._train)).tensor_split(self._steps_an_epoch)
        total_loss = right = 0.0
        for step, indices in enumerate(track(batches, f"Epoch {number}/{self._epochs}")):
            self._set_rate((number - 1 + (step + 0.5) / len(batches)) / self._epochs)
            loss, right_here = self._step([self._train[index] for index in indices])
            total_loss += loss * len(indices)
            right += right_here
        answers = answer_samples(self._model, self._store, self._validation)
        if not (math.isfinite(total_loss) and np.isfinite(answers.probabilities).all()):
            raise CheckFailedError(f"Training diverged in epoch {number}; try another --seed")
        return Epoch(
            number=number,
            train_loss=total_loss / len(self._train),
            train_accuracy=right / len(self._train),
            validation_loss=-np.log(answers.probability_of_truth.clip(1e-9)).mean(),
            validation_accuracy=(answers.probabilities.argmax(1) == answers.truth).mean(),
            seconds=time.monotonic() - started,
        )

    def _step(self, batch: list[Sample]) -> tuple[float, float]:
        """Returns the batch's cross-entropy, and how many of it were right."""
        pixels = torch.from_numpy(self._store.read([sample.slot for sample in batch]))
        images = augment(to_unit_range(pixels.to(self._device)), self._fit)
        labels = _labels(batch).to(self._device)
        features = self._model.forward_features(
            images.contiguous(memory_format=torch.channels_last)
        )
        logits = self._model.head(features)
        cross_entropy = functional.cross_entropy(logits, labels, self._label_weights)
        self._state.optimizer.zero_grad()
        (cross_entropy + self._model.training_loss(features, labels)).backward()
        self._state.optimizer.step()
        return cross_entropy.item(), (logits.argmax(1) == labels).sum().item()

    def _set_rate(self, progress: float) -> None:
        """A linear warm-up and a cosine decay, from progress alone: there is no state to save."""
        decay = max(0, progress - _WARM_UP_SHARE) / (1 - _WARM_UP_SHARE)
        factor = min(1, progress / _WARM_UP_SHARE) * (1 + math.cos(math.pi * decay)) / 2
        for group in self._state.optimizer.param_groups:
            group["lr"] = self._state.optimizer.defaults["lr"] * factor


def _labels(samples: Sequence[Sample]) -> Tensor:
    return torch.tensor([sample.label for sample in samples])

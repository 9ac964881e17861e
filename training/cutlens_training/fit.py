"""The training loop."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from cutlens_training.augment import as_another_camera, look_through, random_views
from cutlens_training.checkpoint import TrainingState
from cutlens_training.dataset.split import Sample
from cutlens_training.errors import CheckFailedError
from cutlens_training.inference import answer_samples, best_device
from cutlens_training.metrics import Epoch, best_epoch
from cutlens_training.models.base import Classifier, Recipe, to_unit_range
from cutlens_training.photos.framing import Fit
from cutlens_training.progress import note, track
from cutlens_training.store import Store
from cutlens_training.teacher import Imitation

_WARM_UP_SHARE = 0.1
# The last epochs see whole photos, as the phone will.
_WHOLE_PHOTO_SHARE = 0.2
_AVERAGED_SHARE = 0.05
_LABEL_SMOOTHING = 0.1


def default_epochs(recipe: Recipe, photo_count: int, fit: Fit) -> int:
    # Padded photos are always seen whole, at over twice the cost.
    epochs = recipe.epochs if fit == "crop" else math.ceil(recipe.epochs / 2)
    return max(epochs, math.ceil(recipe.min_steps / math.ceil(photo_count / recipe.batch_size)))


class Fitter:
    def __init__(
        self,
        model: Classifier,
        recipe: Recipe,
        photos: Store,
        lessons: Store | None,
        samples: Sequence[Sample],
        *,
        fit: Fit,
        epochs: int | None,
        seed: int,
    ) -> None:
        self._model, self._recipe, self._photos = model, recipe, photos
        self._fit, self._seed, self._device = fit, seed, best_device()
        self._imitation = Imitation(model.head.in_features, lessons) if lessons else None
        learners = nn.ModuleList(filter(None, [model, self._imitation]))
        learners.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        optimizer = torch.optim.AdamW(
            learners.parameters(), weight_decay=recipe.weight_decay, fused=True
        )
        self._train = [sample for sample in samples if sample.part == "train"]
        self._validation = [sample for sample in samples if sample.part == "val"]
        self._epochs = epochs or default_epochs(recipe, len(self._train), fit)
        self._steps_an_epoch = math.ceil(len(self._train) / recipe.batch_size)
        # A running average of the weights is what gets validated and kept: it jumps about less.
        memory = max(1, _AVERAGED_SHARE * self._epochs * self._steps_an_epoch)
        self._average = AveragedModel(
            model, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / memory), use_buffers=True
        )
        self._state = TrainingState(nn.ModuleList([learners, self._average]), optimizer)
        self._patch_epochs = int((1 - _WHOLE_PHOTO_SHARE) * self._epochs) if fit == "crop" else 0
        counts = _labels(self._train).bincount().to(self._device)
        self._label_weights = counts.sum() / counts / len(counts)

    @property
    def _averaged(self) -> Classifier:
        return cast(Classifier, self._average.module)

    def run(self, checkpoint: Path) -> tuple[list[Epoch], int]:
        """Trains, or goes on from `checkpoint`, and leaves the model at the epoch returned."""
        state = self._state
        if checkpoint.exists():
            state.restore(checkpoint)
        note(f"Training on {self._device.type}, from epoch {len(state.history) + 1}")
        for number in range(len(state.history) + 1, self._epochs + 1):
            with torch.backends.cudnn.flags(enabled=True, deterministic=True):
                epoch = self._run_epoch(number)
            state.history.append(epoch)
            if self._best_so_far() is epoch:
                state.best_weights = {
                    k: v.cpu().clone() for k, v in self._averaged.state_dict().items()
                }
            state.save(checkpoint)
            note(
                f"Epoch {number}/{self._epochs}: loss {epoch.train_loss:.3f}, "
                f"validation accuracy {epoch.validation_accuracy:.1%}, {epoch.seconds:.0f} s"
            )
        self._model.load_state_dict(state.best_weights)
        return state.history, best_epoch(state.history[self._patch_epochs :]).number

    def _best_so_far(self) -> Epoch | None:
        """Only of those that saw whole photos: the others have not met the phone's input yet."""
        candidates = self._state.history[self._patch_epochs :]
        return best_epoch(candidates) if candidates else None

    def _run_epoch(self, number: int) -> Epoch:
        started = time.monotonic()
        # Each epoch has its own seed, so a resumed run repeats an unbroken one exactly.
        torch.manual_seed(int(np.random.SeedSequence([self._seed, number]).generate_state(1)[0]))
        self._model.train()
        sees_whole = number > self._patch_epochs
        steps = self._steps_an_epoch
        batches = torch.randperm(len(self._train)).tensor_split(steps)
        total_loss = right = 0.0
        for step, indices in enumerate(track(batches, f"Epoch {number}/{self._epochs}")):
            self._set_rate((number - 1 + (step + 0.5) / steps) / self._epochs)
            batch = [self._train[index] for index in indices]
            loss, right_here = self._step(batch, 1 if sees_whole else self._recipe.patch_share)
            total_loss += loss * len(batch)
            right += right_here
        answers = answer_samples(self._averaged, self._photos, self._validation)
        if not math.isfinite(total_loss + answers.loss):
            raise CheckFailedError(f"Training diverged in epoch {number}; try another --seed")
        return Epoch(
            number=number,
            train_loss=total_loss / len(self._train),
            train_accuracy=right / len(self._train),
            validation_loss=answers.loss,
            validation_accuracy=answers.accuracy,
            seconds=time.monotonic() - started,
        )

    def _step(self, batch: list[Sample], share: float) -> tuple[float, float]:
        """Returns the batch's plain cross-entropy, and how many of it were right."""
        slots, labels = [sample.slot for sample in batch], _labels(batch).to(self._device)
        views = random_views(len(batch), self._fit, share)
        images = to_unit_range(torch.from_numpy(self._photos.read(slots)))
        images = as_another_camera(look_through(views, images, round(share * images.shape[-1])))
        features = self._model.forward_features(
            images.to(self._device, memory_format=torch.channels_last)
        )
        logits = self._model.head(features.pooled)
        loss = functional.cross_entropy(
            logits, labels, self._label_weights, label_smoothing=_LABEL_SMOOTHING
        )
        loss = loss + self._model.training_loss(features.pooled, labels)
        if self._imitation:
            loss = loss + self._imitation(features, slots, views)
        self._state.optimizer.zero_grad()
        loss.backward()
        self._state.optimizer.step()
        self._average.update_parameters(self._model)
        return functional.cross_entropy(logits, labels).item(), (
            logits.argmax(1) == labels
        ).sum().item()

    def _set_rate(self, progress: float) -> None:
        """A linear warm-up and a cosine decay, from progress alone: there is no state to save."""
        decay = max(0, progress - _WARM_UP_SHARE) / (1 - _WARM_UP_SHARE)
        factor = min(1, progress / _WARM_UP_SHARE) * (1 + math.cos(math.pi * decay)) / 2
        for group in self._state.optimizer.param_groups:
            group["lr"] = self._recipe.learning_rate * factor


def _labels(samples: Sequence[Sample]) -> Tensor:
    return torch.tensor([sample.label for sample in samples])

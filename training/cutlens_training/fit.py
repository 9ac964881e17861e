"""The training loop."""

import dataclasses
import math
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from cutlens_training.augment import as_another_camera, look_through, random_views, seed_epoch
from cutlens_training.checkpoint import TrainingState
from cutlens_training.dataset.split import Sample
from cutlens_training.errors import CheckFailedError, InputError
from cutlens_training.inference import answer_samples, best_device
from cutlens_training.metrics import Epoch, best_epoch
from cutlens_training.models.base import Classifier, Recipe, to_unit_range
from cutlens_training.photos.framing import Fit
from cutlens_training.progress import note, track
from cutlens_training.store import Store
from cutlens_training.teacher import Imitation
from cutlens_training.team import Team

_WARM_UP_SHARE = 0.1
# The last epochs see whole photos, as the phone will.
_WHOLE_PHOTO_SHARE = 0.2
_AVERAGED_SHARE = 0.05
_LABEL_SMOOTHING = 0.1
# Batch norm needs a few photos in each process.
_MIN_BATCH_A_PROCESS = 8


def default_epochs(recipe: Recipe, photo_count: int, fit: Fit) -> int:
    # Padded photos are always seen whole, at over twice the cost.
    epochs = recipe.epochs if fit == "crop" else math.ceil(recipe.epochs / 2)
    return max(epochs, math.ceil(recipe.min_steps / math.ceil(photo_count / recipe.batch_size)))


class _Learners(nn.ModuleList):
    """The model, then any imitation, as one module whose forward gives the logits and the loss."""

    def forward(
        self, images: Tensor, labels: Tensor, label_weights: Tensor, slots: list[int], views: Tensor
    ) -> tuple[Tensor, Tensor]:
        model = cast(Classifier, self[0])
        features = model.forward_features(images)
        logits = model.logits(features.pooled)
        loss = functional.cross_entropy(
            logits, labels, label_weights, label_smoothing=_LABEL_SMOOTHING
        )
        loss = loss + model.training_loss(features.pooled, labels)
        if len(self) > 1:
            loss = loss + self[1](features, slots, views)
        return logits.detach(), loss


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
        team: Team,
    ) -> None:
        self._model, self._recipe, self._photos = model, recipe, photos
        self._fit, self._seed, self._device = fit, seed, best_device()
        self._team = team
        imitation = Imitation(model.head.in_features, lessons) if lessons else None
        self._learners = learners = _Learners(filter(None, [model, imitation]))
        learners.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        optimizer = torch.optim.AdamW(
            learners.parameters(), weight_decay=recipe.weight_decay, fused=True
        )
        self._train = [sample for sample in samples if sample.part == "train"]
        self._validation = [sample for sample in samples if sample.part == "val"]
        batch_size = max(recipe.batch_size, _MIN_BATCH_A_PROCESS * team.size)
        recipe = dataclasses.replace(recipe, batch_size=batch_size)
        if len(self._train) < 2 * team.size:
            raise InputError(f"{len(self._train)} photos are too few for {team.size} processes")
        self._epochs = epochs or default_epochs(recipe, len(self._train), fit)
        self._steps_an_epoch = math.ceil(len(self._train) / recipe.batch_size)
        # A running average of the weights is what gets validated and kept: it jumps about less.
        memory = max(1, _AVERAGED_SHARE * self._epochs * self._steps_an_epoch)
        self._average = AveragedModel(
            model, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / memory), use_buffers=True
        )
        self._state = TrainingState(nn.ModuleList([learners, self._average]), optimizer)
        self._patch_epochs = int((1 - _WHOLE_PHOTO_SHARE) * self._epochs) if fit == "crop" else 0
        # Earlier epochs have not met the phone's input yet, or not the network's last form.
        self._unfit_epochs = max(self._patch_epochs, int(model.settles_at * self._epochs))
        counts = _labels(self._train).bincount().to(self._device)
        self._label_weights = counts.sum() / counts / len(counts)

    @property
    def _averaged(self) -> Classifier:
        return cast(Classifier, self._average.module)

    def run(self, work: Path) -> tuple[list[Epoch], int]:
        """Trains, or goes on from a checkpoint, and leaves the leader at the epoch returned."""
        state, team, checkpoint = self._state, self._team, work / "checkpoint.safetensors"
        if checkpoint.exists():
            state.restore(checkpoint)
        learners = team.averaging_gradients(self._learners)
        processes = f" in {team.size} processes" if team.size > 1 else ""
        note(f"Training on {self._device.type}{processes}, from epoch {len(state.history) + 1}")
        for number in range(len(state.history) + 1, self._epochs + 1):
            started = time.monotonic()
            with torch.backends.cudnn.flags(enabled=True, deterministic=True):
                totals = self._run_epoch(learners, number)
                close = partial(self._close_epoch, number, totals, started, checkpoint)
                state.history = team.from_leader(close)
        if team.leads:
            self._model.load_state_dict(state.best_weights)
        return state.history, best_epoch(state.history[self._unfit_epochs :]).number

    def _run_epoch(self, learners: nn.Module, number: int) -> list[float]:
        """Over all processes: the photos seen, their summed loss, and how many were right."""
        seed_epoch(self._seed, number)
        self._model.train()
        share = 1 if number > self._patch_epochs else self._recipe.patch_share
        steps, team = self._steps_an_epoch, self._team
        batches = torch.randperm(len(self._train)).tensor_split(steps)
        if not team.leads:
            # The same order as the leader's, but other random changes.
            seed_epoch(self._seed, number, team.rank)
        photos = total_loss = right = 0.0
        for step, indices in enumerate(track(batches, f"Epoch {number}/{self._epochs}")):
            progress = (number - 1 + (step + 0.5) / steps) / self._epochs
            self._set_rate(progress)
            if self._model.advance(progress):
                # An average of two structures is neither, so it starts again.
                self._average.n_averaged.zero_()
            batch = [self._train[index] for index in team.share_of(indices)]
            logits, labels = self._step(learners, batch, share)
            photos += len(batch)
            total_loss += functional.cross_entropy(logits, labels, reduction="sum").item()
            right += (logits.argmax(1) == labels).sum().item()
        return team.sum(photos, total_loss, right)

    def _close_epoch(
        self, number: int, totals: list[float], started: float, checkpoint: Path
    ) -> list[Epoch]:
        """Validates and saves."""
        (photos, total_loss, right), state = totals, self._state
        answers = answer_samples(self._averaged, self._photos, self._validation)
        if not math.isfinite(total_loss + answers.loss):
            raise CheckFailedError(f"Training diverged in epoch {number}; try another --seed")
        epoch = Epoch(
            number=number,
            photos=int(photos),
            train_loss=total_loss / photos,
            train_accuracy=right / photos,
            validation_loss=answers.loss,
            validation_accuracy=answers.accuracy,
            seconds=time.monotonic() - started,
        )
        state.history.append(epoch)
        candidates = state.history[self._unfit_epochs :]
        if candidates and best_epoch(candidates) is epoch:
            state.best_weights = {
                name: tensor.cpu().clone() for name, tensor in self._averaged.state_dict().items()
            }
        state.save(checkpoint)
        note(epoch.summary(self._epochs))
        return state.history

    def _step(
        self, learners: nn.Module, batch: list[Sample], share: float
    ) -> tuple[Tensor, Tensor]:
        """Returns the batch's logits and labels."""
        slots, labels = [sample.slot for sample in batch], _labels(batch).to(self._device)
        views = random_views(len(batch), self._fit, share, self._recipe.max_turn)
        images = to_unit_range(torch.from_numpy(self._photos.read(slots)))
        images = as_another_camera(look_through(views, images, round(share * images.shape[-1])))
        images = images.to(self._device, memory_format=torch.channels_last)
        logits, loss = learners(images, labels, self._label_weights, slots, views)
        self._state.optimizer.zero_grad()
        loss.backward()
        self._state.optimizer.step()
        self._average.update_parameters(self._model)
        return logits, labels

    def _set_rate(self, progress: float) -> None:
        """A linear warm-up and a cosine decay, from progress alone: there is no state to save."""
        decay = max(0, progress - _WARM_UP_SHARE) / (1 - _WARM_UP_SHARE)
        factor = min(1, progress / _WARM_UP_SHARE) * (1 + math.cos(math.pi * decay)) / 2
        for group in self._state.optimizer.param_groups:
            group["lr"] = self._recipe.learning_rate * factor


def _labels(samples: Sequence[Sample]) -> Tensor:
    return torch.tensor([sample.label for sample in samples])

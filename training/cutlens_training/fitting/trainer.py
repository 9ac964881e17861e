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

from cutlens_core.errors import CheckFailedError, InputError
from cutlens_core.photos.preprocessing import Fit
from cutlens_core.progress import note, track
from cutlens_training.dataset.split import Example
from cutlens_training.dataset.store import Store
from cutlens_training.evaluation.inference import best_device, predict_examples
from cutlens_training.evaluation.metrics import Epoch, best_epoch
from cutlens_training.fitting.augmentation import (
    photometric_jitter,
    random_affines,
    seed_epoch,
    warp,
)
from cutlens_training.fitting.checkpoint import TrainingState
from cutlens_training.fitting.distillation import DistillationLoss
from cutlens_training.fitting.distributed import World
from cutlens_training.models.base import Classifier, Recipe, to_unit_range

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


class _ModelWithLoss(nn.ModuleList):
    """The model and any distillation loss, as one module that gives the logits and the loss."""

    def forward(
        self,
        images: Tensor,
        labels: Tensor,
        label_weights: Tensor,
        slots: list[int],
        affines: Tensor,
    ) -> tuple[Tensor, Tensor]:
        model = cast(Classifier, self[0])
        features = model.forward_features(images)
        logits = model.logits(features.pooled)
        loss = functional.cross_entropy(
            logits, labels, label_weights, label_smoothing=_LABEL_SMOOTHING
        )
        loss = loss + model.training_loss(features.pooled, labels)
        if len(self) > 1:
            loss = loss + self[1](features, slots, affines)
        return logits.detach(), loss


class Trainer:
    def __init__(
        self,
        model: Classifier,
        recipe: Recipe,
        photos: Store,
        teacher_features: Store | None,
        examples: Sequence[Example],
        *,
        fit: Fit,
        epochs: int | None,
        seed: int,
        world: World,
    ) -> None:
        self._model, self._recipe, self._photos = model, recipe, photos
        self._fit, self._seed, self._device = fit, seed, best_device()
        self._world = world
        distillation = (
            DistillationLoss(model.head.in_features, teacher_features) if teacher_features else None
        )
        self._module = module = _ModelWithLoss(filter(None, [model, distillation]))
        module.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        optimizer = torch.optim.AdamW(
            module.parameters(), weight_decay=recipe.weight_decay, fused=True
        )
        self._train = [example for example in examples if example.part == "train"]
        self._validation = [example for example in examples if example.part == "val"]
        batch_size = max(recipe.batch_size, _MIN_BATCH_A_PROCESS * world.size)
        recipe = dataclasses.replace(recipe, batch_size=batch_size)
        if len(self._train) < 2 * world.size:
            raise InputError(f"{len(self._train)} photos are too few for {world.size} processes")
        self._epochs = epochs or default_epochs(recipe, len(self._train), fit)
        self._steps_an_epoch = math.ceil(len(self._train) / recipe.batch_size)
        # A running average of the weights is what gets validated and kept: it jumps about less.
        memory = max(1, _AVERAGED_SHARE * self._epochs * self._steps_an_epoch)
        self._average = AveragedModel(
            model, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / memory), use_buffers=True
        )
        self._state = TrainingState(nn.ModuleList([module, self._average]), optimizer)
        self._patch_epochs = int((1 - _WHOLE_PHOTO_SHARE) * self._epochs) if fit == "crop" else 0
        # Earlier epochs have not met the phone's input yet, or not the network's last form.
        self._ineligible_epochs = max(self._patch_epochs, int(model.settles_at * self._epochs))
        counts = _labels(self._train).bincount().to(self._device)
        self._label_weights = counts.sum() / counts / len(counts)

    @property
    def _averaged(self) -> Classifier:
        return cast(Classifier, self._average.module)

    def train(self, work: Path) -> tuple[list[Epoch], int]:
        """Goes on from any checkpoint, and leaves the main process at the epoch returned."""
        state, world, checkpoint = self._state, self._world, work / "checkpoint.safetensors"
        if checkpoint.exists():
            state.restore(checkpoint)
        module = world.data_parallel(self._module)
        processes = f" in {world.size} processes" if world.size > 1 else ""
        note(f"Training on {self._device.type}{processes}, from epoch {len(state.history) + 1}")
        for number in range(len(state.history) + 1, self._epochs + 1):
            started = time.monotonic()
            with torch.backends.cudnn.flags(enabled=True, deterministic=True):
                totals = self._train_epoch(module, number)
                close = partial(self._close_epoch, number, totals, started, checkpoint)
                state.history = world.on_main(close)
        if world.is_main:
            self._model.load_state_dict(state.best_weights)
        return state.history, best_epoch(state.history[self._ineligible_epochs :]).number

    def _train_epoch(self, module: nn.Module, number: int) -> list[float]:
        """Over all processes: the photos seen, their summed loss, and how many were right."""
        seed_epoch(self._seed, number)
        self._model.train()
        share = 1 if number > self._patch_epochs else self._recipe.patch_share
        steps, world = self._steps_an_epoch, self._world
        batches = torch.randperm(len(self._train)).tensor_split(steps)
        if not world.is_main:
            # The same order as the main process's, but other random changes.
            seed_epoch(self._seed, number, world.rank)
        photos = total_loss = right = 0.0
        for step, indices in enumerate(track(batches, f"Epoch {number}/{self._epochs}")):
            progress = (number - 1 + (step + 0.5) / steps) / self._epochs
            self._set_rate(progress)
            if self._model.advance(progress):
                # An average of two structures is neither, so it starts again.
                self._average.n_averaged.zero_()
            batch = [self._train[index] for index in world.shard(indices)]
            logits, labels = self._step(module, batch, share)
            photos += len(batch)
            total_loss += functional.cross_entropy(logits, labels, reduction="sum").item()
            right += (logits.argmax(1) == labels).sum().item()
        return world.sum(photos, total_loss, right)

    def _close_epoch(
        self, number: int, totals: list[float], started: float, checkpoint: Path
    ) -> list[Epoch]:
        """Validates and saves."""
        (photos, total_loss, right), state = totals, self._state
        answers = predict_examples(self._averaged, self._photos, self._validation)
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
        candidates = state.history[self._ineligible_epochs :]
        if candidates and best_epoch(candidates) is epoch:
            state.best_weights = {
                name: tensor.cpu().clone() for name, tensor in self._averaged.state_dict().items()
            }
        state.save(checkpoint)
        note(epoch.summary(self._epochs))
        return state.history

    def _step(self, module: nn.Module, batch: list[Example], share: float) -> tuple[Tensor, Tensor]:
        """Returns the batch's logits and labels."""
        slots, labels = [example.slot for example in batch], _labels(batch).to(self._device)
        affines = random_affines(len(batch), self._fit, share, self._recipe.max_turn)
        images = to_unit_range(torch.from_numpy(self._photos.read(slots)))
        images = photometric_jitter(warp(affines, images, round(share * images.shape[-1])))
        images = images.to(self._device, memory_format=torch.channels_last)
        logits, loss = module(images, labels, self._label_weights, slots, affines)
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


def _labels(examples: Sequence[Example]) -> Tensor:
    return torch.tensor([example.label for example in examples])

"""The fine-tuning loop.

A network first trains without the validation split, and is calibrated as it then stands. Its last
epochs refit it on the validation split too, which docs/benchmarks.md shows to pay.
"""

import math
import shutil
import time
from collections.abc import Container
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from cutlens_core.errors import CheckFailedError, InputError
from cutlens_core.files import replacing
from cutlens_core.progress import note, track
from cutlens_training.dataset.split import Example, balanced_subsample, in_part
from cutlens_training.devices import current_device
from cutlens_training.evaluation.inference import embed
from cutlens_training.evaluation.metrics import Epoch
from cutlens_training.fitting.batches import Batch, Loader
from cutlens_training.fitting.checkpoint import TrainingState, save_weights
from cutlens_training.fitting.distillation import DistillationLoss, teacher_feature_store
from cutlens_training.fitting.distributed import World
from cutlens_training.fitting.fitted import Fitted, complete_network, loss_and_accuracy
from cutlens_training.fitting.optimizers import build_optimizer, frozen_parts
from cutlens_training.following import slots_trained_on
from cutlens_training.models.base import Classifier, Features
from cutlens_training.models.recipes import FineTuning
from cutlens_training.runs import Run
from cutlens_training.settings import Settings

_WARM_UP_SHARE = 0.1
_REFIT_SHARE = 0.25
_REFIT_RATE_SCALE = 0.5
# In fewer steps, a network would not recover from that rate, and its thresholds would not fit.
_REFIT_STEPS = 60
# Going on from another run takes this share of the epochs.
_CONTINUED_SHARE, _LEAST_CONTINUED = 0.12, 4
_NEW_SHARE, _MOST_REPEATS = 0.25, 8
# The last epochs see whole photos, as the phone will.
WHOLE_PHOTO_SHARE = 0.125
_AVERAGED_SHARE = 0.05
_LABEL_SMOOTHING = 0.1
# Batch norm needs a few photos in each process.
_MIN_BATCH_A_PROCESS = 8
# They only draw the curves: the last epoch is kept, whatever they say.
_PHOTOS_VALIDATED = 48
_CHECKPOINT, _BEFORE_REFIT = "checkpoint.safetensors", "held-out.safetensors"


def fit_by_fine_tuning(run: Run, model: Classifier, world: World) -> Fitted | None:
    history, path = Trainer(run, model, world).train(), run.work_folder / _BEFORE_REFIT

    def complete() -> Fitted:
        if not path.exists():
            return complete_network(run, model, history)
        # For `--after`, which must start from a network that never saw the validation split.
        with replacing(run.held_out_weights_file) as temporary:
            shutil.copyfile(path, temporary)
        return complete_network(run, model, history, run.model_from(path).to(current_device()))

    return world.only_on_main(complete)


def epochs_for(settings: Settings, photos: int, processes: int = 1) -> int:
    """Return the epochs that were asked for, or the default for this many training photos."""
    recipe = settings.spec.recipe
    assert isinstance(recipe, FineTuning)
    # Padded photos are always seen whole, at over twice the cost.
    epochs = recipe.epochs if settings.task.fit == "crop" else math.ceil(recipe.epochs / 2)
    steps = math.ceil(photos / _batch_size(settings, recipe, processes))
    return settings.epochs or max(epochs, math.ceil(recipe.min_steps / steps))


def _batch_size(settings: Settings, recipe: FineTuning, processes: int) -> int:
    if settings.batch_size and settings.batch_size < 2 * processes:
        raise InputError(
            f"--batch-size {settings.batch_size} is too small for {processes} processes"
        )
    return settings.batch_size or max(recipe.batch_size, _MIN_BATCH_A_PROCESS * processes)


def balanced_loss(logits: Tensor, labels: Tensor, prior: Tensor) -> Tensor:
    """Return cross-entropy with logit adjustment (Menon et al. 2021).

    The model then answers as if all labels were as common. Smoothing goes toward the prior. Toward
    all labels alike, it would favour the rare ones.
    """
    targets = torch.lerp(functional.one_hot(labels, len(prior)).to(prior), prior, _LABEL_SMOOTHING)
    return functional.cross_entropy(logits + prior.log(), targets)


def has_bf16(device: torch.device) -> bool:
    """Whether the device has bf16 in hardware. Emulated, it is slower than float."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bf16(device))


def _with_the_new_repeated(examples: list[Example], known: Container[int]) -> list[Example]:
    """Oversample the new photos, which a short training would hardly meet among many old ones."""
    new = [example for example in examples if example.slot not in known]
    repeats = int(_NEW_SHARE * len(examples) / max(1, len(new)))
    return examples + new * min(repeats, _MOST_REPEATS)


@dataclass(frozen=True)
class _Cycle:
    """Epochs over one set of photos, with one rise and fall of the learning rate."""

    epochs: range
    loader: Loader
    steps: int  # In each epoch.
    prior: Tensor
    is_refit: bool

    @property
    def rate_scale(self) -> float:
        length = min(1, len(self.epochs) * self.steps / _REFIT_STEPS)
        return _REFIT_RATE_SCALE * length if self.is_refit else 1


class _ModelWithLoss(nn.ModuleList):
    """The model and any distillation loss, as one module that gives the logits and the loss."""

    def forward(self, batch: Batch, prior: Tensor) -> tuple[Tensor, Tensor]:
        model, device = cast(Classifier, self[0]), prior.device
        images, labels = batch.images.to(device), batch.labels.to(device)
        brightness = model.meter.brightness(model.meter.grey(images))
        with mixed_precision(device):
            found = model.forward_features(images, brightness)
        features = Features(*(each.float() for each in found))
        logits = model.logits(features.pooled)
        loss = balanced_loss(logits, labels, prior) + model.training_loss(features.pooled, labels)
        if len(self) > 1:
            loss = loss + self[1](features, batch.slots, batch.affines)
        return logits.detach().cpu(), loss


class Trainer:
    def __init__(self, run: Run, model: Classifier, world: World) -> None:
        settings, recipe, examples = run.settings, run.settings.spec.recipe, run.audit.examples
        assert isinstance(recipe, FineTuning)
        photos, fit, epochs, seed = (
            run.all_pixels,
            settings.task.fit,
            settings.epochs,
            settings.seed,
        )
        # The slots that the model already knows, if it goes on from another run.
        known = slots_trained_on(run)
        self._model, self._recipe, self._photos, self._work = model, recipe, photos, run.work_folder
        self._seed, self._device, self._world = seed, current_device(), world
        self._frozen = frozen_parts(model, settings, recipe)
        for part in self._frozen:
            part.requires_grad_(False)
        distillation = None
        if settings.distils and known is None:
            distillation = DistillationLoss(
                model.head.in_features, teacher_feature_store(self._work)
            )
        self._module = module = _ModelWithLoss(filter(None, [model, distillation]))
        module.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        optimizer = build_optimizer(module, model.backbone, settings, recipe)
        train, validation = in_part(examples, "train"), in_part(examples, "val")
        self._validation = balanced_subsample(validation, _PHOTOS_VALIDATED)
        batch_size = _batch_size(settings, recipe, world.size)
        if len(train) < 2 * world.size:
            raise InputError(f"{len(train)} photos are too few for {world.size} processes")
        self._epochs = epochs_for(settings, len(train), world.size)
        self._fit = fit
        if known is not None and not epochs:
            self._epochs = max(_LEAST_CONTINUED, round(_CONTINUED_SHARE * self._epochs))

        def cycle(epochs: range, shown: list[Example]) -> _Cycle:
            shown = shown if known is None else _with_the_new_repeated(shown, known)
            # Batch norm can't take a batch of one.
            steps = min(math.ceil(len(shown) / batch_size), len(shown) // (2 * world.size))
            counts = torch.tensor([example.label for example in shown]).bincount()
            loader = Loader(photos, shown, fit, recipe.max_turn, seed, world)
            prior = (counts / counts.sum()).to(self._device)
            return _Cycle(epochs, loader, steps, prior, epochs.start > 1 or known is not None)

        turn = 1 + self._epochs - int(run.audit.val_is_cut * _REFIT_SHARE * self._epochs)
        self._first = cycle(range(1, turn), train)
        self._refit = cycle(range(turn, 1 + self._epochs), train + validation)
        # A running average of the weights is what gets validated and kept: it jumps about less.
        memory = max(1, _AVERAGED_SHARE * self._epochs * self._first.steps)
        self._average = AveragedModel(
            model, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / memory), use_buffers=True
        )
        self._state = TrainingState(nn.ModuleList([module, self._average]), optimizer)

    @property
    def _averaged(self) -> Classifier:
        return cast(Classifier, self._average.module)

    def train(self) -> list[Epoch]:
        """Train, from any checkpoint, and leave the model with the averaged weights."""
        state, world, checkpoint = self._state, self._world, self._work / _CHECKPOINT
        if checkpoint.exists():
            state.restore(checkpoint)
        module = world.data_parallel(self._module)
        processes = f" in {world.size} processes" if world.size > 1 else ""
        note(f"Training on {self._device.type}{processes}, from epoch {len(state.history) + 1}")
        for number in range(len(state.history) + 1, self._epochs + 1):
            started = time.monotonic()
            with torch.backends.cudnn.flags(enabled=True, deterministic=True):
                totals = self._train_epoch(module, number)
                close = partial(self._close_epoch, number, totals, started)
                state.history = world.on_main(close)
        self._model.load_state_dict(self._averaged.state_dict())
        return state.history

    def _train_epoch(self, module: nn.Module, number: int) -> list[float]:
        """Train one epoch.

        Return the photos seen, their summed loss and the number right, over all processes.
        """
        cycle = self._first if number in self._first.epochs else self._refit
        world, steps, done = self._world, cycle.steps, number - cycle.epochs.start
        # For dropout.
        torch.manual_seed(
            np.random.SeedSequence([self._seed, number, world.rank]).generate_state(1)[0]
        )
        self._model.train()
        for part in self._frozen:
            part.eval()
        sees_patches = self._fit == "crop" and done < int(
            (1 - WHOLE_PHOTO_SHARE) * len(cycle.epochs)
        )
        batches = cycle.loader.epoch(number, steps, self._recipe.patch_share if sees_patches else 1)
        photos = total_loss = right = 0.0
        for step, batch in enumerate(track(batches, f"Epoch {number}/{self._epochs}", steps)):
            progress = (done + (step + 0.5) / steps) / len(cycle.epochs)
            self._set_rate(progress, cycle.rate_scale)
            if not cycle.is_refit and self._model.advance(progress):
                # An average of two structures is neither, so it starts again.
                self._average.n_averaged.zero_()
            logits, labels = self._step(module, batch, cycle.prior), batch.labels
            photos += len(labels)
            total_loss += functional.cross_entropy(logits, labels, reduction="sum").item()
            right += (logits.argmax(1) == labels).sum().item()
        return world.sum(photos, total_loss, right)

    def _close_epoch(self, number: int, totals: list[float], started: float) -> list[Epoch]:
        """Validate, save a checkpoint, and return the history."""
        (photos, total_loss, right), state = totals, self._state
        loss = accuracy = None
        if number in self._first.epochs:
            rows = embed(self._averaged, self._photos, self._validation)
            loss, accuracy = loss_and_accuracy(self._averaged, rows)
        if not math.isfinite(total_loss + (loss or 0)):
            raise CheckFailedError(
                f"Training diverged in epoch {number}; try a lower --learning-rate"
            )
        epoch = Epoch(
            number=number,
            photos=int(photos),
            train_loss=total_loss / photos,
            train_accuracy=right / photos,
            validation_loss=loss,
            validation_accuracy=accuracy,
            seconds=time.monotonic() - started,
        )
        state.history.append(epoch)
        if self._refit.epochs and number == self._first.epochs[-1]:
            save_weights(self._work / _BEFORE_REFIT, self._averaged.state_dict())
        state.save(self._work / _CHECKPOINT)
        note(epoch.summary(self._epochs))
        return state.history

    def _step(self, module: nn.Module, batch: Batch, prior: Tensor) -> Tensor:
        logits, loss = module(batch, prior)
        self._state.optimizer.zero_grad()
        loss.backward()
        self._state.optimizer.step()
        self._average.update_parameters(self._model)
        return logits

    def _set_rate(self, progress: float, scale: float) -> None:
        """Set the learning rate by a linear warm-up and a cosine decay, with no state to save."""
        decay = max(0, progress - _WARM_UP_SHARE) / (1 - _WARM_UP_SHARE)
        factor = min(1, progress / _WARM_UP_SHARE) * (1 + math.cos(math.pi * decay)) / 2
        for group in self._state.optimizer.param_groups:
            group["lr"] = group["peak_lr"] * scale * factor

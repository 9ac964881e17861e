"""Estimating how long trials will take, from the time of each network's forward pass."""

import math
import time
from contextlib import nullcontext

import torch

from cutlens.study.trials import Trial
from cutlens_training.dataset.split import in_part
from cutlens_training.devices import current_device
from cutlens_training.fitting.trainer import WHOLE_PHOTO_SHARE, epochs_for, mixed_precision
from cutlens_training.models.base import Classifier
from cutlens_training.models.recipes import FineTuning

_BATCH_SIZE = 8
# A gradient step costs about this many forward passes.
_STEP_COST = 3
# Calibration looks at about this many views, and one more for each photo.
_FIXED_VIEWS = 500


@torch.no_grad()
def seconds_a_photo(model: Classifier, size: int, *, trains: bool) -> float:
    """Time a forward pass, in the precision that training uses if the model `trains`."""
    device = current_device()
    images = torch.rand(_BATCH_SIZE, 3, size, size, device=device)
    images = images.contiguous(memory_format=torch.channels_last)
    model.eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    with mixed_precision(device) if trains else nullcontext():
        model(images)
        started = time.perf_counter()
        model(images).cpu()
    return (time.perf_counter() - started) / _BATCH_SIZE


def forward_passes(trial: Trial) -> float:
    """Return about how many forward passes of one photo the trial costs."""
    settings, examples = trial.settings, trial.split.audit.examples
    recipe, count = settings.spec.recipe, len(in_part(examples, "train"))
    passes = float(settings.epochs or 1)
    if isinstance(recipe, FineTuning):
        passes = epochs_for(settings, count) * (1 if settings.last_layer_only else _STEP_COST)
        if settings.task.fit == "crop":
            passes *= WHOLE_PHOTO_SHARE + (1 - WHOLE_PHOTO_SHARE) * recipe.patch_share**2
    return passes * count + len(examples) + _FIXED_VIEWS


def in_words(seconds: float) -> str:
    minutes = math.ceil(seconds / 60)
    if minutes > 90:
        return f"{minutes / 60:.1f} hours"
    return f"{minutes} minute" + "s" * (minutes > 1)

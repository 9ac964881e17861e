"""Distillation from DINOv2, whose features hardly change with the light.

The teacher sees each training photo once, unchanged. The student must then predict what it saw,
place by place and as a whole, from a patch under any light.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import timm
import torch
from timm.models.vision_transformer import VisionTransformer, checkpoint_filter_fn
from torch import Tensor, nn
from torch.nn import functional
from torchvision.transforms.v2.functional import normalize, resize

from cutlens_core.progress import note, track
from cutlens_training.dataset.store import Store
from cutlens_training.evaluation.inference import best_device
from cutlens_training.fitting.augmentation import warp
from cutlens_training.models.base import Features, Weights, to_unit_range
from cutlens_training.models.pretrained import start_from

TEACHER = "timm/vit_small_patch14_dinov2.lvd142m"
_WIDTH, _PATCH = 384, 14
_GRID = 8
# A photo's features: a row for each cell of the grid, then the class token and the cells' mean.
_FEATURES_SHAPE = (_GRID * _GRID + 2, _WIDTH)
_WEIGHT = 3.0


def build_teacher(weights: Weights, input_size: int) -> VisionTransformer:
    size = round(input_size / _PATCH) * _PATCH
    teacher = timm.create_model("vit_small_patch14_dinov2", img_size=size)
    # The filter resamples the position embedding to this size.
    start_from(teacher, checkpoint_filter_fn(weights, teacher))
    return teacher.eval()


def teacher_feature_store(path: Path) -> Store:
    return Store(path, _FEATURES_SHAPE, np.float16)


@torch.no_grad()
def write_teacher_features(
    teacher: VisionTransformer, photos: Store, slots: Sequence[int], store: Store
) -> None:
    note("The teacher is looking at the training photos")
    device, config = best_device(), teacher.pretrained_cfg
    teacher.to(device)
    total, squares = np.zeros((2, *_FEATURES_SHAPE))
    for start in track(range(0, len(slots), 8), "Teacher"):
        batch = slots[start : start + 8]
        images = to_unit_range(torch.from_numpy(photos.read(batch))).to(device)
        images = normalize(
            resize(images, teacher.patch_embed.img_size), config["mean"], config["std"]
        )
        tokens = teacher.forward_features(images).cpu()
        cells = tokens[:, 1:].mT.unflatten(2, teacher.patch_embed.grid_size)
        cells = functional.adaptive_avg_pool2d(cells, _GRID).flatten(2).mT
        rows = torch.cat([cells, tokens[:, :1], cells.mean(1, keepdim=True)], 1).double().numpy()
        total += rows.sum(0)
        squares += (rows**2).sum(0)
        for slot, features in zip(batch, rows, strict=True):
            store.write(slot, features)
    # Standardising each cell removes what only says where the cell is.
    mean = total / len(slots)
    spread = np.sqrt((squares / len(slots) - mean**2).clip(min=1e-4))
    for slot, features in zip(slots, store.each(slots), strict=True):
        store.write(slot, (features - mean) / spread)


class DistillationLoss(nn.Module):
    """With the layers that predict the teacher's features, which serve in training only."""

    def __init__(self, feature_count: int, store: Store) -> None:
        super().__init__()
        self._store = store
        self.cells = nn.Conv2d(feature_count, _WIDTH, 1)
        self.whole = nn.Linear(feature_count, 2 * _WIDTH)
        nn.init.zeros_(self.cells.weight)
        nn.init.zeros_(self.whole.weight)

    def forward(self, features: Features, slots: Sequence[int], affines: Tensor) -> Tensor:
        targets = torch.from_numpy(self._store.read(slots)).to(features.map)
        cells = targets[:, :-2].mT.unflatten(2, (_GRID, _GRID))
        in_view = warp(affines, cells, features.map.shape[-1])
        return _WEIGHT * (
            functional.mse_loss(self.cells(features.map), in_view)
            + functional.mse_loss(self.whole(features.pooled), targets[:, -2:].flatten(1))
        )

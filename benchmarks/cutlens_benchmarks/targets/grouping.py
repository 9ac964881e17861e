"""How much of a random split's flattery automatic grouping removes."""

import dataclasses
from argparse import Namespace
from collections.abc import Sequence

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torchvision.transforms.functional import normalize

from cutlens_benchmarks.targets.row import Row
from cutlens_core.photos.decode import Photo
from cutlens_core.photos.preprocessing import preprocess
from cutlens_training.dataset.audit import audit_photos
from cutlens_training.dataset.layout import read_layout, task_for
from cutlens_training.models.base import to_unit_range

_BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
_SHUFFLES = 5


@torch.no_grad()
def measure(arguments: Namespace) -> list[Row]:
    layout = read_layout(arguments.photos, task_for(arguments.photos, "benchmark"))
    backbone = timm.create_model(_BACKBONE, pretrained=True, num_classes=0).eval()
    features = []

    def describe(_: int, photo: Photo) -> None:
        image = to_unit_range(torch.from_numpy(preprocess(photo, 224, "crop"))[None])
        config = backbone.pretrained_cfg
        features.append(backbone(normalize(image, config["mean"], config["std"]))[0].numpy())

    examples = audit_photos(layout, describe).examples
    unstated = [dataclasses.replace(entry, stated_group=None) for entry in layout.entries]
    automatic = audit_photos(dataclasses.replace(layout, entries=unstated))
    guessed = {example.name: example.group for example in automatic.examples + automatic.left_out}
    rows = np.stack([features[example.slot] for example in examples])
    labels = [example.label for example in examples]
    random, stated, found = (
        _accuracy(rows, labels, groups)
        for groups in zip(*((s.name, s.group, guessed[s.name]) for s in examples), strict=True)
    )
    return [
        Row("Random split", random, "%"),
        Row("Split by groups.csv", stated, "%"),
        Row("Split by automatic groups", found, "%"),
        Row("Gap closed", 100 * (random - found) / (random - stated), "%", at_least=50),
    ]


def _accuracy(features: NDArray[np.float32], labels: list[int], groups: Sequence[str]) -> float:
    """Of a linear head on frozen features, five-fold."""
    head = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    folds = (StratifiedGroupKFold(5, shuffle=True, random_state=seed) for seed in range(_SHUFFLES))
    answers = [cross_val_predict(head, features, labels, groups=groups, cv=cv) for cv in folds]
    return 100 * float(np.equal(answers, labels).mean())

"""The ways from a JPEG to an answer that are compared. The peers' weights are random: as fast."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from PIL import Image
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torchvision import models, transforms

from cutlens_core.bundle.engine import load_forward
from cutlens_core.errors import InputError
from cutlens_core.quiet import quietly
from cutlens_core.verdicts.recogniser import load_bundle


class Route(NamedTuple):
    model: Callable[[], object]
    whole: Callable[[], object]


def cutlens_route(bundle: Path, photo: Path) -> Route:
    recogniser = load_bundle(bundle, threads=1)
    pixels = recogniser.read(photo)
    return Route(lambda: recogniser.judge(pixels), lambda: recogniser.predict(photo))


def study_route(photo: Path) -> Route:
    """A full decode and a TorchScript ResNet18."""
    prepare = transforms.Compose(
        [
            transforms.Resize(224),
            transforms.CenterCrop(224),
            transforms.ToTensor(),
            transforms.Normalize(IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD),
        ]
    )

    def read() -> torch.Tensor:
        with Image.open(photo) as image:
            return prepare(image.convert("RGB"))[None]

    example = read()
    model = torch.jit.trace(models.resnet18(num_classes=3).eval(), example)
    return Route(lambda: model(example), lambda: model(read()).softmax(1))


def ultralytics_route(photo: Path) -> Route:
    """YOLO26n-cls: the model in float in ExecuTorch, and the whole way by its own `predict`."""
    # Or it calls home, and installs packages.
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false")
    example = torch.rand(1, 3, 224, 224)
    with quietly():
        try:
            from ultralytics import YOLO
            from ultralytics.nn.tasks import ClassificationModel
        except ImportError as error:
            raise InputError('--ultralytics needs `pip install ".[peers]"` (AGPL)') from error
        from cutlens_export.lowering import lower

        network = ClassificationModel("yolo26n-cls.yaml", nc=3, verbose=False).eval().fuse()
        forward = load_forward(lower(network, example), threads=1)
        yolo = YOLO("yolo26n-cls.yaml")
        yolo.model.transforms = None
        yolo.predict(photo, imgsz=224, verbose=False)
    return Route(lambda: forward([example]), lambda: yolo.predict(photo, imgsz=224, verbose=False))

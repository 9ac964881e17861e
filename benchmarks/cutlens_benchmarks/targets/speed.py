"""A bundle against the mutton study's route, taking turns in one process on one thread."""

import statistics
import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import torch
from PIL import Image
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torchvision import models, transforms

from cutlens_benchmarks.camera_photo import photo_to_time
from cutlens_benchmarks.targets.row import Row
from cutlens_export.recogniser import load_bundle

_ROUNDS, _WARM_UP_ROUNDS = 40, 5

# The model alone, and the whole way from a JPEG.
Route = tuple[Callable[[], object], Callable[[], object]]


@torch.no_grad()
def measure(arguments: Namespace) -> list[Row]:
    torch.set_num_threads(1)
    with photo_to_time(arguments.photo) as photo:
        ms = _median_ms({"Cutlens": _cutlens(arguments.bundle, photo), "Study": _study(photo)})
    rows = [
        Row(f"{name}: {stage}", value, " ms")
        for name, values in ms.items()
        for stage, value in zip(("model", "JPEG to verdict"), values, strict=True)
    ]
    ratio = ms["Study"][1] / ms["Cutlens"][1]
    return [*rows, Row("JPEG to verdict, faster than the study by", ratio, "×", at_least=3)]


def _cutlens(bundle: Path, photo: Path) -> Route:
    recogniser = load_bundle(bundle, threads=1)
    pixels = recogniser.read(photo)
    return lambda: recogniser.judge(pixels), lambda: recogniser.predict(photo)


def _study(photo: Path) -> Route:
    """A full decode and a TorchScript ResNet18. Random weights take the same time."""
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
    return lambda: model(example), lambda: model(read()).softmax(1)


def _median_ms(routes: dict[str, Route]) -> dict[str, list[float]]:
    samples: dict[str, tuple[list[float], ...]] = {name: ([], []) for name in routes}
    for _ in range(_WARM_UP_ROUNDS + _ROUNDS):
        for name, route in routes.items():
            for stage, timings in zip(route, samples[name], strict=True):
                started = time.perf_counter()
                stage()
                timings.append(1000 * (time.perf_counter() - started))
    return {
        name: [statistics.median(timings[_WARM_UP_ROUNDS:]) for timings in stages]
        for name, stages in samples.items()
    }

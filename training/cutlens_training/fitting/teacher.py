"""DINOv2's view of photos: it groups them, teaches the trained networks, and is `market`."""

import copy
import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from cutlens_core.photos.decode import decode_photo
from cutlens_core.photos.preprocessing import Fit, Pixels, preprocess
from cutlens_core.progress import track
from cutlens_training.evaluation.inference import best_device
from cutlens_training.fitting.feature_cache import read_cached, write_cached
from cutlens_training.models import market
from cutlens_training.models.base import Features, to_unit_range
from cutlens_training.models.pretrained import build_pretrained, digest_of

_SIZE = market.SPEC.input_size
_BATCH_SIZE = 8


class Teacher:
    def __init__(self, model: market.Market) -> None:
        self.model = model.eval()

    @cached_property
    def _network(self) -> market.Market:
        """On any accelerator, while `model` and its head stay on the processor."""
        device = best_device()
        return self.model if device.type == "cpu" else copy.deepcopy(self.model).to(device)

    @cached_property
    def _weights_digest(self) -> bytes:
        return digest_of(self.model.backbone.state_dict()).encode()

    @torch.no_grad()
    def look(self, photos: list[Pixels]) -> Features:
        resized = [
            Image.fromarray(p).resize((_SIZE, _SIZE), Image.Resampling.BILINEAR) for p in photos
        ]
        images = to_unit_range(torch.from_numpy(np.array(resized))).to(best_device())
        seen = Features(*(each.cpu() for each in self._network.forward_features(images)))
        rows = zip(photos, seen.pooled.half().numpy(), strict=True)
        write_cached([(self._key(photo), row.tobytes()) for photo, row in rows])
        return seen

    def _key(self, photo: Pixels) -> bytes:
        return hashlib.sha256(self._weights_digest + photo.tobytes()).digest()

    def pooled(self, photos: Iterable[Pixels], count: int) -> NDArray[np.float32]:
        """A row for each photo, from the cache where it can be."""
        rows = bytearray()
        for batch in batches(photos, count):
            found = read_cached([*map(self._key, batch)])
            if new := [at for at, value in enumerate(found) if value is None]:
                unseen = iter(self.look([batch[at] for at in new]).pooled.half().numpy())
            rows += b"".join(value or next(unseen).tobytes() for value in found)
        width = self.model.head.in_features
        return np.frombuffer(rows, np.float16).reshape(count, width).astype(np.float32)

    def describe(self, fit: Fit, paths: list[Path]) -> NDArray[np.float32]:
        return self.pooled((preprocess(decode_photo(p), _SIZE, fit) for p in paths), len(paths))


def load_teacher(weights: str | PathLike[str] | None, label_count: int) -> Teacher:
    ways_out = "--teacher-weights FILE, or --model phone --no-teacher and expect a weaker model"
    build = partial(market.Market, label_count)
    return Teacher(build_pretrained(build, market.SPEC.pretrained, weights, ways_out))


def batches(photos: Iterable[Pixels], count: int) -> Iterator[list[Pixels]]:
    remaining = iter(photos)
    for _ in track(range(0, count, _BATCH_SIZE), "Looking at the photos"):
        yield list(islice(remaining, _BATCH_SIZE))

"""The frozen feature extractor, which `market`, grouping, review and distillation all use."""

import copy
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from cutlens_core.photos.decode import decode_photo
from cutlens_core.photos.preprocessing import Fit, Pixels, preprocess
from cutlens_core.progress import track
from cutlens_training.dataset.split import Example
from cutlens_training.dataset.store import Store
from cutlens_training.devices import current_device
from cutlens_training.evaluation.inference import Embeddings
from cutlens_training.evaluation.stress import Change
from cutlens_training.fitting.feature_cache import read_cached, write_cached
from cutlens_training.models import dinov2
from cutlens_training.models.base import Encoder, Features, FrozenBackbone, to_unit_range
from cutlens_training.models.pretrained import build_pretrained, digest_of

_BATCH_SIZE = 8


class FeatureExtractor(Encoder):
    """A frozen backbone whose pooled features are cached by each photo's checksum."""

    backbone: FrozenBackbone

    def __init__(self, backbone: FrozenBackbone) -> None:
        super().__init__()
        # A copy goes to any accelerator, since a head that shares the backbone is solved here.
        device = current_device()
        self.backbone = backbone if device.type == "cpu" else copy.deepcopy(backbone)
        self.to(device).eval()

    def features_of(self, normalised: Tensor) -> Features:
        return self.backbone.features(normalised)

    @torch.no_grad()
    def extract(self, photos: list[Pixels]) -> Features:
        """Run the network on one batch of square photos of any size."""
        size = (self.backbone.size,) * 2
        resized = [Image.fromarray(p).resize(size, Image.Resampling.BILINEAR) for p in photos]
        images = to_unit_range(torch.from_numpy(np.array(resized))).to(self.mean.device)
        found = Features(*(each.cpu() for each in self.forward_features(images)))
        rows = zip(photos, found.pooled.half().numpy(), strict=True)
        write_cached([(self._key(photo), row.tobytes()) for photo, row in rows])
        return found

    def pooled(self, photos: Iterable[Pixels], count: int) -> NDArray[np.float32]:
        """Return a row of features for each photo, from the cache where it can."""
        rows = bytearray()
        for batch in batches(photos, count):
            found = read_cached([*map(self._key, batch)])
            if new := [at for at, value in enumerate(found) if value is None]:
                unseen = iter(self.extract([batch[at] for at in new]).pooled.half().numpy())
            rows += b"".join(value or next(unseen).tobytes() for value in found)
        halves = np.frombuffer(rows, np.float16).reshape(count, self.backbone.width)
        return halves.astype(np.float32)

    def embed(
        self, store: Store, examples: Sequence[Example], change: Change = np.asarray
    ) -> Embeddings:
        pooled = self.pooled(map(change, store.each(e.slot for e in examples)), len(examples))
        return Embeddings(examples, pooled[:, self.backbone.middle], pooled)

    def describe(self, fit: Fit, paths: list[Path]) -> NDArray[np.float32]:
        photos = (preprocess(decode_photo(path), self.backbone.size, fit) for path in paths)
        return self.pooled(photos, len(paths))

    @cached_property
    def _weights_digest(self) -> bytes:
        return digest_of(self.backbone.state_dict()).encode()

    def _key(self, photo: Pixels) -> bytes:
        return hashlib.sha256(self._weights_digest + photo.tobytes()).digest()


def load_teacher(weights: str | PathLike[str] | None) -> FeatureExtractor:
    """Load DINOv2-small for one view of the whole photo, which shows the setting too."""
    ways_out = "--teacher-weights FILE, or --model phone --no-teacher and expect a weaker model"
    return FeatureExtractor(build_pretrained(dinov2.Dinov2, dinov2.PRETRAINED, weights, ways_out))


def batches(photos: Iterable[Pixels], count: int) -> Iterator[list[Pixels]]:
    remaining = iter(photos)
    for _ in track(range(0, count, _BATCH_SIZE), "Extracting features"):
        yield list(islice(remaining, _BATCH_SIZE))

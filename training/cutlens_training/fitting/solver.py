"""Fitting a model whose network stays fixed and whose last layers are solved in one step."""

import time
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn import functional

from cutlens_core.photos.preprocessing import Fit, Pixels
from cutlens_core.progress import note
from cutlens_training.dataset.split import Example
from cutlens_training.dataset.store import Store
from cutlens_training.evaluation.inference import best_device, predict_examples
from cutlens_training.evaluation.metrics import Epoch
from cutlens_training.fitting.augmentation import augment
from cutlens_training.fitting.checkpoint import save_weights
from cutlens_training.models.base import Labelled, SolvedClassifier, SolvedRecipe
from cutlens_training.models.pretrained import read_weights


class Solver:
    """The first epoch sees the photos as they are. Each later one adds a changed view of each."""

    def __init__(
        self,
        model: SolvedClassifier,
        recipe: SolvedRecipe,
        photos: Store,
        examples: Sequence[Example],
        *,
        fit: Fit,
        epochs: int | None,
        seed: int,
    ) -> None:
        self._model, self._photos, self._fit, self._seed = model, photos, fit, seed
        self._train = [example for example in examples if example.part == "train"]
        self._validation = [example for example in examples if example.part == "val"]
        self._epochs = min(epochs or recipe.epochs, recipe.max_rows // len(self._train))
        if epochs and self._epochs < epochs:
            note(f"Only {self._epochs} epochs fit the limit of {recipe.max_rows:,} views")

    def solve(self, work: Path) -> list[Epoch]:
        """Features already in `work` are reused."""
        validation = self._features(self._validation, work / "features-val.safetensors", 0)
        views: list[Labelled] = []
        history: list[Epoch] = []
        for number in range(1, self._epochs + 1):
            started = time.monotonic()
            path = work / f"features-{number}.safetensors"
            views.append(self._features(self._train, path, number - 1))
            self._model.solve(Labelled(*map(torch.cat, zip(*views, strict=True))), validation)
            train_loss, train_accuracy = self._score(views[-1])
            validation_loss, validation_accuracy = self._score(validation)
            epoch = Epoch(
                number=number,
                photos=len(self._train),
                train_loss=train_loss,
                train_accuracy=train_accuracy,
                validation_loss=validation_loss,
                validation_accuracy=validation_accuracy,
                seconds=time.monotonic() - started,
            )
            history.append(epoch)
            note(epoch.summary(self._epochs))
        return history

    def _features(self, examples: Sequence[Example], path: Path, view_number: int) -> Labelled:
        def view(_: int, pixels: Pixels) -> Pixels:
            return augment(pixels, self._fit, self._seed, view_number) if view_number else pixels

        if not path.exists():
            answers = predict_examples(self._model.to(best_device()), self._photos, examples, view)
            save_weights(path, {"features": torch.from_numpy(answers.features)})
            self._model.cpu()
        labels = torch.tensor([example.label for example in examples])
        return Labelled(read_weights(path)["features"].clone(), labels)

    @torch.no_grad()
    def _score(self, photos: Labelled) -> tuple[float, float]:
        logits = torch.cat([self._model.logits(batch) for batch in photos.features.split(256)])
        right = logits.argmax(1) == photos.labels
        return functional.cross_entropy(logits, photos.labels).item(), right.double().mean().item()

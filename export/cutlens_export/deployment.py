"""A finished run, made ready for any runtime: its graph, its contract and its photos."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from cutlens_core.bundle.manifest import (
    Contract,
    Infer,
    InputContract,
    Outputs,
    TaskNames,
    Threshold,
)
from cutlens_core.photos.decode import DECODE_MIN_SIDE
from cutlens_core.photos.preprocessing import Pixels
from cutlens_core.trays.kernel_framing import measure_framing
from cutlens_core.verdicts.recogniser import Recogniser
from cutlens_export import format_1
from cutlens_export.graph import DeployedGraph
from cutlens_training.dataset.folder_names import Part
from cutlens_training.evaluation.fitness import Fitness, assess
from cutlens_training.evaluation.stress import stressed_in_turn
from cutlens_training.runs import Run

_LEAST_CALIBRATED = 192


class Deployment:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.graph = DeployedGraph(run.load_model(), run.settings.input_size)
        # Photos that it never trained on make the best check. Without any, the more the better.
        cut, training = len(run.kept("val")), len(run.kept("train"))
        is_unseen = cut and "val" not in run.trained_on
        self.checked_part: Part = "val" if is_unseen or cut >= training else "train"

    def photos(self, part: Part) -> Iterator[Pixels]:
        return self.run.kept_pixels.each(example.slot for example in self.run.kept(part))

    def truth(self, part: Part) -> list[int]:
        return [example.label for example in self.run.kept(part)]

    def answers(self, part: Part, infer: Infer) -> list[Outputs]:
        return [infer(pixels) for pixels in self.photos(part)]

    @cached_property
    def reference(self) -> list[Outputs]:
        """The float model's answers on the photos that an export is checked on."""
        return self.answers(self.checked_part, self.graph.infer)

    def calibration_photos(self) -> Iterator[Pixels]:
        """Training photos, every other one under other light, so that the ranges cover it.

        A few are shown again, turned: a channel's range on a few photos would clip new ones.
        """
        count = len(self.run.kept("train"))
        turned = (np.rot90(p, turns).copy() for turns in range(4) for p in self.photos("train"))
        for index, pixels in enumerate(islice(turned, max(count, _LEAST_CALIBRATED))):
            yield stressed_in_turn(index // 2, pixels) if (index + index // count) % 2 else pixels

    @cached_property
    def contract(self) -> Contract:
        settings, task, part = self.run.settings, self.run.settings.task, self.checked_part
        groups = (example.group for example in self.run.kept(part))
        return Contract(
            task=TaskNames(name=task.name, en=task.en, zh=task.zh),
            labels=task.labels,
            practice=settings.practice,
            id=settings.id,
            date=self.run.results.finished_at,
            parent=settings.parent,
            input=InputContract(
                size=settings.input_size, fit=task.fit, decode_min_side=DECODE_MIN_SIDE
            ),
            outputs=self.graph.describe_outputs(),
            thresholds=tuple(self.run.results.thresholds or self._format_1_thresholds()),
            check_rules=tuple(self.run.results.check_rules),
            kernel_framing=measure_framing(self.photos(part), groups),
            separations=self.run.results.separations,
        )

    @cached_property
    def fitness(self) -> Fitness:
        run, held_out = self.run, self.run.kept("val")
        return run.results.fitness or assess(
            self.contract, self.reference, held_out, run.audit.examples
        )

    def _format_1_thresholds(self) -> list[Threshold]:
        stressed = (stressed_in_turn(*photo) for photo in enumerate(self.photos("val")))
        answers = list(map(self.graph.infer, stressed))
        return format_1.thresholds(self.reference, answers, self.truth("val"))

    def float_recogniser(self) -> Recogniser:
        return Recogniser(self.contract, self.graph.infer)

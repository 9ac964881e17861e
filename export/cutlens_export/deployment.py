"""A finished run, made ready for any runtime: its graph, its contract and its photos."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from cutlens_export.graph import DeployedGraph
from cutlens_export.manifest import Contract, InputContract, TaskNames
from cutlens_export.recogniser import Recogniser
from cutlens_export.thresholds import fit_thresholds
from cutlens_export.verdict import Outputs
from cutlens_training.dataset.layout import Part
from cutlens_training.photos.decode import DECODE_MIN_SIDE
from cutlens_training.photos.framing import Pixels
from cutlens_training.runs import Run
from cutlens_training.stress import stressed_in_turn
from cutlens_training.trays.kernel_framing import KernelFraming, measure_framing


class Deployment:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.graph = DeployedGraph(run.load_model(), run.settings.input_size)
        self.outputs = self.graph.describe_outputs()

    def photos(self, part: Part) -> Iterator[Pixels]:
        return self.run.kept_pixels.each(sample.slot for sample in self.run.kept(part))

    def truth(self, part: Part) -> list[int]:
        return [sample.label for sample in self.run.kept(part)]

    def answers(self, part: Part, run: Callable[[Pixels], Outputs]) -> list[Outputs]:
        return [run(pixels) for pixels in self.photos(part)]

    @cached_property
    def reference(self) -> list[Outputs]:
        """The float model's answers on the validation photos."""
        return self.answers("val", self.graph.run)

    @cached_property
    def _kernel_framing(self) -> KernelFraming | None:
        groups = (sample.group for sample in self.run.kept("val"))
        return measure_framing(self.photos("val"), groups)

    def contract(self, validation: Sequence[Outputs], run: Callable[[Pixels], Outputs]) -> Contract:
        """With thresholds for the runtime `run`, whose answers `validation` are."""
        stressed = [run(stressed_in_turn(*photo)) for photo in enumerate(self.photos("val"))]
        settings, task = self.run.settings, self.run.settings.task
        return Contract(
            task=TaskNames(name=task.name, en=task.en, zh=task.zh),
            labels=task.labels,
            practice=settings.practice,
            input=InputContract(
                size=settings.input_size, fit=task.fit, decode_min_side=DECODE_MIN_SIDE
            ),
            outputs=self.outputs,
            thresholds=fit_thresholds(validation, stressed, self.truth("val")),
            kernel_framing=self._kernel_framing,
        )

    def float_recogniser(self) -> Recogniser:
        run = self.graph.run
        return Recogniser(self.contract(self.reference, run), run)

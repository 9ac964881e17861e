"""What a variant costs to run: parameters, multiply-adds, and its bundle's size and time."""

import torch
from torch.utils.flop_counter import FlopCounterMode

from cutlens_benchmarks.host import bench_host
from cutlens_core.base_model import Record
from cutlens_core.bundle.archive import read_bundle
from cutlens_core.errors import CheckFailedError
from cutlens_core.progress import note
from cutlens_export.pipeline import export_run
from cutlens_training.models.base import Classifier
from cutlens_training.runs import Run

_TIMED_RUNS = 20


class Costs(Record):
    parameters: int
    multiply_adds: int
    # None if the variant was not exported.
    bundle_bytes: int | None = None
    precision: str | None = None
    milliseconds: float | None = None  # The model alone, on one thread of this computer.


def network_costs(model: Classifier, size: int) -> Costs:
    """Count only what the logits depend on.

    A model also holds what is no part of a study's network: Cutlens's detectors of unfamiliar
    photos, and pretrained layers that it never runs, such as VGG16's fully connected ones.
    """
    parameters = [*model.requires_grad_().parameters()]
    with FlopCounterMode(display=False) as counter:
        logits = model(torch.zeros(1, 3, size, size))
    gradients = torch.autograd.grad(logits.sum(), parameters, allow_unused=True)
    return Costs(
        parameters=sum(each.numel() for each in gradients if each is not None),
        multiply_adds=counter.get_total_flops() // 2,
    )


def measure_costs(run: Run, *, export: bool) -> Costs:
    costs = network_costs(run.load_model(), run.settings.input_size)
    bundle = run.path.with_suffix(".cutlens")
    if export and not bundle.exists():
        try:
            export_run(run, "mobile", bundle, allow_unfit=True)
        except CheckFailedError as error:
            note(f"{run.path} gets no size or time. {error}")
    if not bundle.exists():
        return costs
    times = bench_host(bundle, None, threads=1, runs=_TIMED_RUNS, budget_ms=0)
    measured = {
        "bundle_bytes": bundle.stat().st_size,
        "precision": read_bundle(bundle).manifest.precision,
        "milliseconds": times.model_ms.p50,
    }
    return costs.model_copy(update=measured)

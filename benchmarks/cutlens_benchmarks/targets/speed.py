"""Bundles against their peers, taking turns in one process on one thread."""

import statistics
import time
from argparse import Namespace
from collections import defaultdict

import torch

from cutlens_benchmarks.camera_photo import photo_to_time
from cutlens_benchmarks.targets.routes import Route, cutlens_route, study_route, ultralytics_route
from cutlens_benchmarks.targets.row import Row
from cutlens_core.bundle.archive import read_bundle

_ROUNDS, _CALLS_A_ROUND = 10, 5
_STAGES = {"model": "model", "whole": "JPEG to verdict"}
_STUDY, _YOLO = "the study's route", "YOLO26n-cls"
_TARGETS = {
    ("market", _STUDY, "model"): 1,
    ("arcface-resnet18", _STUDY, "whole"): 3,
    ("phone", _STUDY, "model"): 9,
    ("phone", _STUDY, "whole"): 6,
    ("phone", _YOLO, "model"): 1.7,
    ("phone", _YOLO, "whole"): 4.5,
}


@torch.no_grad()
def measure(arguments: Namespace) -> list[Row]:
    with photo_to_time(arguments.photo) as photo:
        ours = {read_bundle(b).manifest.model: cutlens_route(b, photo) for b in arguments.bundles}
        peers = {_STUDY: study_route(photo)}
        if arguments.ultralytics:
            peers[_YOLO] = ultralytics_route(photo)
        # Last, because Ultralytics sets a number of its own.
        torch.set_num_threads(1)
        ms = _median_ms(ours | peers)
    return [
        Row(f"{name}: {_STAGES[stage]}", value, " ms") for (name, stage), value in ms.items()
    ] + [
        Row(
            f"{name} against {peer}: {words}",
            ms[peer, stage] / ms[name, stage],
            "×",
            at_least=_TARGETS.get((name, peer, stage)),
        )
        for name in ours
        for peer in peers
        for stage, words in _STAGES.items()
    ]


def _median_ms(routes: dict[str, Route]) -> dict[tuple[str, str], float]:
    samples = defaultdict(list)
    for _ in range(_ROUNDS):
        for name, route in routes.items():
            for stage, call in route._asdict().items():
                # Untimed: the route before this one has filled the processor's caches.
                call()
                for _ in range(_CALLS_A_ROUND):
                    started = time.perf_counter()
                    call()
                    samples[name, stage].append(1000 * (time.perf_counter() - started))
    return {key: statistics.median(timings) for key, timings in samples.items()}

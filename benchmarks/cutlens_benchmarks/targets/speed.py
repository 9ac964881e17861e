"""Bundles against their peers, taking turns in one process on one thread."""

import statistics
import time
from argparse import Namespace
from collections import defaultdict

import torch

from cutlens_benchmarks.camera_photo import photo_to_time
from cutlens_benchmarks.targets.accuracy import MAX_MEGABYTES
from cutlens_benchmarks.targets.commands import predict_rows
from cutlens_benchmarks.targets.operators import shares_by_operator
from cutlens_benchmarks.targets.routes import Route, cutlens_route, study_route, ultralytics_routes
from cutlens_benchmarks.targets.row import Row
from cutlens_core.bundle.archive import read_bundle
from cutlens_core.progress import note

_ROUNDS, _CALLS_A_ROUND = 10, 5
_STAGES = {"model": "model", "whole": "JPEG to verdict"}
_OPERATORS_SHOWN = 4
_STUDY, _YOLO, _YOLO_INT8 = "the study's route", "YOLO26n-cls", "YOLO26n-cls in int8"
_HAS_VNNI = torch.cpu._is_vnni_supported()
_TARGETS = {
    ("market", _STUDY, "model"): 2,
    ("arcface-resnet18", _STUDY, "model"): 3.5 if _HAS_VNNI else 2,
    ("arcface-resnet18", _STUDY, "whole"): 3,
    ("hypercolumn-vgg16", _STUDY, "model"): 1 / 1.5 if _HAS_VNNI else 1 / 3,
    ("phone", _STUDY, "model"): 18,
    ("phone", _STUDY, "whole"): 7.5,
    ("phone", _YOLO, "model"): 1.7,
    ("phone", _YOLO, "whole"): 4.5,
    ("phone", _YOLO_INT8, "model"): 1.5,
}


@torch.no_grad()
def measure(arguments: Namespace) -> list[Row]:
    note(f"This processor {'has' if _HAS_VNNI else 'lacks'} VNNI")
    bundles = {read_bundle(path).manifest.model: path for path in arguments.bundles}
    with photo_to_time(arguments.photo) as photo:
        commands = predict_rows(bundles["phone"], photo) if "phone" in bundles else []
        ours = {name: cutlens_route(path, photo) for name, path in bundles.items()}
        peers = {_STUDY: study_route(photo)}
        if arguments.ultralytics:
            peers[_YOLO], peers[_YOLO_INT8] = ultralytics_routes(photo)
        # Last, because Ultralytics sets a number of its own.
        torch.set_num_threads(1)
        ms = _median_ms(ours | peers)
    rows = [Row(f"{name}: {_STAGES[stage]}", value, " ms") for (name, stage), value in ms.items()]
    for name, path in bundles.items():
        for peer, stage in ms:
            target = _TARGETS.get((name, peer, stage))
            if target or peer == _STUDY:
                words = f"{name} against {peer}: {_STAGES[stage]}"
                rows.append(Row(words, ms[peer, stage] / ms[name, stage], "×", at_least=target))
        megabytes = path.stat().st_size / 1e6
        rows.append(Row(f"{name}: bundle", megabytes, " MB", at_most=MAX_MEGABYTES.get(name)))
        shares = list(shares_by_operator(read_bundle(path)).items())[:_OPERATORS_SHOWN]
        rows += [Row(f"{name}: time in {kind}", 100 * share, "%") for kind, share in shares]
    return rows + commands


def _median_ms(routes: dict[str, Route]) -> dict[tuple[str, str], float]:
    samples = defaultdict(list)
    for _ in range(_ROUNDS):
        for name, route in routes.items():
            for stage, call in route._asdict().items():
                if call is None:
                    continue
                # Untimed: the route before this one has filled the processor's caches.
                call()
                for _ in range(_CALLS_A_ROUND):
                    started = time.perf_counter()
                    call()
                    samples[name, stage].append(1000 * (time.perf_counter() - started))
    return {key: statistics.median(timings) for key, timings in samples.items()}

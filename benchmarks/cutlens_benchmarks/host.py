"""`bench host`: timing a bundle on this machine."""

import platform
import time
from pathlib import Path

from cutlens_benchmarks.camera_photo import photo_to_time
from cutlens_benchmarks.timing import Milliseconds, PathTimes
from cutlens_core.text import printable
from cutlens_core.verdicts.recogniser import Recogniser, load_bundle

_WARM_UP_RUNS = 3


class HostTimes(PathTimes):
    machine: str


def bench_host(
    bundle: Path, photo: Path | None, *, threads: int, runs: int, budget_ms: float
) -> HostTimes:
    started = time.perf_counter()
    recogniser = load_bundle(bundle, threads)
    load_ms = 1000 * (time.perf_counter() - started)
    with photo_to_time(photo) as path:
        timings = [_time_once(recogniser, path) for _ in range(_WARM_UP_RUNS + runs)]
    decode, model = zip(*timings[_WARM_UP_RUNS:], strict=True)
    return HostTimes(
        machine=f"{platform.system()} {platform.machine()}",
        threads=threads,
        runs=runs,
        photo=printable(path.name),
        load_ms=load_ms,
        first_ms=sum(timings[0]),
        decode_ms=Milliseconds.of(decode),
        model_ms=Milliseconds.of(model),
        total_ms=Milliseconds.of([sum(timing) for timing in timings[_WARM_UP_RUNS:]]),
        budget_ms=budget_ms,
    )


def _time_once(recogniser: Recogniser, photo: Path) -> tuple[float, float]:
    started = time.perf_counter()
    pixels = recogniser.read(photo)
    decoded = time.perf_counter()
    recogniser.judge(pixels)
    return 1000 * (decoded - started), 1000 * (time.perf_counter() - decoded)

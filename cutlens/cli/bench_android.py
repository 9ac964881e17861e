"""`cutlens bench android`"""

import tempfile
from argparse import Namespace
from pathlib import Path

from cutlens.cli.output import say, say_json, say_table
from cutlens_benchmarks.android.adb import choose_device
from cutlens_benchmarks.android.app_run import BENCH_APPLICATION_ID
from cutlens_benchmarks.android.bench import AndroidTimes, bench_android
from cutlens_benchmarks.android.reports import summary, write_error_reports, write_reports
from cutlens_benchmarks.camera_photo import photo_to_time
from cutlens_export.android.apk import build_apk
from cutlens_export.android.project import APPLICATION_ID
from cutlens_export.android.runtime import find_runtime
from cutlens_export.android.signing import signing_key
from cutlens_export.android.tools import require_tools
from cutlens_export.bundle import read_bundle
from cutlens_training.errors import InputError
from cutlens_training.progress import note


def run(arguments: Namespace) -> int:
    write_error_reports(arguments.out, "The benchmark did not finish.")
    try:
        times = _measure(arguments)
    except Exception as error:
        write_error_reports(arguments.out, str(error))
        raise
    write_reports(arguments.out, times)
    if arguments.json:
        say_json(times.model_dump())
    else:
        say("\n".join(summary(times)))
        say_table(times.table())
    note(f"Reports: {arguments.out / 'bench-android'}.json, .md and .xml")
    times.require_passed()
    return 0


def _measure(arguments: Namespace) -> AndroidTimes:
    read_bundle(arguments.bundle)
    device = choose_device(arguments.serial)
    with tempfile.TemporaryDirectory() as folder, photo_to_time(arguments.photo) as photo:
        apk, package = arguments.apk, APPLICATION_ID
        if apk is None:
            apk, package = Path(folder) / "benchmark.apk", BENCH_APPLICATION_ID
            require_tools()
            build_apk([], apk, find_runtime(arguments.runtime), signing_key(), package)
        elif not apk.is_file():
            raise InputError(f"{apk}: does not exist")
        return bench_android(
            device,
            apk,
            package,
            arguments.bundle,
            photo,
            threads=arguments.threads,
            runs=arguments.runs,
            budget_ms=arguments.budget_ms,
            timeout=arguments.timeout,
        )

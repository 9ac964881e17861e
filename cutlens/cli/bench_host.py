"""`cutlens bench host`"""

from argparse import Namespace

from cutlens.cli.output import say, say_json, say_table
from cutlens_benchmarks.host import bench_host


def run(arguments: Namespace) -> int:
    times = bench_host(
        arguments.bundle,
        arguments.photo,
        threads=arguments.threads,
        runs=arguments.runs,
        budget_ms=arguments.budget_ms,
    )
    if arguments.json:
        say_json(times.model_dump())
    else:
        say(f"On this computer ({times.machine}), not a phone")
        say(times.conditions())
        say_table(times.table())
    times.require_passed()
    return 0

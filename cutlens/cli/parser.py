"""Every command's options. Each names the module beside this one that runs it."""

from argparse import ArgumentParser, ArgumentTypeError, _SubParsersAction
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import TypeAlias

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"

_TASK_HELP = "a built-in task, a name of your own, or a task's TOML file"
# Each export's summary, and its precisions besides `auto`.
_EXPORTS = {
    "mobile": ("write a checked .cutlens bundle", ["int8", "fp32"]),
    "torchscript": ("write a checked .pt, and a .ptl for the lite interpreter", ["fp32"]),
    "executorch": ("write a checked, bare .pte", ["int8", "fp32"]),
    "onnx": ("write a checked .onnx", ["int8", "fp32"]),
    "coreml": ("write a Core ML .mlpackage, which is run only on macOS", ["int8", "fp16"]),
}
_RUNTIME_HELP = "ExecuTorch's Android library; default: fetched with Maven"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="cutlens",
        description="From a folder of photos to a checked classifier on a phone.",
        epilog="Exit status: 0 done, 1 a check failed, 2 bad input or usage.",
    )
    parser.add_argument("--version", action="version", version=f"cutlens {version('cutlens')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = _command(commands, "demo", "train, export, predict and bench on generated pictures")
    demo.add_argument("--out", type=Path, default=Path("cutlens-demo"), metavar="DIR")
    _command(commands, "tasks", "list the built-in tasks and their labels")
    _add_audit(commands)
    _add_train(commands)
    formats = _family(commands, "export", "make a file to deploy", "FORMAT")
    _add_exports(formats)
    _add_apk(formats)
    _add_predict(commands)
    _add_crops(commands)
    _add_evaluate(commands)
    _add_serve(commands)
    _add_bench(_family(commands, "bench", "time a bundle from photo to verdict", "WHERE"))
    return parser


def _add_audit(commands: Commands) -> None:
    audit = _command(commands, "audit", "check a folder of photos before training")
    audit.add_argument("photos", type=Path, metavar="PHOTOS")
    audit.add_argument("--task", default="photos", metavar="NAME", help=_TASK_HELP)
    _add_json(audit)


def _add_train(commands: Commands) -> None:
    train = _command(commands, "train", "train a model on one folder of photos for each label")
    train.add_argument("photos", type=Path, metavar="PHOTOS")
    train.add_argument("--task", required=True, metavar="NAME", help=_TASK_HELP)
    train.add_argument("--model", metavar="NAME", help="such as phone; default: the task's")
    train.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="one of the model's own settings, such as attention=first",
    )
    train.add_argument("--epochs", type=_whole(1, 10_000), metavar="N", help="default: the model's")
    train.add_argument("--seed", type=_whole(0, 2**32 - 1), metavar="N", help="default: 0")
    train.add_argument("--fit", choices=["crop", "pad"], help="pad when the whole shape matters")
    train.add_argument("--out", type=Path, metavar="RUN", help="default: a new folder in runs/")
    train.add_argument("--resume", action="store_true", help="go on with an interrupted run")
    start = train.add_mutually_exclusive_group()
    start.add_argument("--weights", type=Path, metavar="FILE", help="local pretrained safetensors")
    start.add_argument("--from-scratch", action="store_true", help="use no pretrained weights")
    teacher = train.add_mutually_exclusive_group()
    teacher.add_argument("--teacher-weights", type=Path, metavar="FILE", help="local DINOv2-small")
    teacher.add_argument("--no-teacher", action="store_true", help="learn from the labels alone")


def _add_exports(formats: Commands) -> None:
    for name, (summary, precisions) in _EXPORTS.items():
        module = "export_mobile" if name == "mobile" else "export_format"
        export = _command(formats, name, summary, module)
        export.set_defaults(format=name)
        export.add_argument("--task", metavar="NAME", help="take this task's newest finished run")
        export.add_argument("--run", type=Path, metavar="RUN", help="take this run")
        export.add_argument(
            "--out", type=Path, metavar="PATH", help="default: named after the task"
        )
        export.add_argument(
            "--precision",
            choices=["auto", *precisions],
            default="auto",
            help="auto (the default) takes the smallest that passes the checks",
        )


def _add_apk(formats: Commands) -> None:
    apk = _command(formats, "apk", "build the Android app with bundles inside", "export_apk")
    apk.add_argument("bundles", type=Path, nargs="*", metavar="BUNDLE")
    apk.add_argument("--out", type=Path, default=Path("cutlens.apk"), metavar="FILE")
    apk.add_argument(
        "--keystore", type=Path, metavar="FILE", help="default: a key made once for you"
    )
    apk.add_argument("--key-alias", metavar="NAME", help="which of the keystore's keys")
    apk.add_argument("--runtime", type=Path, metavar="AAR", help=_RUNTIME_HELP)
    apk.add_argument(
        "--allow-missing-runtime",
        action="store_true",
        help="if ExecuTorch can't be fetched, build an APK that gives no verdicts",
    )


def _add_predict(commands: Commands) -> None:
    predict = _command(commands, "predict", "give a verdict on each photo")
    predict.add_argument("bundle", type=Path, metavar="BUNDLE")
    predict.add_argument("photos", type=Path, nargs="+", metavar="PHOTO_OR_FOLDER")
    predict.add_argument(
        "--expect", metavar="LABEL", help="exit 1 unless all are recognised as this"
    )
    predict.add_argument(
        "--explain", type=Path, metavar="DIR", help="save each heat map, or each marked tray"
    )
    kind = predict.add_mutually_exclusive_group()
    kind.add_argument("--sample", action="store_true", help="one joint verdict for all the photos")
    kind.add_argument("--tray", action="store_true", help="find and judge each kernel")
    _add_cutting(predict)
    predict.add_argument("--sound", metavar="LABEL", help="a tray's label that is not a defect")
    predict.add_argument("--csv", type=Path, metavar="FILE", help="also write a spreadsheet")
    _add_json(predict)


def _add_crops(commands: Commands) -> None:
    crops = _command(commands, "crops", "write out each kernel of tray photos, for labelling")
    crops.add_argument("photos", type=Path, nargs="+", metavar="PHOTO_OR_FOLDER")
    crops.add_argument("--out", type=Path, default=Path("crops"), metavar="DIR")
    crops.add_argument(
        "--like", type=Path, metavar="BUNDLE", help="frame them like this model's training kernels"
    )
    _add_cutting(crops)


def _add_cutting(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--frame",
        type=_whole(8, 4000),
        metavar="PIXELS",
        help="where size counts: the side of one training photo, in the tray photo's pixels",
    )
    parser.add_argument("--grid", metavar="ROWSxCOLUMNS", help="a tray with a pit for each kernel")
    parser.add_argument(
        "--grid-box", metavar="L,T,R,B", help="where the grid lies, as shares; default: 0,0,1,1"
    )


def _add_serve(commands: Commands) -> None:
    serve = _command(commands, "serve", "run the upload page on this computer")
    serve.add_argument("bundles", type=Path, nargs="+", metavar="BUNDLE")
    serve.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this computer only")
    serve.add_argument("--port", type=_whole(0, 65_535), default=8000, help="default: 8000")
    serve.add_argument(
        "--max-upload-mb", type=_whole(1, 2000), default=100, metavar="MB", help="default: 100"
    )


def _add_evaluate(commands: Commands) -> None:
    evaluate = _command(commands, "evaluate", "measure a model on labelled photos")
    evaluate.add_argument("model", type=Path, metavar="RUN_OR_BUNDLE")
    evaluate.add_argument("photos", type=Path, metavar="PHOTOS")
    evaluate.add_argument(
        "--stress", action="store_true", help="also under other light and cameras"
    )
    _add_json(evaluate)


def _add_bench(places: Commands) -> None:
    _add_timing(_command(places, "host", "time a bundle on this machine", "bench_host"), threads=1)

    android = _command(places, "android", "time the app on a device, over adb", "bench_android")
    # As many as the app uses.
    _add_timing(android, threads=2)
    android.add_argument("--serial", help="which of several devices")
    android.add_argument(
        "--out", type=Path, default=Path("bench-results"), metavar="DIR", help="for the reports"
    )
    android.add_argument(
        "--timeout", type=_whole(1, 86_400), default=300, metavar="SECONDS", help="default: 300"
    )
    app = android.add_mutually_exclusive_group()
    app.add_argument("--apk", type=Path, metavar="FILE", help="install and time this Cutlens APK")
    app.add_argument("--runtime", type=Path, metavar="AAR", help=_RUNTIME_HELP)


def _add_timing(parser: ArgumentParser, threads: int) -> None:
    parser.add_argument("bundle", type=Path, metavar="BUNDLE")
    parser.add_argument(
        "--photo", type=Path, metavar="FILE", help="default: a generated 12 MP JPEG"
    )
    parser.add_argument(
        "--threads", type=_whole(1, 64), default=threads, metavar="N", help=f"default: {threads}"
    )
    parser.add_argument("--runs", type=_whole(1, 1000), default=30, metavar="N", help="default: 30")
    parser.add_argument(
        "--budget-ms",
        type=_milliseconds,
        default=300,
        metavar="MS",
        help="exit 1 if the total's p95 is over this (default: 300)",
    )
    _add_json(parser)


def _command(commands: Commands, name: str, summary: str, module: str = "") -> ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(module=module or name)
    return parser


def _family(commands: Commands, name: str, summary: str, metavar: str) -> Commands:
    return _command(commands, name, summary).add_subparsers(required=True, metavar=metavar)


def _add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _whole(lowest: int, highest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not lowest <= int(text) <= highest:
            raise ArgumentTypeError(f"must be from {lowest} to {highest}")
        return int(text)

    return number


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError("must be NAME=VALUE")
    return name, value


def _milliseconds(text: str) -> float:
    try:
        if 0 <= float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError("must be a number of milliseconds")

"""Where the app's sources are, and what its Gradle files declare."""

import tomllib
from functools import cache
from pathlib import Path

from cutlens_training.errors import InputError

APPLICATION_ID = "org.cutlens.app"
ANDROID_APP = Path(__file__).resolve().parents[3] / "android-app"
MAIN = ANDROID_APP / "app" / "src" / "main"


@cache
def catalogue() -> dict[str, dict[str, str]]:
    path = ANDROID_APP / "gradle" / "libs.versions.toml"
    if not path.is_file():
        raise InputError(
            "Building an APK needs the app's sources in android-app/. "
            "Install Cutlens from a clone, with `make install`."
        )
    return tomllib.loads(path.read_text("utf-8"))


def version(name: str) -> str:
    return catalogue()["versions"][name]


def library(name: str) -> str:
    return catalogue()["libraries"][name]

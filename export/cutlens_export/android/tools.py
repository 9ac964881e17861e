"""Finding and running the programs that an APK build needs."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from platformdirs import user_cache_path

from cutlens_core.errors import CheckFailedError, InputError

_DEBIAN_PACKAGES = {
    "java": "default-jdk-headless",
    "javac": "default-jdk-headless",
    "keytool": "default-jdk-headless",
    "mvn": "maven",
    "aapt2": "aapt",
    "zipalign": "zipalign",
    "apksigner": "apksigner",
}
_DEBIAN_FRAMEWORK = Path("/usr/share/android-framework-res/framework-res.apk")


def cache_folder() -> Path:
    return user_cache_path("cutlens", ensure_exists=True)


def require_tools() -> None:
    missing = {name: package for name, package in _DEBIAN_PACKAGES.items() if not find_tool(name)}
    if not framework_resources().exists():
        missing["Android's framework resources"] = "android-framework-res"
    if missing:
        packages = " ".join(dict.fromkeys(missing.values()))
        raise InputError(
            f"Building an APK needs {', '.join(missing)}. On Debian or Ubuntu: "
            f"`sudo apt-get install {packages}`. Elsewhere install JDK 17 and Maven, and set "
            "ANDROID_HOME to an Android SDK with build-tools and a platform."
        )


def find_tool(name: str) -> str | None:
    folders = [*_in_sdk("build-tools/*"), *_in_sdk("platform-tools")]
    return shutil.which(name) or shutil.which(name, path=class_path(folders))


def framework_resources() -> Path:
    return next(iter(_in_sdk("platforms/android-*/android.jar")), _DEBIAN_FRAMEWORK)


def class_path(paths: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, paths))


def run_tool(name: str, *arguments: object, doing: str, env: dict[str, str] | None = None) -> str:
    finished = subprocess.run(
        [find_tool(name) or name, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        env=os.environ | (env or {}),
        check=False,
    )
    if finished.returncode:
        lines = [line for line in finished.stdout.splitlines() if not line.startswith("\tat ")]
        raise CheckFailedError("\n".join([f"{doing} failed:", *lines[-40:]]))
    return finished.stdout


def run_java(jars: Iterable[Path], main: object, *arguments: object, doing: str) -> str:
    # These programs run for seconds, so the optimising compiler only costs time.
    options = ("-Xmx2g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", class_path(jars))
    return run_tool("java", *options, main, *arguments, doing=doing)


def _in_sdk(pattern: str) -> list[Path]:
    """Newest first."""
    sdk = os.environ.get("ANDROID_HOME")
    return sorted(Path(sdk).glob(pattern), reverse=True) if sdk else []

"""Building the app and its Kotlin tests for Robolectric, over the wheel's ExecuTorch runtime."""

import shutil
import zipfile
from pathlib import Path

from cutlens_export.android.compiling import (
    android_classes,
    compile_java,
    compile_kotlin,
    kotlin_library,
)
from cutlens_export.android.maven import fetch, fetch_one
from cutlens_export.android.project import ANDROID_APP, MAIN, library
from cutlens_export.android.resources import link_resources
from cutlens_export.android.tools import class_path
from native import WHEEL, compile_against

STAND_INS = ANDROID_APP / "stand-ins"
TESTS = ANDROID_APP / "app/src/test"
CLASSES = sorted(path.stem for path in TESTS.rglob("*Test.kt") if path.stem != "AppTest")


def build_for_jvm(work, built_in_bundle):
    """Returns the command that runs JUnit, to which the test classes' names are added."""
    classes = work / "classes"
    classes.mkdir()
    resources, r_java = link_resources(work)
    with zipfile.ZipFile(resources, "a") as apk:
        apk.write(built_in_bundle, "assets/models/000.cutlens")
    config = classes / "com/android/tools/test_config.properties"
    config.parent.mkdir(parents=True)
    config.write_text(
        f"android_merged_manifest={work / 'AndroidManifest.xml'}\n"
        f"android_resource_apk={resources}\nandroid_custom_package=org.cutlens.app\n"
    )
    libraries = fetch(
        library("robolectric"),
        library("junit"),
        exclude=("androidx.test", "androidx.test.espresso"),
    )
    compile_java([r_java], [], classes)
    sources = [path for folder in (MAIN, TESTS, STAND_INS) for path in folder.rglob("*.kt")]
    compile_kotlin(sources, libraries, classes)
    _compile_jni(work / "libexecutorch_stand_in.so")
    sdk = fetch_one("org.robolectric:android-all-instrumented:15-robolectric-14663667-2-i7")
    return [
        "java",
        # A small phone's heap could not hold a whole 200 MP photo either.
        "-Xmx700m",
        "-XX:TieredStopAtLevel=1",
        # That flag alone shrinks the code cache to 48 MB, which Robolectric fills.
        "-XX:ReservedCodeCacheSize=160m",
        "-XX:+UseSerialGC",
        "--add-opens=java.base/java.io=ALL-UNNAMED",
        "-Drobolectric.offline=true",
        f"-Drobolectric.dependency.dir={sdk.parent}",
        f"-Djava.library.path={work}",
        f"-Dcutlens.fixtures={work / 'fixtures'}",
        f"-Dcutlens.outputs={work / 'outputs'}",
        "-cp",
        class_path([classes, kotlin_library(), *libraries, android_classes()]),
        "org.junit.runner.JUnitCore",
    ]


def _compile_jni(out):
    jdk = Path(shutil.which("javac")).resolve().parents[1]
    options = ("-shared", "-fPIC", f"-I{jdk / 'include'}", f"-I{jdk / 'include/linux'}")
    compile_against(WHEEL, STAND_INS / "executorch/module_jni.cpp", out, *options)

import os
import re
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from helpers import rewrite_bundle

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="package")
def server(bundle, kernel_bundle, tmp_path_factory):
    """The real command, on a free loopback port, with a folder of its own to leave nothing in."""
    folder = tmp_path_factory.mktemp("server")
    labels = [{"name": name, "en": f"{MARKUP}{name}"} for name in "abc"]
    odd = tmp_path_factory.mktemp("odd") / "odd.cutlens"
    rewrite_bundle(
        bundle,
        odd,
        {"task": {"name": "odd", "en": MARKUP, "zh": "odd"}, "labels": labels, "practice": True},
    )
    command = [sys.executable, "-m", "cutlens", "serve", bundle, kernel_bundle, odd]
    with subprocess.Popen(
        [*command, "--port", "0", "--max-upload-mb", "5"],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())[0]
            yield SimpleNamespace(url=url, folder=folder, markup=MARKUP)
            process.send_signal(signal.SIGINT)
            [said] = process.communicate(timeout=30)[1].splitlines()
            assert (said.startswith("Practice model"), process.returncode) == (True, 0)
        finally:
            process.kill()

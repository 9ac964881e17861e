"""ExecuTorch's own aarch64 build, under qemu."""

import math
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np

from cutlens_core.bundle.engine import RUNTIME_VERSION
from native import compile_against


def build_runner(folder):
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
    platform = ["--only-binary", ":all:", "--platform", "manylinux_2_28_aarch64"]
    subprocess.run([*download, *platform, f"executorch=={RUNTIME_VERSION}"], check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wanted = ("executorch/lib/", "executorch/include/")
        wheel.extractall(folder, [name for name in wheel.namelist() if name.startswith(wanted)])
    source, compiler = Path(__file__).with_name("runner.cpp"), "aarch64-linux-gnu-g++"
    compile_against(folder / "executorch", source, folder / "runner", compiler=compiler)


def run_on(processor, folder, program, manifest, photos):
    """Each photo's outputs, by name."""
    qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", processor]
    command = [*qemu, folder / "runner", program, str(manifest.input.size)]
    done = subprocess.run(command, input=b"".join(map(bytes, photos)), capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")[-2000:]
    names = [output.name for output in manifest.outputs]
    ends = np.cumsum([math.prod(output.shape) for output in manifest.outputs])
    rows = np.frombuffer(done.stdout, np.float32).reshape(len(photos), ends[-1])
    return [dict(zip(names, np.split(row, ends[:-1]), strict=True)) for row in rows]

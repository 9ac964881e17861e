"""Small jars and native libraries to build APKs from."""

import subprocess
import zipfile


def tool(*words):
    return subprocess.check_output(list(map(str, words)), text=True, errors="replace")


def jar_of(classes, out, pattern="**/*.class"):
    with zipfile.ZipFile(out, "w") as jar:
        for path in classes.glob(pattern):
            jar.write(path, path.relative_to(classes))
    return out


def native_library(folder, page_size):
    (folder / "empty.c").write_text("int nothing;")
    tool(
        "gcc",
        "-shared",
        f"-Wl,-z,max-page-size={page_size}",
        folder / "empty.c",
        "-o",
        folder / "a.so",
    )
    return (folder / "a.so").read_bytes()

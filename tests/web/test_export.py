import io
import shutil
import tarfile

import pytest

from cutlens_benchmarks.browser import Host
from cutlens_core.errors import InputError
from cutlens_export.web import folder as web_folder
from cutlens_export.web import runtime
from cutlens_export.web.site import site_files

TARBALL = f"{runtime.PACKAGE}-{runtime.VERSION}.tgz"


def write_package(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for ours, data in files.items():
            member = tarfile.TarInfo(f"package/dist/{runtime._FILES[ours][0]}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return path


@pytest.fixture
def library(site, tmp_path, monkeypatch):
    """The runtime's files, with an empty cache and no settings of npm's."""
    files = runtime.runtime_files(None)
    monkeypatch.setattr(runtime, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(runtime.os, "environ", {"npm_config_userconfig": str(tmp_path / "own")})
    monkeypatch.chdir(tmp_path)
    return files


def test_the_runtime_is_fetched_once_from_npms_registry_and_checked(library, tmp_path):
    package = tmp_path / "www/npm" / runtime.PACKAGE / "-" / TARBALL
    with Host(tmp_path / "www") as host:
        (tmp_path / "own").write_text(f"registry={host.url}elsewhere")
        with pytest.raises(InputError, match=r"\(404\).*--runtime"):
            runtime.runtime_files(None)
        (tmp_path / ".npmrc").write_text(
            f'; registry=x\n@a:registry=y\nregistry = "{host.url}npm/"\r\n'
        )
        write_package(package, library | {"ort.js": b"changed"})
        with pytest.raises(InputError, match="wrong checksum"):
            runtime.runtime_files(None)
        write_package(package, library)
        assert runtime.runtime_files(None) == runtime.runtime_files(None) == library
        assert len(host.asked) == 3
    runtime.os.environ["NPM_CONFIG_REGISTRY"] = host.url
    assert runtime.registry() == host.url.rstrip("/")


def test_a_copy_of_the_runtime_can_be_given(library, tmp_path):
    package = write_package(tmp_path / "a.tgz", library)
    shutil.unpack_archive(package, tmp_path / "unpacked", filter="data")
    assert runtime.runtime_files(package) == runtime.runtime_files(tmp_path / "unpacked") == library
    package.write_bytes(package.read_bytes()[:9999])
    with pytest.raises(InputError, match=r"a\.tgz: is damaged"):
        runtime.runtime_files(package)


def test_an_earlier_export_is_kept_and_other_files_are_left_alone(site, model, tmp_path):
    out = shutil.copytree(site, tmp_path / "web")
    (out / "CNAME").write_text("mine")
    for models in ([model], [model, model]):
        files = site_files(models, runtime.runtime_files(None))
        web_folder._publish(files, out, web_folder._earlier_export(out))
        assert len([*tmp_path.iterdir()]) == len(models)
    assert {p.relative_to(out).as_posix() for p in out.rglob("*") if p.is_file()} == {
        *files,
        "CNAME",
    }
    assert (
        next(tmp_path.glob("web.*/release.json")).read_bytes()
        == (site / "release.json").read_bytes()
    )


def test_what_cannot_be_exported_is_refused_first(cli, phone_bundle, tmp_path):
    run = phone_bundle.with_name("run")
    (tmp_path / "index.html").write_text("mine")
    for words, cause in {
        ("--run", run, "--out", "."): "its own index.html",
        ("--run", run, "--run", shutil.copytree(run, tmp_path / "copy")): "both for 'x'",
        ("--run", run, "--precision", "fp16"): "no precision",
        (): "--task or --run",
    }.items():
        done = cli("export", "web", *words)
        assert (done.status, cause in done.err) == (2, True), done.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "index.html"]

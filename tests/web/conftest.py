import json
import shutil
from types import SimpleNamespace

import pytest
from PIL import Image, ImageEnhance

from cutlens_benchmarks.browser import PHONE, Host, chromium, fake_camera, open_app, write_film
from cutlens_core.bundle.manifest import Metadata, Probe
from cutlens_export.web.runtime import runtime_files
from cutlens_export.web.site import WebModel, site_files
from cutlens_training.dataset.practice import write_practice_photos

# Tests reach this computer under this name too, where a browser grants less.
PLAIN_HTTP = "market.test"


@pytest.fixture(scope="package")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unseen")
    write_practice_photos(folder, pieces=1, shots=1, seed=7)
    return {path.parts[-3]: path for path in folder.rglob("*.jpg")}


@pytest.fixture(scope="module")
def browser(photos, tmp_path_factory):
    """Its camera shows goods in the dark for a second, and then in the light for three."""
    goods, film = Image.open(photos["striped"]), tmp_path_factory.mktemp("film") / "film.y4m"
    write_film(film, [ImageEnhance.Brightness(goods).enhance(0.1)] * 30 + [goods] * 90)
    with chromium(*fake_camera(film), f"--host-resolver-rules=MAP {PLAIN_HTTP} 127.0.0.1") as made:
        yield made


@pytest.fixture(scope="package")
def model(site):
    [fields] = json.loads((site / "release.json").read_bytes())["models"]
    onnx = (site / fields["file"]).read_bytes()
    return WebModel(Metadata.model_validate(fields), Probe.model_validate(fields["probe"]), onnx)


@pytest.fixture
def host(site, tmp_path):
    """Serves the export under a sub-path. `publish` puts other models in its place."""
    folder = shutil.copytree(site, tmp_path / "www/市场 1/app")

    def publish(*models, change=lambda files: files):
        shutil.rmtree(folder)
        for name, data in change(site_files(models, runtime_files(None))).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)

    with Host(tmp_path / "www") as server:
        url = f"{server.url}%E5%B8%82%E5%9C%BA%201/app/"
        plain = url.replace("localhost", PLAIN_HTTP)
        yield SimpleNamespace(url=url, plain_url=plain, server=server, publish=publish)


@pytest.fixture
def new_phone(browser, host):
    """No script may fail, and no request may leave the app's folder."""
    faults, contexts = [], []

    def make(opens=True, **options):
        contexts.append(context := browser.new_context(**{"locale": "en-GB", **PHONE, **options}))
        context.set_default_timeout(20_000)
        own = (host.url, host.plain_url, "blob:")
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
        return open_app(context, host.url, "王 017") if opens else context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_phone):
    return new_phone(timezone_id="Asia/Shanghai")

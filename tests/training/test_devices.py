from unittest.mock import Mock

import pytest
import torch

from cutlens_training import devices


@pytest.fixture(autouse=True)
def forget_the_choice():
    devices._usable_device.cache_clear()
    yield
    devices._usable_device.cache_clear()


@pytest.mark.parametrize("asked", [None, "cuda"])
def test_a_card_with_no_kernels_gives_way_to_the_processor_with_one_note(asked, monkeypatch, capfd):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("cuda"))
    error = RuntimeError("CUDA error: no kernel image is available for execution on the device")
    monkeypatch.setattr(torch, "ones", Mock(side_effect=error))
    with devices.using_device(asked):
        assert devices.current_device().type == "cpu"
    assert capfd.readouterr().err.count("no kernel image") == 1


def test_the_processor_can_be_chosen_over_a_card(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("meta"))
    monkeypatch.setattr(torch, "ones", Mock())
    with devices.using_device("CPU"):
        assert devices.current_device().type == "cpu"
    assert devices.current_device().type == "meta"


@pytest.mark.parametrize(("name", "cause"), [("xpu", "not available"), ("gpu", "not a device")])
def test_a_device_that_is_not_there_is_refused(cli, name, cause):
    refused = cli("train", "photos", "--task", "x", "--device", name)
    assert refused.status == 2 and cause in refused.err

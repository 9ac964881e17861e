import torch

from cutlens_export.deployment import Deployment
from cutlens_export.quantization.nodes import convolutions_of, exported
from cutlens_export.quantization.plan import Budget, layers_to_round
from cutlens_export.quantization.sensitivity import Layer, Rounding, measure_roundings


def test_a_layer_with_an_outlying_channel_is_found(run):
    deployment = Deployment(run)
    block = deployment.graph.model.backbone.layer1[0]
    # One channel between conv1 and conv2 becomes huge, and is then ignored.
    block.bn1.weight.data[0] *= 1000
    block.bn1.bias.data[0] += 1000
    block.conv2[0].weight.data[0] *= 0
    photos = torch.from_numpy(run.kept_pixels.read(range(4))).split(1)
    module = exported(deployment.graph)
    roundings = measure_roundings(module, convolutions_of(module), photos)
    worst = max(roundings, key=lambda rounding: rounding.noise)
    assert {layer.weights for layer in worst.layers} == {block.conv1.weight.numel(), 64 * 9}


def in_float(budget, *roundings):
    layers = {layer for rounding in roundings for layer in rounding[1:]}
    rounded = layers_to_round([Rounding(frozenset(own), n) for n, *own in roundings], budget)
    return {layer.name for layer in layers - rounded}


QUIET, NOISY = Layer("quiet", 10, 10), Layer("noisy", 10, 10)
BIG, SLOW = Layer("big", 970, 10), Layer("slow", 10, 970)


def test_the_noisiest_layers_stay_in_float_within_both_budgets():
    roundings = (1e-6, QUIET), (0.1, NOISY), (0.01, BIG), (0.01, SLOW)
    assert in_float(Budget(0.015, 0.015), *roundings) == {"noisy"}
    assert in_float(Budget(0.98, 0.025), *roundings) == {"noisy", "big"}
    assert in_float(Budget(0.025, 0.98), *roundings) == {"noisy", "slow"}


def test_a_tensor_is_spared_only_with_its_writer_and_its_reader():
    roundings = (0.1, NOISY, BIG), (1e-6, QUIET), (0, SLOW), (0, NOISY)
    assert in_float(Budget(0.015, 0.015), *roundings) == {"quiet"}
    assert in_float(Budget(0.98, 0.025), *roundings) == {"noisy", "big"}

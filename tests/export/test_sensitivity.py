import torch

from cutlens_export.deployment import Deployment
from cutlens_export.quantization.nodes import exported
from cutlens_export.quantization.plan import Budget, float_layers
from cutlens_export.quantization.sensitivity import Layer, measure_layers


def test_a_layer_with_an_outlying_channel_is_found(run):
    deployment = Deployment(run)
    block = deployment.graph.model.backbone.layer1[0]
    # One channel between conv1 and conv2 becomes huge, and is then ignored.
    block.bn1.weight.data[0] *= 1000
    block.bn1.bias.data[0] += 1000
    block.conv2[0].weight.data[0] *= 0
    photos = torch.from_numpy(run.kept_pixels.read(range(4))).split(1)
    layers = measure_layers(exported(deployment.graph), photos)
    worst = sorted(layers, key=lambda layer: -layer.noise)[:2]
    assert {layer.weights for layer in worst} == {block.conv1.weight.numel(), 64 * 9}


def test_the_noisiest_layers_stay_in_float_within_both_budgets():
    layers = [
        Layer("quiet", 1e-6, 10, 10),
        Layer("noisy", 0.1, 10, 10),
        Layer("big", 0.01, 970, 10),
        Layer("slow", 0.01, 10, 970),
        Layer("addition", 1e-9, 0, 0),
    ]
    assert float_layers(layers, Budget(0.015, 0.015)) == {"noisy", "addition"}
    assert float_layers(layers, Budget(0.98, 0.025)) == {"noisy", "big", "addition"}
    assert float_layers(layers, Budget(0.025, 0.98)) == {"noisy", "slow", "addition"}

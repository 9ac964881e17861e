import torch

from cutlens_export.deployment import Deployment
from cutlens_export.quantization.plan import layers_to_keep_in_float
from cutlens_export.quantization.sensitivity import Layer, measure_layers


def test_a_layer_with_an_outlying_channel_is_found(run):
    deployment = Deployment(run)
    block = deployment.graph.model.backbone.layer1[0]
    # One channel between conv1 and conv2 becomes huge, and is then ignored.
    block.bn1.weight.data[0] *= 1000
    block.bn1.bias.data[0] += 1000
    block.conv2[0].weight.data[0] *= 0
    photos = torch.from_numpy(run.kept_pixels.read(range(4)))
    worst = sorted(measure_layers(deployment.graph, photos), key=lambda layer: -layer.noise)[:2]
    assert {layer.weights for layer in worst} == {block.conv1.weight.numel(), 64 * 9}


def test_layers_stay_in_float_only_until_the_noise_is_low_and_within_the_budget():
    layers = [
        Layer("quiet", 1e-6, 10, 10),
        Layer("noisy", 0.1, 10, 10),
        Layer("big", 0.01, 999, 10),
    ]
    assert layers_to_keep_in_float(layers, noise=1, max_weights=9999) == set()
    assert layers_to_keep_in_float(layers, noise=0.01, max_weights=9999) == {"noisy", "big"}
    assert "big" not in layers_to_keep_in_float(layers, noise=0.01, max_weights=100)

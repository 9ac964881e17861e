import pytest
import torch

from cutlens_core.bundle.engine import ExecuTorchEngine
from cutlens_export.graph import DeployedGraph, infer_with
from cutlens_export.lowering import lower
from cutlens_export.quantization.nodes import is_convolution
from cutlens_export.quantization.rounding import round_layers, round_weights
from cutlens_export.quantization.xnnpack import quantize
from cutlens_training.models import MODELS


def rounded(layer, photos):
    module = torch.export.export(layer, (photos[0],)).module()
    round_layers(module, [*filter(is_convolution, module.graph.nodes)], photos)
    return module


@torch.no_grad()
def test_corrected_biases_leave_each_channels_mean_where_it_was():
    torch.manual_seed(0)
    photos = torch.rand(4, 64, 5, 5) + 3
    layer = torch.nn.Conv2d(64, 8, 3, padding=1, groups=2)

    def shift(bias):
        outputs = torch.conv2d(photos, round_weights(layer.weight), bias, padding=1, groups=2)
        return (outputs - layer(photos)).mean((0, 2, 3)).abs().max()

    assert shift(rounded(layer, photos.split(1)).bias) < 0.01 * shift(layer.bias)


@pytest.mark.parametrize("options", [{}, {"stride": 2, "padding": 1}, {"dilation": 2}])
@torch.no_grad()
def test_weights_rounded_together_do_better_on_new_photos_and_lie_on_the_steps(options):
    torch.manual_seed(0)
    photos = torch.conv2d(torch.randn(21, 4, 16, 16), torch.randn(100, 4, 1, 1))
    layer, new = torch.nn.Conv2d(100, 8, 3, **options), photos[20:]
    weight = rounded(layer, photos[:20].split(1)).weight
    torch.testing.assert_close(round_weights(weight), weight)

    def error(weight):
        return (torch.conv2d(new, weight, layer.bias, **options) - layer(new)).norm()

    assert error(weight) < 0.3 * error(round_weights(layer.weight))


@torch.no_grad()
def test_the_runtime_computes_what_was_quantized_where_two_layers_share_an_input():
    torch.manual_seed(0)
    model = MODELS["dual-fusion-squeezenet"].build(3, None)
    model.head.weight.normal_()
    graph, photos = DeployedGraph(model, 96), torch.randint(256, (2, 96, 96, 3)).byte().numpy()
    module = quantize(graph, photos, "int8")
    engine = ExecuTorchEngine(lower(module, graph.example_input()), graph.output_names, 1)
    expected = infer_with(module, graph.output_names, photos[0])["heat_map"]
    bound = 0.03 * float(abs(expected).max())
    assert engine.infer(photos[0])["heat_map"] == pytest.approx(expected, abs=bound)

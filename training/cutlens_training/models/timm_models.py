"""Any of timm's classifiers: fine-tuned as `--model timm/NAME`, or frozen under `market`."""

import difflib
from functools import partial

import timm
import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from timm.models import PretrainedCfg
from torch import Tensor, nn

from cutlens_core.errors import InputError
from cutlens_training.models.base import Classifier, FrozenBackbone, ModelSpec, Weights
from cutlens_training.models.light import spatial_mean
from cutlens_training.models.pretrained import WrongWeightsError
from cutlens_training.models.recipes import FineTuning

# Photos are decoded at about this size, so a model for much larger ones runs at the usual 224.
_LARGEST_INPUT, _USUAL_INPUT = 288, 224


def _configuration(name: str) -> PretrainedCfg:
    own = name.removeprefix("timm/")
    if not timm.is_model(own) or ("." in own and own not in timm.list_pretrained()):
        near = difflib.get_close_matches(own, timm.list_pretrained() + timm.list_models())
        raise InputError(f"timm has no model '{own}'" + f"; try {', '.join(near)}" * bool(near))
    return timm.models.get_pretrained_cfg(own)


def timm_spec(name: str) -> ModelSpec:
    """Describe the model, under a name with the tag of its weights, so that a run keeps those."""
    found = _configuration(name)
    name = "timm/" + ".".join(filter(None, (found.architecture, found.tag)))
    side = min(found.input_size[1:])
    size = side if side <= _LARGEST_INPUT else _USUAL_INPUT
    return ModelSpec(
        name=name,
        pretrained=found.hf_hub_id or name,
        network=partial(TimmClassifier, name, size),
        input_size=size,
        # Whole photos, since many of these take only one size.
        recipe=FineTuning(learning_rate=2e-4, head_rate_scale=20, epochs=8, patch_share=1),
    )


class TimmStages(nn.Module):
    """A timm model without its head, which gives its middle maps and its last, channels first."""

    scale: Tensor
    shift: Tensor

    def __init__(self, name: str, size: int, pretrained: Weights | None) -> None:
        super().__init__()
        source = {"state_dict": pretrained, "input_size": (3, size, size)}
        try:
            # With its classifier, since timm only then checks that every tensor was found.
            self.net = timm.create_model(name.removeprefix("timm/"), bool(pretrained), None, source)
        except (RuntimeError, KeyError) as error:
            raise WrongWeightsError("has other tensors") from error
        self.net.reset_classifier(0)
        stated = self.net.pretrained_cfg
        values = [IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD, stated["mean"], stated["std"]]
        mean, std, own_mean, own_std = torch.tensor(values).view(4, 1, 3, 1, 1)
        self.register_buffer("scale", std / own_std, persistent=False)
        self.register_buffer("shift", (mean - own_mean) / own_std, persistent=False)
        self.eval()
        try:
            with torch.enable_grad():
                maps = self(torch.zeros(1, 3, size, size))
                torch.stack([each.sum() for each in maps]).sum().backward()
        except (RuntimeError, AssertionError, AttributeError, TypeError) as error:
            raise InputError(f"{name}: gives no feature map to classify; choose another") from error
        self.widths = [each.shape[1] for each in maps]
        used = [each for each in self.parameters() if each.grad is not None]
        # Parallel training fails on parameters that get no gradient, as the head's norms don't.
        self.requires_grad_(False).zero_grad()
        for parameter in used:
            parameter.requires_grad_()
        linear = sum(each.numel() for each in used if each.ndim == 2)
        self.is_transformer = 2 * linear > sum(each.numel() for each in used)

    def forward(self, normalised: Tensor) -> list[Tensor]:
        net, images = self.net, normalised * self.scale + self.shift
        if not hasattr(net, "forward_intermediates"):
            return [self._as_map(net.forward_features(images))] * 2
        last, maps = net.forward_intermediates(images)
        return [maps[(len(maps) - 1) // 2], maps[(len(maps) - 1) * 3 // 4], self._as_map(last)]

    def _as_map(self, last: Tensor) -> Tensor:
        if last.ndim == 3:
            # Class and register tokens come first.
            side = int(int(last.shape[1]) ** 0.5)
            return last[:, -side * side :].transpose(1, 2).unflatten(2, (side, side))
        return last if last.shape[1] == self.net.num_features else last.permute(0, 3, 1, 2)


class TimmClassifier(Classifier):
    def __init__(self, name: str, size: int, label_count: int, pretrained: Weights | None) -> None:
        stages = TimmStages(name, size, pretrained)
        super().__init__(sum(stages.widths[:-1]), stages.widths[-1], label_count)
        self.backbone, self.quantizes_dynamically = stages.train(), stages.is_transformer


class FrozenTimm(FrozenBackbone):
    def __init__(self, name: str, pretrained: Weights | None) -> None:
        super().__init__()
        self.size = timm_spec(name).input_size
        self.stages = TimmStages(name, self.size, pretrained)
        self.is_transformer, self.map_width = self.stages.is_transformer, self.stages.widths[-1]
        self.width = sum(self.stages.widths)
        self.middle, self.semantic = slice(self.map_width, self.width), slice(0, self.map_width)

    def forward(self, normalised: Tensor) -> tuple[Tensor, Tensor]:
        *middle, last = self.stages(normalised)
        return last, torch.cat([spatial_mean(each).flatten(1) for each in (last, *middle)], 1)

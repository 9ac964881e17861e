"""The default model, and the others' teacher: frozen DINOv2-small under a ridge head."""

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from sklearn.linear_model import Ridge
from timm.models.vision_transformer import Block, checkpoint_filter_fn
from torch import Tensor, nn
from torch.nn import functional

from cutlens_training.models.base import Classifier, Features, ModelSpec, Weights
from cutlens_training.models.light import spatial_mean
from cutlens_training.models.likeness import Likeness, centre_and_spread, unit_length
from cutlens_training.models.pretrained import start_from

WIDTH = 384
_SIZE, _HEADS = 154, 6
# Early blocks keep the colour and texture that the last one has learnt to ignore.
_READ_BLOCKS = (3, 6, 10)
_MAP_WIDTH = WIDTH * len(_READ_BLOCKS)
_POOLED_WIDTH = 2 * _MAP_WIDTH + WIDTH
# Of the pooled features: the second read block's patches, which show what a photo is made of.
MIDDLE = slice(WIDTH, 2 * WIDTH)
_RIDGE = 0.25
# How much it counts that other light should leave the logits alone.
_STEADINESS = 0.1
# Outputs are fitted to 0 and 1. Calibration starts from logits this many times as large.
_LOGIT_SCALE = 8


def _norm(tokens: Tensor) -> Tensor:
    return functional.layer_norm(tokens, (WIDTH,), eps=1e-6)


class _FoldedBlock(nn.Module):
    """timm's block with every scale folded into a linear layer, in operators that XNNPACK takes."""

    @torch.no_grad()
    def __init__(self, block: Block) -> None:
        super().__init__()
        self.qkv, self.proj = block.attn.qkv, block.attn.proj
        self.fc1, self.fc2 = block.mlp.fc1, block.mlp.fc2
        for norm, layer in ((block.norm1, self.qkv), (block.norm2, self.fc1)):
            layer.bias += layer.weight @ norm.bias
            layer.weight *= norm.weight
        queries = torch.ones(3 * WIDTH)
        queries[:WIDTH] = block.attn.scale
        scales = ((self.qkv, queries), (self.proj, block.ls1.gamma), (self.fc2, block.ls2.gamma))
        for layer, scale in scales:
            layer.weight *= scale[:, None]
            layer.bias *= scale

    def forward(self, tokens: Tensor, class_only: bool = False) -> Tensor:
        heads = self.qkv(_norm(tokens)).unflatten(2, (3 * _HEADS, -1)).transpose(1, 2)
        query, key, value = (
            heads[:, _HEADS * n : _HEADS * (n + 1)].flatten(0, 1) for n in range(3)
        )
        if class_only:
            tokens, query = tokens[:, :1], query[:, :1]
        mixed = query.bmm(key.transpose(1, 2)).softmax(-1).bmm(value)
        tokens = tokens + self.proj(mixed.unflatten(0, (-1, _HEADS)).transpose(1, 2).flatten(2))
        return tokens + self.fc2(functional.gelu(self.fc1(_norm(tokens))))


class _Dinov2(nn.Module):
    def __init__(self, pretrained: Weights | None) -> None:
        super().__init__()
        vit = timm.create_model("vit_small_patch14_dinov2", img_size=_SIZE)
        # The filter resamples the position embedding to this size.
        start_from(vit, pretrained and checkpoint_filter_fn(pretrained, vit))
        self.patches = vit.patch_embed.proj
        self.positions = nn.Parameter(vit.pos_embed.detach().clone())
        self.positions.data[:, :1] += vit.cls_token.data
        self.blocks = nn.ModuleList(map(_FoldedBlock, vit.blocks))

    def forward(self, normalised: Tensor) -> tuple[Tensor, Tensor]:
        """The read blocks' tokens, with their channels side by side, and the last class token."""
        patches = self.patches(normalised).flatten(2).transpose(1, 2)
        tokens, read = functional.pad(patches, (0, 0, 1, 0)) + self.positions, []
        *blocks, last = self.blocks
        for index, block in enumerate(blocks):
            tokens = block(tokens)
            if index in _READ_BLOCKS:
                read.append(_norm(tokens))
        return torch.cat(read, 2), _norm(last(tokens, class_only=True)).flatten(1)


class Market(Classifier):
    """`pooled` is the patches' mean, then the class tokens."""

    quantizes_dynamically = True
    centre: Tensor
    spread: Tensor

    def __init__(self, label_count: int, pretrained: Weights | None) -> None:
        super().__init__(WIDTH, _POOLED_WIDTH, label_count)
        self.backbone = _Dinov2(pretrained)
        self.register_buffer("centre", torch.zeros(_POOLED_WIDTH))
        self.register_buffer("spread", torch.ones(_POOLED_WIDTH))
        self.requires_grad_(False)

    def features_of(self, normalised: Tensor) -> Features:
        tokens, last = self.backbone(normalised)
        places = tokens[:, 1:].transpose(1, 2).unflatten(2, (_SIZE // 14, -1))
        pooled = torch.cat([spatial_mean(places).flatten(1), tokens[:, :1].flatten(1), last], 1)
        return Features(pooled[:, MIDDLE], places, pooled)

    def embedding(self, middle: Tensor, pooled: Tensor) -> Tensor:
        """The class token follows the goods, where the patches follow the setting too."""
        return pooled[:, -WIDTH:]

    def _standardised(self, pooled: Tensor) -> Tensor:
        return unit_length((pooled - self.centre) / self.spread)

    def logits(self, pooled: Tensor) -> Tensor:
        return self.head(self._standardised(pooled))

    def answer_logits(self, features: Features, place_logits: Tensor) -> Tensor:
        return self.logits(features.pooled)

    def place_by_place(self) -> nn.Conv2d:
        """The patches' part of the head. The class token's evidence has no place."""
        weight = (self.head.weight / self.spread)[:, :_MAP_WIDTH] / len(self.spread) ** 0.5
        layer = nn.Conv2d(_MAP_WIDTH, len(weight), 1, device=weight.device)
        bias = -weight @ self.centre[:_MAP_WIDTH]
        layer.load_state_dict({"weight": weight[:, :, None, None], "bias": bias})
        return layer

    def solve(
        self, pooled: NDArray[np.float32], labels: NDArray[np.int64], relit: NDArray[np.float32]
    ) -> None:
        """`relit` holds pairs: a photo's features, and its features under other light."""
        count = self.head.out_features
        self.likeness = Likeness.of(pooled[:, -WIDTH:], labels, count)
        pooled, labels = pooled[labels < count], labels[labels < count]
        self.familiarity.estimate(np.concatenate([pooled[:, MIDDLE], relit[:, 1, MIDDLE]]))
        self.centre, self.spread = map(torch.from_numpy, centre_and_spread(pooled))
        rows, before, after = (
            self._standardised(torch.from_numpy(each)).numpy()
            for each in (pooled, relit[:, 0], relit[:, 1])
        )
        # Each label counts the same, however many photos it has.
        weights = 1 / np.bincount(labels)[labels]
        weights /= weights.mean()
        targets = np.eye(count, dtype=np.float32)[labels]
        mean, prior = (np.float32(np.average(each, 0, weights)) for each in (rows, targets))
        ridge = Ridge(_RIDGE, fit_intercept=False).fit(
            np.concatenate([rows - mean, after - before]),
            np.pad(targets - prior, ((0, len(relit)), (0, 0))),
            np.append(weights, np.full(len(relit), _STEADINESS * len(rows)) / len(relit)),
        )
        self.head.weight.copy_(torch.from_numpy(_LOGIT_SCALE * ridge.coef_))
        self.head.bias.copy_(torch.from_numpy(_LOGIT_SCALE * (prior - ridge.coef_ @ mean)))


SPEC = ModelSpec(
    name="market",
    pretrained="timm/vit_small_patch14_dinov2.lvd142m",
    network=Market,
    input_size=_SIZE,
    recipe=None,
)

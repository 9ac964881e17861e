"""Random changes to a training batch. They draw on torch's CPU generator, which fit seeds."""

import torch
from torch import Tensor
from torch.nn import functional

from cutlens_training.photos.framing import Fit


def augment(images: Tensor, fit: Fit) -> Tensor:
    grid = functional.affine_grid(
        _random_views(len(images), fit).to(images.device), list(images.shape), align_corners=False
    )
    return functional.grid_sample(images, grid, padding_mode="border", align_corners=False)


def _random_views(count: int, fit: Fit) -> Tensor:
    """Affine maps: a crop, flips and a quarter turn. Padded photos keep their whole shape."""
    if fit == "crop":
        side = _uniform(0.5, 1, count, 1).sqrt()
        stretch = (_uniform(-0.12, 0.12, count, 1) * torch.tensor([1, -1])).exp()
        extent = (side * stretch).clamp(max=1)
        shift = (1 - extent) * _uniform(-1, 1, count, 2)
    else:
        extent = _uniform(0.95, 1.1, count, 1).expand(count, 2)
        shift = _uniform(-0.05, 0.05, count, 2)
    linear = torch.diag_embed(extent * _uniform(-1, 1, count, 2).sign())
    linear = torch.where(torch.rand(count, 1, 1) < 0.5, linear, linear.flip(2))
    return torch.cat([linear, shift[:, :, None]], dim=2)


def _uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)

"""Random changes to training photos. They draw on torch's CPU generator, which callers seed."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchvision.transforms.v2.functional import gaussian_blur, jpeg, rgb_to_grayscale

from cutlens_core.photos.preprocessing import Fit, Pixels
from cutlens_training.models.base import to_unit_range


def seed_epoch(*numbers: int) -> None:
    """Each epoch has its own seed, so a resumed run repeats an unbroken one exactly."""
    torch.manual_seed(int(np.random.SeedSequence(numbers).generate_state(1)[0]))


def augment(pixels: Pixels, fit: Fit) -> Pixels:
    """A whole photo, turned, as another camera might have taken it."""
    image = to_unit_range(torch.from_numpy(pixels)[None])
    image = photometric_jitter(warp(random_affines(1, fit, 1), image, len(pixels)))
    return (image[0].permute(1, 2, 0) * 255).round().byte().numpy()


def random_affines(count: int, fit: Fit, share: float, max_turn: float = 0) -> Tensor:
    """Affine maps, each to a flipped or turned patch of about `share` of the photo's side."""
    if fit == "crop":
        extent = (share * _uniform(-0.25, 0.25, count, 1).exp()).clamp(max=1)
        shift = (1 - extent) * _uniform(-1, 1, count, 2)
    else:
        # A padded photo's shape and size matter, so it stays whole.
        extent, shift = _uniform(0.95, 1.1, count, 1), _uniform(-0.05, 0.05, count, 2)
    linear = torch.diag_embed(extent * _uniform(-1, 1, count, 2).sign())
    linear = torch.where(torch.rand(count, 1, 1) < 0.5, linear, linear.flip(2))
    if max_turn:
        angles = _uniform(-max_turn, max_turn, count).deg2rad()
        cos, sin = angles.cos(), angles.sin()
        linear = linear @ torch.stack([cos, -sin, sin, cos], 1).view(count, 2, 2)
    return torch.cat([linear, shift[:, :, None]], dim=2)


def warp(affines: Tensor, maps: Tensor, size: int) -> Tensor:
    grid = functional.affine_grid(
        affines.to(maps.device), [len(maps), 1, size, size], align_corners=False
    )
    return functional.grid_sample(maps, grid, padding_mode="border", align_corners=False)


def photometric_jitter(images: Tensor) -> Tensor:
    """Other light, tones and optics. Colour shifts only as far as lamps shift it."""
    count = len(images)

    def factors(log_range: float, channels: int = 1) -> Tensor:
        return _uniform(-log_range, log_range, count, channels, 1, 1).exp()

    warmth = factors(0.2) ** torch.tensor([0.75, 0, -1]).view(1, 3, 1, 1)
    # Tubes are greenish, and butchers' lamps pink.
    tint = factors(0.09) ** torch.tensor([0, 1, 0]).view(1, 3, 1, 1)
    images = images * (warmth * tint * factors(0.025, 3) * factors(0.25))
    images = images.clamp(1e-4, 1) ** factors(0.25)
    images = torch.lerp(rgb_to_grayscale(images), images, factors(0.12))
    images = torch.lerp(images.mean((1, 2, 3), keepdim=True), images, factors(0.15))
    return torch.stack([_degrade(image) for image in images])


def _degrade(image: Tensor) -> Tensor:
    blur, sharpen, noise, compress = torch.rand(4) < torch.tensor([0.25, 0.1, 0.25, 0.25])
    if blur:
        image = gaussian_blur(image, [5, 5], [_uniform(0.3, 1.2).item()])
    elif sharpen:
        image = torch.lerp(gaussian_blur(image, [3, 3], [1.0]), image, _uniform(1.2, 2).item())
    if noise:
        image = image + torch.randn_like(image) * _uniform(0, 0.03)
    image = image.clamp(0, 1)
    if compress:
        image = jpeg((image * 255).round().byte(), int(_uniform(35, 90))) / 255
    return image


def _uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)

"""Painting laid-out kernels on a surface, under some light, as some camera would see them."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from cutlens_core.trays.finder.chance import SIDE, Chance, blur
from cutlens_core.trays.finder.layouts import MOST_KERNELS

# Soybean, wheat, rice, lentil, mung bean, coffee, maize, red bean, black bean, pale bean.
_KERNELS = torch.tensor([
    [0.82, 0.68, 0.42], [0.74, 0.56, 0.32], [0.86, 0.85, 0.8], [0.72, 0.45, 0.35],
    [0.42, 0.5, 0.22], [0.58, 0.56, 0.42], [0.9, 0.66, 0.18], [0.45, 0.16, 0.13],
    [0.14, 0.12, 0.12], [0.88, 0.8, 0.62],
])  # fmt: skip
# White three times over, then steel, black, wood, green and blue.
_SURFACES = torch.tensor([
    [0.92, 0.92, 0.9], [0.8, 0.81, 0.82], [0.72, 0.7, 0.67], [0.5, 0.5, 0.5], [0.07, 0.07, 0.07],
    [0.2, 0.2, 0.2], [0.72, 0.54, 0.34], [0.1, 0.62, 0.18], [0.16, 0.3, 0.62],
])  # fmt: skip
_LEAST_CONTRAST = 0.2


def paint(chance: Chance, layouts: Tensor) -> Tensor:
    ground, colour = _colour(chance, _SURFACES), _colour(chance, _KERNELS)
    # Nobody counts what can't be seen.
    is_hidden = (colour - ground).norm(dim=1, keepdim=True) < _LEAST_CONTRAST
    colour = torch.where(
        is_hidden, (colour + 0.3 * (0.5 - ground).sign()).clamp(0.05, 0.95), colour
    )
    skin = _skin(chance, layouts, colour, ground)
    return _photographed(chance, _lit(chance, layouts, skin, colour, _surface(chance, ground)))


def _skin(chance: Chance, layouts: Tensor, colour: Tensor, ground: Tensor) -> Tensor:
    """Some kernels are of another sort, and any may be mottled, creased, spotted or tipped."""
    which, _, along, across, *_ = layouts.split(1, 1)

    def each(values: Tensor) -> Tensor:
        return values.expand(-1, -1, SIDE, SIDE).gather(1, which.long())

    other = _colour(chance, _KERNELS)
    odd = each(chance.maybe(0.25, MOST_KERNELS)) * chance.maybe(0.3)
    odd = odd * ((other - ground).norm(dim=1, keepdim=True) > _LEAST_CONTRAST)
    shade = 1 + chance.between(0, 0.12) * each(chance.normal(MOST_KERNELS))
    marks = chance.maybe(0.75) * chance.between(0, 0.2) * chance.noise(chance.scale(0.7, 5))
    tip = chance.maybe(0.4) * chance.between(-0.35, 0.35) * (along * 4 - 2).clamp(0, 1)
    middle = across + 0.4 * each(chance.between(-1, 1, MOST_KERNELS))
    depth = chance.maybe(0.5) * each(chance.between(-0.3, 0.7, MOST_KERNELS).relu())
    depth = depth * (1 - 1.6 * chance.maybe(0.25))  # A coffee bean's is pale.
    crease = depth * (-(middle * 5).square() - along**4).clamp(min=-20).exp()
    spots = (chance.noise(chance.scale(1, 3)) - 1.6).mul(4).clamp(0, 1)
    spots = chance.maybe(0.4) * chance.between(0.2, 0.7) * spots
    return torch.lerp(colour, other, odd) * shade * (1 + marks + tip) * (1 - crease) * (1 - spots)


def _lit(chance: Chance, layouts: Tensor, skin: Tensor, colour: Tensor, picture: Tensor) -> Tensor:
    """With shading, a highlight, a cast shadow, and the gloom between close kernels."""
    _, out, _, _, slope_x, slope_y, cover, hidden = layouts.split(1, 1)
    # One low lamp casts dark shadows as long as the kernels, which could pass for more of them.
    lamp = chance.maybe(0.22)
    angle = chance.between(0, math.tau)
    low = torch.lerp(chance.between(0, 0.85), chance.between(0.6, 0.9), lamp)
    light_x, light_y = low * angle.cos(), low * angle.sin()
    height = (1 - out.square()).clamp(min=0).sqrt()
    facing = (slope_x * light_x + slope_y * light_y + height * (1 - low**2).sqrt()).clamp(0, 1)
    roundness = chance.between(0.05, 0.75) * chance.maybe(0.85)
    # Light that has passed between kernels has taken on more of their colour.
    bounce = 1 + chance.between(0, 2.5) * (1 - colour / colour.amax(1, keepdim=True))
    light = (1.08 - roundness * (1 - facing)) * (1 - chance.between(0, 0.6) * hidden)
    skin = skin * (light.log() * bounce).exp()
    skin = (
        skin
        + chance.maybe(0.5)
        * chance.between(0, 0.4)
        * (facing.clamp(min=0.3).log() * chance.scale(6, 50)).exp()
    )

    reach = torch.lerp(chance.between(0, 9), chance.between(6, 20), lamp)
    places = torch.broadcast_tensors(chance.x + reach * light_x, chance.y + reach * light_y)
    grid = torch.cat(places, 1).permute(0, 2, 3, 1) / (SIDE / 2)
    cast = functional.grid_sample(cover, grid, padding_mode="border", align_corners=False)
    depth = torch.lerp(chance.between(0, 0.65), chance.between(0.3, 0.7), lamp)
    shade = 1 - depth * blur(cast, chance.scale(0.5, 4) * (1 - lamp / 2))
    near = blur(cover, chance.between(1.5, 5))
    gloom = 1 - chance.between(0, 0.7) * (1 - lamp / 2) * near
    below = picture * shade * (gloom.log() * bounce).exp()
    return torch.lerp(below, skin, cover)


def _colour(chance: Chance, palette: Tensor) -> Tensor:
    usual = palette[chance.pick(len(palette))][:, :, None, None] * (1 + 0.04 * chance.normal(3))
    return torch.lerp(usual, chance.between(0.05, 0.95, 3), chance.maybe(0.12)).clamp(0.02, 1)


def _surface(chance: Chance, colour: Tensor) -> Tensor:
    """With what is no kernel: grain, speckles, ribs, embossing, glints, a rim, and beyond."""
    grain = chance.scale(0.005, 0.14) * chance.noise(
        chance.scale(0.6, 6), 1 + chance.maybe(0.5) * chance.scale(2, 30)
    )
    ribs = (chance.along() * chance.scale(0.2, 1.6) + chance.noise(chance.scale(15, 60))).sin()
    band = (chance.along() + chance.between(-20, 30)).mul(0.3).sigmoid()
    ribs = (
        chance.maybe(0.25) * chance.between(0.02, 0.22) * (ribs * chance.scale(1, 4)).tanh() * band
    )
    relief = blur(
        (chance.noise(chance.scale(3, 9), chance.scale(1, 3)) > chance.between(0, 1.2)).float(),
        chance.between(0.6, 1.5),
    )
    relief = chance.maybe(0.25) * chance.between(-0.4, 0.4) * (relief - relief.roll((1, 1), (2, 3)))
    near = colour * (1 + grain + ribs + relief)
    glints = (chance.noise(chance.scale(2, 12), chance.scale(2, 8)) - 1.3).clamp(0, 1)
    near = near + chance.maybe(0.25) * chance.between(0.05, 0.35) * glints
    dust = (chance.noise(chance.scale(0.6, 1.3)) - 2.2).mul(4).clamp(0, 1)
    near = torch.lerp(near, _colour(chance, _KERNELS), chance.maybe(0.25) * dust)

    beyond = _colour(chance, _SURFACES) * (
        1 + chance.scale(0.02, 0.25) * chance.noise(chance.scale(0.7, 6), chance.scale(1, 12))
    )
    bend = chance.maybe(0.6) * chance.between(-1, 1) / chance.scale(80, 600)
    edge = chance.along() + bend * (chance.x.square() + chance.y.square()) - chance.between(-10, 30)
    is_beyond = (edge + 0.5).clamp(0, 1) * (
        1 - chance.maybe(0.4) * (edge - chance.scale(1, 40)).clamp(0, 1)
    )
    return torch.lerp(near, beyond, chance.maybe(0.3) * is_beyond)


def _with_ruler(chance: Chance, picture: Tensor) -> Tensor:
    """Or a strip of paper, or a corner of a sheet."""
    angle, width = chance.between(0, math.tau) * chance.maybe(0.7), chance.scale(7, 70)
    along = chance.x * angle.cos() + chance.y * angle.sin()
    across = chance.y * angle.cos() - chance.x * angle.sin() + chance.between(-15, 15)
    inside = (width / 2 - across.abs()).minimum(along + chance.between(-10, 70)).clamp(0, 1)
    ticks = ((along * chance.scale(0.7, 3)).sin() - 0.4).mul(4).clamp(0, 1) * (
        across > width * chance.between(0, 0.3)
    )
    colour = torch.lerp(_colour(chance, _SURFACES), chance.between(0.8, 0.95), chance.maybe(0.6))
    return torch.lerp(
        picture,
        colour * (1 - ticks * chance.maybe(0.6) * chance.between(0.2, 0.9)),
        chance.maybe(0.45) * inside,
    )


def clutter(chance: Chance) -> Tensor:
    """Floors and tables, with no kernel on them."""
    size = chance.scale(0.8, 9)
    picture = _surface(chance, _colour(chance, _SURFACES))
    for _ in range(2):
        ragged = chance.noise(size) + chance.between(0.3, 0.8) * chance.noise(size / 3)
        chips = ((ragged - chance.between(0.3, 1.8)) * chance.scale(0.5, 6)).clamp(0, 1)
        picture = torch.lerp(
            picture,
            picture * chance.scale(0.3, 2.5) * (1 + 0.1 * chance.normal(3)),
            chance.maybe(0.45) * chips,
        )
    return _photographed(chance, _with_ruler(chance, picture))


def _photographed(chance: Chance, picture: Tensor) -> Tensor:
    shadow = (chance.noise(chance.scale(20, 80)) * chance.scale(1, 10)).sigmoid()
    warmth = torch.tensor([1, 0, -1]).view(1, 3, 1, 1)
    tint = chance.between(0, 0.5) * (1 + chance.between(-0.1, 0.3) * warmth)
    light = chance.scale(0.45, 1.2) * (1 + 0.04 * chance.normal(3))
    light = light * (1 + chance.maybe(0.25) * chance.between(-0.1, 0.25) * warmth)
    picture = picture * light * (1 - chance.maybe(0.35) * shadow * tint)
    # JPEG keeps less of colour's detail than of brightness's, and phones sharpen what is left.
    grey = picture.mean(1, keepdim=True)
    grey, hue = blur(grey, softness := chance.between(0.2, 1)), picture - grey
    edges = grey - blur(grey, chance.scale(0.8, 4))
    picture = grey + chance.maybe(0.35) * chance.between(0, 1) * edges
    picture = picture + blur(hue, softness + chance.maybe(0.4) * chance.between(0, 1.2))
    return (picture + chance.scale(0.002, 0.025) * chance.normal(1, SIDE)).clamp(0, 1)

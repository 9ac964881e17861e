"""Drawn kernels and trays."""

import numpy as np
from PIL import Image, ImageDraw

SOUND, MOULDY = (215, 165, 90), (95, 115, 85)


def drawn_kernel(random, colour=SOUND, length=64, width=32):
    size = (round(length * random.uniform(0.9, 1.1)), round(width * random.uniform(0.9, 1.1)))
    grain = random.normal(0, 7, (*size[::-1], 1)) + random.normal(0, 6, 3)
    kernel = Image.fromarray((colour + grain).clip(0, 255).astype(np.uint8)).convert("RGBA")
    outline = Image.new("L", size)
    ImageDraw.Draw(outline).ellipse((0, 0, size[0] - 1, size[1] - 1), 255)
    kernel.putalpha(outline)
    return kernel


def drawn_kernels(count, seed=0, **looks):
    random = np.random.default_rng(seed)
    return [drawn_kernel(random, **looks) for _ in range(count)]


def drawn_fragments(count, seed=0):
    """Angular, as broken kernels are."""
    random, fragments = np.random.default_rng(seed), drawn_kernels(count, seed, length=56, width=44)
    for fragment in fragments:
        turns = (np.arange(5) + random.uniform(-0.35, 0.35, 5)) * 2 * np.pi / 5
        corners = np.stack([np.cos(turns), np.sin(turns)], 1) * random.uniform(0.25, 0.5, (5, 1))
        outline = Image.new("L", fragment.size)
        ImageDraw.Draw(outline).polygon(((corners + 0.5) * fragment.size).ravel().tolist(), 255)
        fragment.putalpha(outline)
    return fragments


def laid_out(places, size=(640, 480), colour=(20, 20, 20), kernels=None):
    """With a kernel's top left corner at each place."""
    tray = Image.new("RGB", size, colour)
    for kernel, place in zip(kernels or drawn_kernels(len(places)), places, strict=True):
        tray.paste(kernel, place, kernel)
    return tray

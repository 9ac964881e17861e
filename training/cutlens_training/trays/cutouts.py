"""Giving a kernel from a tray the frame that the training kernels had."""

import numpy as np
from PIL import Image

from cutlens_training.photos.decode import Photo
from cutlens_training.trays.finding import Kernel, Tray
from cutlens_training.trays.kernel_framing import KernelFraming


def plain_framing(tray: Tray) -> KernelFraming:
    """For new photos: size tells a broken kernel from a whole one, so it is kept."""
    return KernelFraming(background=tray.colour, fill=0.7, one_scale=True)


def usual_side(tray: Tray) -> float:
    whole = [kernel for kernel in tray.kernels if not kernel.at_edge] or tray.kernels
    return float(np.median([_side(kernel) for kernel in whole]))


def cut_out(photo: Photo, kernel: Kernel, framing: KernelFraming, usual: float) -> Photo:
    """The kernel alone in the middle of a square. `usual` is the tray's usual kernel's side."""
    own = _side(kernel)
    side = round(max(own, (usual if framing.one_scale else own) / framing.fill))
    left, top, right, bottom = (round(edge) for edge in kernel.box)
    piece = Photo(photo.image.crop((left, top, right, bottom)), photo.icc_profile).to_srgb()
    outline = Image.fromarray(kernel.mask).convert("L").resize(piece.size, Image.Resampling.BICUBIC)
    square = Image.new("RGB", (side, side), framing.background)
    square.paste(piece, ((side - piece.width) // 2, (side - piece.height) // 2), outline)
    return Photo(square)


def cut_cell(photo: Photo, kernel: Kernel) -> Photo:
    return Photo(photo.image.crop(kernel.cell), photo.icc_profile)


def _side(kernel: Kernel) -> float:
    left, top, right, bottom = kernel.box
    return max(right - left, bottom - top)

"""Telling what lies on a tray from the tray, its shading and the shadows on it."""

import numpy as np
from numpy.polynomial.polynomial import polyvander2d
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu

from cutlens_core.photos.preprocessing import Pixels

Mask = NDArray[np.bool_]
Plane = NDArray[np.float32]

_COARSE_SIDE = 160
# A shadow keeps the background's hue, so darkening hardly counts until it is deeper than this.
_SHADOW_DEPTH = 0.35
_WEIGHT_OF_SHADOW, _WEIGHT_OF_DARKENING = 0.1, 0.35
_WEIGHT_OF_BRIGHTENING = 0.5
_LEAST_CONTRAST = 9


def contrast_with_tray(pixels: Pixels, within: Mask | None = None) -> Plane:
    """How far each pixel's colour is from the tray's at that place, in 8-bit levels."""
    smooth = ndimage.gaussian_filter(pixels.astype(np.float32), 0.8, axes=(0, 1))
    contrast = _contrast(smooth, _tray_colour(pixels, within))
    return contrast if within is None else contrast * within


def foreground(contrast: Plane, ignoring: Mask | None = None) -> Mask:
    """`ignoring` is what must not set the threshold, such as a white strip among dark kernels."""
    sparse = contrast[::3, ::3] if ignoring is None else contrast[::3, ::3][~ignoring[::3, ::3]]
    if sparse.size == 0 or sparse.max() < _LEAST_CONTRAST:
        return np.zeros(contrast.shape, bool)
    divide = threshold_otsu(sparse.ravel())
    noise, typical = np.median(sparse[sparse <= divide]), np.median(sparse[sparse >= divide])
    # Well under the usual kernel's contrast, because a mouldy one has much less.
    mask = contrast > max(_LEAST_CONTRAST, 4 * noise, 0.3 * typical)
    # On an empty tray, what stands out most is the grain of its paper or cloth.
    if not mask.any() or np.median(contrast[mask]) < 1.6 * _LEAST_CONTRAST:
        return np.zeros_like(mask)
    # So low a threshold fattens bright kernels into each other. Their true edge is at half height.
    core = ndimage.binary_erosion(mask, iterations=2, border_value=True)
    return ndimage.binary_opening(
        mask & (core | (contrast > ndimage.maximum_filter(contrast, 5) / 2))
    )


def _contrast(colours: Plane, tray: Plane) -> Plane:
    # The offset gives a black tray a grey hue, in place of its noise's.
    hue = tray + 8
    lightness = np.sqrt(np.einsum("...c,...c", hue, hue))
    hue /= lightness[..., None]
    change = colours - tray
    along = np.einsum("...c,...c", change, hue)
    across = np.einsum("...c,...c", change, change) - along**2
    past_shadow = (along + _SHADOW_DEPTH * lightness).clip(max=0)
    darkening = _WEIGHT_OF_SHADOW * along + _WEIGHT_OF_DARKENING * past_shadow
    along = np.where(along < 0, darkening, _WEIGHT_OF_BRIGHTENING * along)
    return np.sqrt((across + along**2).clip(min=0))


def _tray_colour(pixels: Pixels, within: Mask | None) -> Plane:
    """A smooth surface through the tray's pixels. It starts from the rim, where kernels are few."""
    step = max(1, max(pixels.shape) // _COARSE_SIDE)
    coarse = ndimage.median_filter(pixels[::step, ::step], 3, axes=(0, 1)).astype(np.float32)
    allowed = np.ones(coarse.shape[:2], bool) if within is None else within[::step, ::step]
    rim = allowed & ~ndimage.binary_erosion(allowed, iterations=max(1, min(allowed.shape) // 12))
    down, across = np.meshgrid(*(np.linspace(-1, 1, n) for n in rim.shape), indexing="ij")
    surface = np.broadcast_to(np.median(coarse[rim], 0), coarse.shape).astype(np.float32)
    for degree, region in [(1, rim), (2, rim), (2, rim), (2, allowed), *[(4, allowed)] * 3]:
        misfit = _contrast(coarse, surface)
        fits = region & (misfit <= 3 * np.quantile(misfit[region], 0.35) + 2)
        terms = polyvander2d(down.ravel(), across.ravel(), (degree, degree))
        terms = terms[:, np.add.outer(range(degree + 1), range(degree + 1)).ravel() <= degree]
        weights = np.linalg.lstsq(terms[fits.ravel()], coarse[fits])[0]
        surface = (terms @ weights).reshape(coarse.shape).clip(0, 255).astype(np.float32)
    size = pixels.shape[1::-1]
    channels = (Image.fromarray(surface[..., channel]) for channel in range(3))
    return np.stack(
        [np.asarray(each.resize(size, Image.Resampling.BILINEAR)) for each in channels], 2
    )

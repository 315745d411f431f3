"""Colours are HSL integers: hue in degrees, saturation and lightness in percent."""

import numpy as np
from numpy.typing import ArrayLike


def hsl_to_rgb(hsl: ArrayLike) -> np.ndarray:
    """HSL (..., 3) as sRGB (..., 3) in 0..1."""
    hue, saturation, lightness = np.split(np.asarray(hsl) / (30, 100, 100), 3, axis=-1)
    chroma = saturation * np.minimum(lightness, 1 - lightness)
    twelfths = (hue + np.array([0, 8, 4])) % 12
    return lightness - chroma * np.minimum(twelfths - 3, 9 - twelfths).clip(-1, 1)


def hsl_to_lab(hsl: ArrayLike) -> np.ndarray:
    """HSL (..., 3) as CIELAB (..., 3) under D65."""
    from skimage.color import rgb2lab

    return rgb2lab(hsl_to_rgb(hsl))

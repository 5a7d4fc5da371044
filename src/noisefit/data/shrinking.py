"""Smaller copies of images."""

import numpy as np
from PIL import Image


def shrunk(image: np.ndarray, longest_side: int) -> np.ndarray:
    """A uint8 (height, width, channels) image with no side longer than this, in proportion."""
    if max(image.shape[:2]) <= longest_side:
        return image
    picture = Image.fromarray(image if image.shape[2] == 3 else image[..., 0])
    picture.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS, reducing_gap=None)
    return np.atleast_3d(np.asarray(picture))

"""DBPT as "Noise-to-Process Transformation" describes it."""

from dataclasses import dataclass, replace
from typing import ClassVar

from noisefit.core.checks import positive_number, whole_number
from noisefit.surrogates.models.dbpt import DBPT
from noisefit.surrogates.neural.generator import Generator
from noisefit.surrogates.observations import Observations

_WIDEST_ON_IMAGES = 33  # the weights grow with a kernel's area


@dataclass(frozen=True, kw_only=True)
class PointwiseDBPT(DBPT):
    """A vector of `noise` normals at each index, a pointwise encoder, and the published decoder.

    Such a network can tell positions apart only by how much zero padding it sees. So its first
    kernel is wide: it spans the share `reach` of a series, or `image_reach` of an image's longer
    side. The DBPT paper gives no sizes. These were chosen by `benchmarks.dbpt_tuning`.
    """

    draws: ClassVar[tuple[int, int]] = (4, 1)
    steps: int = 100
    image_steps: int = 6000
    encoder: str = "pointwise"
    noise: int = 4
    width: int = 8
    image_width: int = 16
    reach: float = 2.0
    image_reach: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("noise", "width", "image_width"):
            whole_number(name, getattr(self, name))
        for name in ("reach", "image_reach"):
            positive_number(name, getattr(self, name))

    def _generator(self, data: Observations) -> Generator:
        generator = super()._generator(data)
        side = max(generator.shape)
        # The first block works at a quarter of a series' resolution, and half of an image's.
        if len(generator.shape) == 1:
            width, reach = self.width, int(min(self.reach, 2) * side / 4)
        else:
            width, reach = (
                self.image_width,
                int(min(self.image_reach * side / 2, _WIDEST_ON_IMAGES)),
            )
        return replace(generator, noise=self.noise, width=width, reach=reach | 1)

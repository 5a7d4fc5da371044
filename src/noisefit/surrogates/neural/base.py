"""What the PyTorch models share: a device, and training trajectories of one shape together."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from noisefit.checks import positive_number, whole_number
from noisefit.devices import torch_device
from noisefit.errors import DivergedError
from noisefit.surrogates.base import State, Surrogate
from noisefit.surrogates.neural.stack import Weights, tensor
from noisefit.surrogates.observations import Observations

_POINTS_IN_A_STACK = 10_000  # a larger stack falls out of the processor's cache


@dataclass(frozen=True, kw_only=True)
class Neural(Surrogate):
    """`device` is a PyTorch device, or "auto" for a GPU where there is one."""

    steps: int
    learning_rate: float
    device: str = field(default="cpu", compare=False)

    def __post_init__(self) -> None:
        whole_number("steps", self.steps)
        positive_number("learning_rate", self.learning_rate)

    @abstractmethod
    def learn_stack(
        self, batch: list[Observations], rngs: list[np.random.Generator]
    ) -> list[Weights]:
        """The weights for each of several trajectories that have the same `stack_key`."""

    def stack_key(self, data: Observations) -> Hashable:
        return data.values.shape, len(data.seen_values)

    def stack_size(self, data: Observations) -> int:
        return max(1, _POINTS_IN_A_STACK // data.seen.size)

    def learn(self, data: Observations, rng: np.random.Generator) -> State:
        return self.learn_many([data], [rng])[0]

    def learn_many(
        self, batch: Sequence[Observations], rngs: Sequence[np.random.Generator]
    ) -> list[State]:
        alike = defaultdict(list)
        for index, data in enumerate(batch):
            alike[self.stack_key(data)].append(index)
        states = {}
        for indices in alike.values():
            stacks = -(-len(indices) // self.stack_size(batch[indices[0]]))
            for members in np.array_split(indices, stacks):
                found = self.learn_stack([batch[i] for i in members], [rngs[i] for i in members])
                for index, weights in zip(members, found, strict=True):
                    states[index] = {name: value.cpu().numpy() for name, value in weights.items()}
        if not all(np.isfinite(v).all() for state in states.values() for v in state.values()):
            raise DivergedError(f"{type(self).__name__} diverged. Lower its `learning_rate`.")
        return [states[index] for index in range(len(batch))]

    @property
    def processor(self) -> torch.device:
        return torch_device(self.device)

    def weights_of(self, state: State) -> Weights:
        return {name: tensor(value, self.processor) for name, value in state.items()}

"""A random generator's position as an array, so that a checkpoint can hold it."""

import json

import numpy as np


def position_of(rng: np.random.Generator) -> np.ndarray:
    text = json.dumps(rng.bit_generator.state, default=np.ndarray.tolist)
    return np.frombuffer(text.encode(), np.uint8)


def move_to(rng: np.random.Generator, position: np.ndarray) -> None:
    rng.bit_generator.state = json.loads(position.tobytes())

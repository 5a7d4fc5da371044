"""A reversible Markov chain in continuous time, for a series that takes few values.

The counts of changes say which levels it moves between. Its overall rate is integrated out.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from noisefit.core.arrays import Floats, Integers
from noisefit.surrogates.base import State
from noisefit.surrogates.marginals import Marginals
from noisefit.surrogates.series_model import Channel, SeriesModel

MOST_LEVELS = 10
_SEEN_PER_LEVEL = 4
_RATES = 60
_FASTEST = 10.0  # changes per usual spacing, at which neighbours are all but independent
_NEGLIGIBLE = 1e-4

Transitions = Callable[[Floats], Floats]


def is_few_valued(values: Floats) -> bool:
    """Whether the levels repeat so much that a further value is unlikely to be a new one."""
    # Only a change can bring a new level, so count visits: a staircase makes one to each.
    visits = np.unique(values[np.r_[True, np.diff(values) != 0]], return_counts=True)[1]
    revisited = len(visits) == 2 or np.count_nonzero(visits == 1) <= 0.2 * visits.sum()
    return 2 <= len(visits) <= min(MOST_LEVELS, len(values) / _SEEN_PER_LEVEL) and bool(revisited)


def is_code(values: Floats) -> bool:
    """Whether they are a few whole numbers, of which an average may mean nothing."""
    levels = np.unique(values)
    if levels[:3].tolist() == [0, 1, 2] and np.mean(values == 0) > 0.5:
        return False  # A tally such as rain, whose most likely value would make every total 0.
    return bool(np.all(levels % 1 == 0) and len(levels) <= MOST_LEVELS and is_few_valued(values))


class MarkovChain(SeriesModel):
    def learn_channel(self, channel: Channel) -> State:
        levels, states = np.unique(channel.values, return_inverse=True)
        size, before, after = len(levels), states[:-1], states[1:]
        changes = np.zeros((size, size))
        np.add.at(changes, (before, after), before != after)
        # A run of one value says little more about the shares than its first point does.
        runs = changes.sum() + 1
        shares = (runs * np.bincount(states) / len(states) + 2) / (runs + 2 * size)
        flow = (changes + changes.T + 1 / size) * (1 - np.eye(size))
        state = {"levels": levels, "shares": shares, "flow": flow / flow.sum()}

        rates = np.geomspace(0.1 / channel.observed_times[-1], _FASTEST, _RATES)
        steps, which = np.unique(np.diff(channel.observed_times), return_inverse=True)
        transitions = _transitions(state)
        fits = [np.log(transitions(rate * steps)[which, before, after]).sum() for rate in rates]
        weights = softmax(fits)
        kept = weights > _NEGLIGIBLE
        return state | {"rates": rates[kept], "weights": weights[kept] / weights[kept].sum()}

    def draw_channel(
        self, state: State, channel: Channel, paths: int, rng: np.random.Generator
    ) -> Floats:
        """Each round draws the middle of every gap given its ends, which halves the gaps."""
        states = np.repeat(_states(state, channel)[None], paths, axis=0)
        members = rng.choice(len(state["rates"]), paths, p=state["weights"])
        known = channel.observed
        while len(known) < len(channel.times):
            ends = np.r_[-1, known, len(channel.times)]
            middles = ((ends[:-1] + ends[1:]) // 2)[np.diff(ends) > 1]
            for member in np.unique(members):
                rows = np.flatnonzero(members == member)
                rate = state["rates"][member]
                chances = _between(state, rate, channel.times, states[rows], known, middles)
                below = chances[..., :-1].cumsum(axis=-1) < rng.random((len(rows), len(middles), 1))
                states[np.ix_(rows, middles)] = below.sum(axis=-1)
            known = np.union1d(known, middles)
        return state["levels"][states[:, channel.hidden]]

    def channel_marginals(self, state: State, channel: Channel, probabilities: Floats) -> Marginals:
        states, levels = _states(state, channel), state["levels"]
        chances = np.zeros((len(channel.hidden), len(levels)))
        for rate, weight in zip(state["rates"], state["weights"], strict=True):
            own = _between(state, rate, channel.times, states, channel.observed, channel.hidden)
            chances += weight * own
        mean = chances @ levels
        sd = np.sqrt(np.sum(chances * (levels - mean[:, None]) ** 2, axis=-1))
        below = chances[:, :-1].cumsum(axis=-1) < probabilities[:, None, None]
        return Marginals(mean, sd, levels[below.sum(axis=-1)])


def next_value_errors(state: State, channel: Channel) -> Floats:
    """Each observed value after the first, less its mean given the one before."""
    rate = state["rates"][state["weights"].argmax()]
    expected = _transitions(state)(rate * np.diff(channel.observed_times)) @ state["levels"]
    states = _states(state, channel)[channel.observed[:-1]]
    return channel.values[1:] - expected[np.arange(len(states)), states]


def _states(state: State, channel: Channel) -> Integers:
    states = np.zeros(len(channel.times), dtype=np.int64)
    states[channel.observed] = np.searchsorted(state["levels"], channel.values)
    return states


def _transitions(state: State) -> Transitions:
    """From durations, in expected changes, to matrices (durations, from, to)."""
    root, flow = np.sqrt(state["shares"]), state["flow"]
    decays, vectors = np.linalg.eigh((flow - np.diag(flow.sum(axis=1))) / np.outer(root, root))
    modes = np.einsum("ik,jk->kij", vectors / root[:, None], vectors * root[:, None])

    def transitions(durations: Floats) -> Floats:
        fading = np.exp(durations[:, None] * (decays - decays[-1]))
        return np.maximum(np.tensordot(fading, modes, 1), 1e-12)

    return transitions


def _between(
    state: State, rate: float, times: Floats, states: Integers, known: Integers, at: Integers
) -> Floats:
    """The chance of each level at the positions `at`, given the known state on either side."""
    transitions, following = _transitions(state), np.searchsorted(known, at)
    chances = state["shares"]
    for side in (following - 1, following):
        exists = (side >= 0) & (side < len(known))
        ends = known[np.clip(side, 0, len(known) - 1)]
        # The chain is reversible, so both sides count alike.
        evidence = transitions(rate * np.abs(times[at] - times[ends])) / state["shares"]
        evidence[~exists] = 1
        chances = chances * evidence[np.arange(len(at)), states[..., ends]]
    return chances / chances.sum(axis=-1, keepdims=True)

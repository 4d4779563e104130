"""The hidden-event 5-gram: marks are tokens that were not heard, found by forward-backward.

A pattern is the shape of an n-gram: for each token, a word or one of the three events. With a
window's words, it names one n-gram at every word, so all lookups of one order go in one array.
"""

from itertools import pairwise, product

import numpy as np

from jianbao.arrays import Floats, Keys
from jianbao.hashing import combine, find, keys_of, shorten, unpack_sorted
from jianbao.model_folder import Arrays

ORDER = 5
LOG_STEP = 1 / 12
WORD = 0  # events are 1 to 3, as Marks number the caesura, the comma and the stop
EVENT_KEYS = keys_of(["", "、", "，", "。"])
EVENTS = len(EVENT_KEYS)

_PATTERNS = [
    pattern
    for size in range(1, ORDER + 1)
    for pattern in product(range(EVENTS), repeat=size)
    if not any(a and b for a, b in pairwise(pattern))
]
_COLUMN = {pattern: column for column, pattern in enumerate(_PATTERNS)}
_STATES = [p for p in _PATTERNS if len(p) == ORDER - 1 and p[-1] == WORD]


class _Order:
    """The patterns of one length, and the shorter ones that each backs off through."""

    def __init__(self, size: int) -> None:
        patterns = [pattern for pattern in _PATTERNS if len(pattern) == size]
        self.columns = slice(_COLUMN[patterns[0]], _COLUMN[patterns[-1]] + 1)
        self.suffix = np.array([_COLUMN.get(p[1:], 0) for p in patterns])
        self.context = np.array([_COLUMN.get(p[:-1], 0) for p in patterns])
        self.context_lag = np.array([int(p[-1] == WORD) for p in patterns])
        self.first = np.array([p[0] for p in patterns])
        self.first_lag = np.array([p[1:].count(WORD) for p in patterns])


_ORDERS = [_Order(size) for size in range(1, ORDER + 1)]
_HISTORIES = [[(*s, e)[1:] if e else s for e in range(EVENTS)] for s in _STATES]
_EVENT = np.array([[_COLUMN[(*state, event)] for event in range(EVENTS)] for state in _STATES])
_NEXT_WORD = np.array([[_COLUMN[(*history, WORD)] for history in row] for row in _HISTORIES])
_NEXT_STATE = np.array([[_STATES.index((*h, WORD)[1:]) for h in row] for row in _HISTORIES])
_STATE = np.arange(len(_STATES))[:, None]


class HiddenEventModel:
    def __init__(self, arrays: Arrays) -> None:
        self._keys = unpack_sorted(arrays["keys"])
        self._costs, self._backoff_costs = arrays["costs"], arrays["backoff_costs"]
        self._unknown_cost = float(arrays["unknown_cost"])

    def _pattern_costs(self, words: Keys) -> Floats:
        """-log P(last token | the others) of each pattern at each word, in LOG_STEPs."""
        shape = (len(words), len(_PATTERNS))
        keys, found = np.zeros(shape, dtype=np.uint64), np.ones(shape, dtype=bool)
        costs, backoffs = np.zeros(shape, dtype=np.float32), np.zeros(shape, dtype=np.float32)
        at = np.arange(len(words))[:, None]
        for size, order in enumerate(_ORDERS, 1):
            earlier = words.take(at - order.first_lag, mode="clip")
            first = np.where(order.first, EVENT_KEYS[order.first], earlier)
            wanted = found[:, order.suffix] & (at >= order.first_lag)
            if size == 1:
                ngrams, cost = first, np.full(first.shape, self._unknown_cost, dtype=np.float32)
            else:
                ngrams = combine(keys[:, order.suffix], first)
                backoff = backoffs[at - order.context_lag, order.context]
                cost = costs[:, order.suffix] + backoff * (at >= order.context_lag)
            rows, hit = find(self._keys, shorten(ngrams[wanted]))
            wanted[wanted] = hit
            cost[wanted] = self._costs[rows[hit]]
            backoffs[:, order.columns][wanted] = self._backoff_costs[rows[hit]]
            keys[:, order.columns], costs[:, order.columns] = ngrams, cost
            found[:, order.columns] = wanted
        return costs

    def step_weights(self, words: Keys) -> Floats:
        """P(event, next word | state), as [words, states, events]."""
        costs = self._pattern_costs(words)
        steps = costs[:, _EVENT].astype(np.float64)
        # Nothing follows the last word: there, "no event" is whatever the events leave.
        rest = 1 - np.exp(-LOG_STEP * steps[-1, :, 1:]).sum(axis=1)
        steps[:, :, WORD] = 0
        steps[:-1] += costs[1:, _NEXT_WORD]
        weights: Floats = np.exp(-LOG_STEP * steps)
        weights[-1, :, WORD] = np.maximum(rest, 0.01)
        return weights


def forward_backward(weights: Floats) -> Floats:
    """P(event after each word | all the words), as [words, events]."""
    moves = np.zeros((len(weights), len(_STATES), len(_STATES)))
    moves[:, _STATE, _NEXT_STATE] = weights
    forward, backward = np.zeros(moves.shape[:2]), np.ones(moves.shape[:2])
    forward[0, 0] = 1
    for at in range(1, len(weights)):
        ahead, behind = forward[at - 1].dot(moves[at - 1]), moves[-at].dot(backward[-at])
        if at % 4 == 0:  # often enough that nothing underflows
            ahead, behind = ahead / ahead.sum(), behind / behind.sum()
        forward[at], backward[-at - 1] = ahead, behind
    joint = (forward[:, :, None] * weights * backward[:, _NEXT_STATE]).sum(axis=1)
    posterior: Floats = joint / joint.sum(axis=1, keepdims=True)
    return posterior

"""The hidden-event 5-gram: marks are tokens that were not heard, found by forward-backward.

A pattern is the shape of an n-gram: for each token, a word or one of the three events. With a
window's words, it names one n-gram at every word, so all lookups go in one array.
"""

from itertools import pairwise, product

import numpy as np

from jianbao.arrays import Cells, Floats, Keys, cells
from jianbao.hashing import MULTIPLIER, SHIFT, keys_of, unpack_sorted
from jianbao.key_table import KeyTable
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
_HISTORIES = [[(*s, e)[1:] if e else s for e in range(EVENTS)] for s in _STATES]
_EVENT = cells([[_COLUMN[(*s, event)] for event in range(EVENTS)] for s in _STATES], np.intp)
_NEXT_WORD = cells([[_COLUMN[(*h, WORD)] for h in row] for row in _HISTORIES], np.intp)
_NEXT_STATE = cells([[_STATES.index((*h, WORD)[1:]) for h in row] for row in _HISTORIES], np.intp)

# The shorter patterns that each backs off through. A lag counts words back from the last one.
_SUFFIX = cells([_COLUMN.get(p[1:], -1) for p in _PATTERNS], np.intp)
_CONTEXT = cells([_COLUMN.get(p[:-1], -1) for p in _PATTERNS], np.intp)
_CONTEXT_LAG = cells([p[-1] == WORD for p in _PATTERNS], np.intp)
_FIRST = cells([EVENT_KEYS[p[0]] if p[0] else 0 for p in _PATTERNS], np.uint64)
_FIRST_LAG = cells([p[1:].count(WORD) for p in _PATTERNS], np.intp)

# By the cost of an event and of the word after it: each is an n-gram's and its backoffs', in bytes.
_PROBABILITY = cells(np.exp(-LOG_STEP * np.arange(2 * ORDER * 256)), np.float64)
_MULTIPLIER, _SHIFT, _ALL_BITS = int(MULTIPLIER), int(SHIFT), 2**64 - 1


def _combined(left: int, right: int) -> int:
    """`hashing.combine`, for one pair."""
    mixed = left * _MULTIPLIER & _ALL_BITS
    return ((mixed ^ (mixed >> _SHIFT)) + right) * _MULTIPLIER & _ALL_BITS


class HiddenEventModel:
    def __init__(self, arrays: Arrays) -> None:
        self._keys = KeyTable(unpack_sorted(arrays["keys"]))
        self._costs = cells(np.stack([arrays["costs"], arrays["backoff_costs"]], axis=1), np.uint8)
        self._unknown_cost = int(arrays["unknown_cost"])

    def _pattern_costs(self, words: Cells) -> Cells:
        """-log P(last token | the others) of each pattern at each word, in LOG_STEPs."""
        size, patterns = len(words), len(_SUFFIX)
        costs, backoffs = np.zeros((2, size, patterns), dtype=np.int32)
        cost_at, backoff_at = cells(costs, np.int32), cells(backoffs, np.int32)
        # Of the n-grams that end at one word. 0 for those that the model lacks.
        keys = cells(np.zeros(patterns), np.uint64)
        for at in range(size):
            for pattern in range(patterns):
                suffix, lag, row = _SUFFIX[pattern], _FIRST_LAG[pattern], -1
                keys[pattern] = 0
                if at >= lag and (suffix < 0 or keys[suffix]):
                    first = _FIRST[pattern] or words[at - lag]
                    key = first if suffix < 0 else _combined(keys[suffix], first)
                    row = self._keys.row(key >> 32)
                if row >= 0:
                    keys[pattern] = key
                    cost_at[at, pattern] = self._costs[row, 0]
                    backoff_at[at, pattern] = self._costs[row, 1]
                elif suffix < 0:
                    cost_at[at, pattern] = self._unknown_cost
                else:
                    earlier = at - _CONTEXT_LAG[pattern]
                    backoff = backoff_at[earlier, _CONTEXT[pattern]] if earlier >= 0 else 0
                    cost_at[at, pattern] = cost_at[at, suffix] + backoff
        return cost_at

    def step_weights(self, words: Keys) -> Floats:
        """P(event, next word | state), as [words, states, events]."""
        costs = self._pattern_costs(cells(words, np.uint64))
        size, states, events = len(words), len(_EVENT), EVENTS
        weights = np.empty((size, states, events))
        weight_at = cells(weights, np.float64)
        for at in range(size):
            for state in range(states):
                for event in range(events):
                    cost = costs[at, _EVENT[state, event]] if event else 0
                    cost += costs[at + 1, _NEXT_WORD[state, event]] if at + 1 < size else 0
                    weight_at[at, state, event] = _PROBABILITY[cost]
        # Nothing follows the last word: there, "no event" is whatever the events leave.
        weights[-1, :, WORD] = np.maximum(1 - weights[-1, :, 1:].sum(axis=1), 0.01)
        return weights


def forward_backward(weights: Floats) -> Floats:
    """P(event after each word | all the words), as [words, events]."""
    size, states, events = weights.shape
    weight_at, joint = cells(weights, np.float64), np.zeros((size, events))
    forward = cells(np.zeros((size + 1, states)), np.float64)
    backward = cells(np.ones((size + 1, states)), np.float64)
    joint_at = cells(joint, np.float64)
    forward[0, 0] = 1
    for at in range(size):
        for state in range(states):
            for event in range(events):
                step = forward[at, state] * weight_at[at, state, event]
                forward[at + 1, _NEXT_STATE[state, event]] += step
        _normalize(forward, at + 1)
    for at in range(size - 1, -1, -1):
        for state in range(states):
            backward[at, state] = 0
            for event in range(events):
                step = weight_at[at, state, event] * backward[at + 1, _NEXT_STATE[state, event]]
                backward[at, state] += step
                joint_at[at, event] += forward[at, state] * step
        _normalize(backward, at)
    posterior: Floats = joint / joint.sum(axis=1, keepdims=True)
    return posterior


def _normalize(table: Cells, at: int) -> None:
    """So that nothing underflows."""
    total, states = 0.0, len(_NEXT_STATE)
    for state in range(states):
        total += table[at, state]
    for state in range(states):
        table[at, state] /= total

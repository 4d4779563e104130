"""The summarization paper's measure."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise


def rouge2(summary: Sequence[str], references: Iterable[Sequence[str]]) -> float:
    """Eq. 8: Σ Count_match(bigram) / Σ Count(bigram), over all the references' bigrams."""
    ours, theirs = Counter(pairwise(summary)), [Counter(pairwise(r)) for r in references]
    return sum((ours & one).total() for one in theirs) / max(sum(one.total() for one in theirs), 1)

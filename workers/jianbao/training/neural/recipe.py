"""How much each corpus teaches the network, and what."""

from collections.abc import Mapping, Sequence

from jianbao.training.corpus import Record
from jianbao.training.neural.examples import Source
from jianbao.training.neural.renaming import renamed

_KNOWN = {
    "xwlb": Source(atoms=3_100_000, teaches_seams=True),
    "pku1998": Source(names_head="pku_names", short_share=0.25, passes=1.2),
    # Its headlines run into the text, which would teach the network to leave out stops.
    "msra": Source(teaches_marks=False, short_share=0.6),
    "renamed": Source(teaches_marks=False, short_share=0.9),
    "cluener": Source(names_head="web_names", teaches_marks=False, short_share=1),
    "sum-rfi": Source(atoms=950_000, passes=0.7),
    "text-cna": Source(atoms=750_000, passes=0.7),
    "sum-bbc": Source(atoms=380_000, passes=0.7),
    "sum-vcsum": Source(atoms=190_000, passes=0.7),
}


def with_renamed(
    corpora: Mapping[str, Sequence[Record]], seed: int
) -> Mapping[str, Sequence[Record]]:
    """msra is from the 1990s, and cluener has today's people and companies."""
    if not {"msra", "cluener"} <= corpora.keys():
        return corpora
    return {**corpora, "renamed": renamed(corpora["msra"], corpora["cluener"], seed)}


def source_for(corpus: str, records: Sequence[Record]) -> Source:
    """Any other corpus teaches all that its lines hold."""
    return _KNOWN.get(corpus) or Source(teaches_seams=bool(records[0].stories))

"""How much each corpus teaches the network, and what."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from jianbao.training.corpus import Record
from jianbao.training.labelled import with_written_headlines
from jianbao.training.neural.examples import CorpusRecipe
from jianbao.training.neural.name_swapping import swap_names

_ALL = 1 << 30
_NEWS = CorpusRecipe(learn_breaks=True, short_share=0.1, plain_share=0.5)
_LOOSE = CorpusRecipe(has_loose_names=True, learn_marks=False, short_share=0.5)
_KNOWN = {
    "xwlb": replace(_NEWS, atoms=240_000, openings=150),
    "head-qq": replace(_NEWS, atoms=50_000, openings=100),
    "head-world": replace(_NEWS, atoms=110_000, openings=150),
    "sum-rfi": replace(_NEWS, atoms=150_000),
    # It writes titles in quotes.
    "text-cna": replace(_NEWS, atoms=30_000, enclosures=("bracket",)),
    "sum-bbc": replace(_NEWS, atoms=15_000),
    "sum-vcsum": CorpusRecipe(atoms=5_000, enclosures=()),
    "written": CorpusRecipe(atoms=0, openings=_ALL),
    "pku1998": CorpusRecipe(atoms=130_000, names_head="pku_names", short_share=0.2),
    # Its headlines run into the text, which would teach the network to leave out stops.
    "msra": CorpusRecipe(atoms=70_000, learn_marks=False, short_share=0.5),
    "renamed": CorpusRecipe(atoms=35_000, learn_marks=False, short_share=0.9),
    "cluener": CorpusRecipe(atoms=10_000, names_head="web_names", learn_marks=False, short_share=1),
    "cmner": replace(_LOOSE, atoms=15_000),
    "uner-pud": replace(_LOOSE, atoms=10_000),
}


def with_derived_corpora(
    corpora: Mapping[str, Sequence[Record]], seed: int
) -> Mapping[str, Sequence[Record]]:
    """Adds the written headlines, and a copy of msra, from the 1990s, with today's names."""
    recent = [*corpora.get("cluener", ()), *corpora.get("cmner", ())]
    derived = {"written": with_written_headlines(corpora)}
    if "msra" in corpora and recent:
        derived["renamed"] = swap_names(corpora["msra"], recent, seed)
    return {**corpora, **{name: records for name, records in derived.items() if records}}


def recipe_for(corpus: str, records: Sequence[Record]) -> CorpusRecipe:
    """A corpus's recipe. An unknown corpus teaches all that its lines hold."""
    is_news = bool(records[0].stories)
    return _KNOWN.get(corpus) or CorpusRecipe(openings=_ALL, learn_breaks=is_news)

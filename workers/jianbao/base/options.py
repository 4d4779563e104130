"""The model options that `run`, `worker` and the Python API share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypedDict

from jianbao.base import limits
from jianbao.base.errors import InputError
from jianbao.base.settings import check_settings, setting

Engine = Literal["auto", "classic", "neural", "large"]
SummarizerName = Literal[
    "default", "hmm-rm", "hmm-prior", "hmm", "hmm-trained",
    "vsm", "lsa1", "lsa2", "sensig", "random", "lead",
]  # fmt: skip
TermUnit = Literal["words", "syllables", "syllable-pairs", "fused"]
ENCODING_HELP = "The encoding of every file given, such as gbk or big5, if it is in doubt."


@dataclass(frozen=True, kw_only=True)
class Options:
    """The model options, which `Pipeline` takes as keyword arguments and commands as flags."""

    engine: Engine = setting(
        "auto",
        "The models behind marks, words and names: neural, unless --models holds classic ones. "
        "large is more accurate and slower, and fetches its encoder once.",
    )
    encoder: Path | None = setting(
        None, "Large engine: a folder with bert-base-chinese, instead of the hub."
    )
    models: Path | None = setting(None, "A folder that `jianbao train` wrote.")
    word_list: Path | None = setting(None, "Your own words and names, one a line with its type.")
    watch_list: Path | None = setting(None, "Names that raise an alert, one a line with aliases.")
    topics: Path | None = setting(None, "Named searches, in TOML, for alerts and the brief.")
    channels: Path | None = setting(None, "Each channel's summary length and idle time, in TOML.")
    encoding: str | None = setting(None, ENCODING_HELP)
    stories: Literal["auto", "given", "pauses"] = setting(
        "auto", "Find story breaks, break only at `boundary`, or break at each long pause."
    )
    pause_seconds: float = setting(1.5, "The length of a long pause.", 0.01)
    summarizer: SummarizerName = setting("default", "How sentences are chosen.")
    ratio: float | None = setting(None, "Summary length, as a share of the story.", 0.001, 1)
    max_chars: int | None = setting(None, "Summary length, in letters and digits.", 1)
    sentences: int | None = setting(None, "Summary length, in whole sentences.", 1)
    draft_seconds: float = setting(30, "Seconds of speech between drafts. 0 sends none.", 0)
    freeze_collection: bool = setting(False, "Keep finished stories out of the collection.")
    collection_quota: int = setting(
        limits.COLLECTION_QUOTA, "Stories, and added documents, that the collection keeps.", 1
    )
    retrieved: int = setting(15, "Documents retrieved for each sentence.", 0, 1000)
    terms: TermUnit = setting("words", "The terms of the sentence model.")
    retrieval_terms: TermUnit = setting("words", "The terms of retrieval.")
    retrieval_weights: Literal["em", "mce"] = setting(
        "em", "How retrieval's weights were trained: EM, or minimum classification error."
    )
    stop_threshold: float = setting(
        0.5, "The share of a mark's posterior that makes it a stop.", 0, 1
    )
    comma_threshold: float = setting(0.38, "The posterior at which a gap gets a mark.", 0, 1)
    mark_model: Literal["both", "lm", "classifier"] = setting(
        "both", "Classic engine: the language model, the classifier, or both."
    )
    mark_scheme: Literal["joint", "two-pass"] = setting(
        "joint", "Classic engine: all marks at once, or sentence ends and then commas."
    )
    tagger: Literal["enriched", "plain", "reranked"] = setting(
        "enriched", "Classic engine: the POS tagger."
    )
    name_rules: bool = setting(True, "Classic engine: correct names by rules over POS tags.")
    threads: int = setting(1, "Neural engine: threads for the network.", 1, 256)

    def __post_init__(self) -> None:
        check_settings(self)
        if [self.ratio, self.max_chars, self.sentences].count(None) < 2:
            raise InputError("ratio, max-chars and sentences each set the length; give only one")


class OptionValues(TypedDict, total=False):
    """The fields of Options, for editors and type checkers."""

    engine: Engine
    encoder: Path | str | None
    models: Path | str | None
    word_list: Path | str | None
    watch_list: Path | str | None
    topics: Path | str | None
    channels: Path | str | None
    encoding: str | None
    stories: Literal["auto", "given", "pauses"]
    pause_seconds: float
    summarizer: SummarizerName
    ratio: float | None
    max_chars: int | None
    sentences: int | None
    draft_seconds: float
    freeze_collection: bool
    collection_quota: int
    retrieved: int
    terms: TermUnit
    retrieval_terms: TermUnit
    retrieval_weights: Literal["em", "mce"]
    stop_threshold: float
    comma_threshold: float
    mark_model: Literal["both", "lm", "classifier"]
    mark_scheme: Literal["joint", "two-pass"]
    tagger: Literal["enriched", "plain", "reranked"]
    name_rules: bool
    threads: int

"""Each `--summarizer` that scores whole sentences, by name."""

from collections.abc import Callable

from jianbao.arrays import Floats
from jianbao.summary import baselines
from jianbao.summary.reading import Reading
from jianbao.summary.sentence_models import sentence_hmm, with_position_prior

SCORERS: dict[str, Callable[[Reading], Floats]] = {
    "hmm-prior": lambda reading: with_position_prior(sentence_hmm(reading, "relevance")),
    "hmm-rm": lambda reading: sentence_hmm(reading, "relevance"),
    "hmm": lambda reading: sentence_hmm(reading, "none"),
    "hmm-trained": lambda reading: sentence_hmm(reading, "trained"),
    "vsm": lambda reading: baselines.vsm(baselines.tf_idf(reading)),
    "lsa1": lambda reading: baselines.lsa1(baselines.tf_idf(reading)),
    "lsa2": lambda reading: baselines.lsa2(baselines.tf_idf(reading)),
    "sensig": baselines.sensig,
    "random": baselines.random_order,
    "lead": baselines.lead,
}

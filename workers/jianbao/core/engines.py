"""Opens the models of the engine that the options name."""

from jianbao.base.options import Options
from jianbao.ml.model_folder import ModelFolder
from jianbao.ml.neural.layout import HEAD, HEADLINE_HEAD
from jianbao.ml.neural.network import engine_network, open_network
from jianbao.nlp.names import NameFinder
from jianbao.nlp.names.classic import NAME_HMM, ClassicNameFinder
from jianbao.nlp.names.neural import NeuralNameFinder
from jianbao.nlp.pos import Tagger
from jianbao.nlp.pos.classic import POS_HMM, ClassicTagger
from jianbao.nlp.pos.neural import NeuralTagger
from jianbao.nlp.punctuation import Punctuator
from jianbao.nlp.punctuation.classic import MARK_LM, ClassicPunctuator
from jianbao.nlp.punctuation.neural import NeuralPunctuator
from jianbao.nlp.punctuation.terms import TERMS, EnclosedTerms
from jianbao.nlp.summary.headline_tagger import HeadlineTagger


def engine_of(options: Options) -> str:
    """The engine to use. Whoever names a folder of classic models means to use them."""
    if options.engine != "auto":
        return options.engine
    models = ModelFolder(options.models)
    is_classic = not models.has_own(HEAD["neural"]) and any(
        map(models.has_own, (MARK_LM, POS_HMM, NAME_HMM))
    )
    return "classic" if is_classic else "neural"


def open_punctuator(options: Options) -> Punctuator:
    models = ModelFolder(options.models)
    classic = ClassicPunctuator(models, options)
    if engine_of(options) == "classic":
        return classic
    return NeuralPunctuator(engine_network(options), classic, EnclosedTerms(models.load(TERMS)))


def open_tagger(options: Options) -> Tagger:
    models = ModelFolder(options.models)
    if engine_of(options) == "classic":
        return ClassicTagger(models, options.tagger)
    return NeuralTagger(options)


def open_name_finder(options: Options) -> NameFinder:
    models = ModelFolder(options.models)
    if engine_of(options) == "classic":
        return ClassicNameFinder(models.load(NAME_HMM), options.name_rules)
    return NeuralNameFinder(options)


def open_headline_tagger(options: Options) -> HeadlineTagger | None:
    """The engine's tagger. The classic engine has none."""
    models, engine, threads = ModelFolder(options.models), engine_of(options), options.threads
    if engine == "classic":
        return None
    if models.has_own(HEADLINE_HEAD[engine]) == models.has_own(HEAD[engine]):
        return HeadlineTagger(engine_network(options), models.path(HEADLINE_HEAD[engine]), threads)
    # A tagger fits only the head that it was trained with, and this head is a user's own.
    path = models.path(HEADLINE_HEAD["neural"])
    return HeadlineTagger(open_network(ModelFolder(path.parent), threads), path, threads)

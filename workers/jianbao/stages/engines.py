"""Opens the models of the engine that the options name."""

from jianbao.model_folder import ModelFolder
from jianbao.names import NameFinder
from jianbao.names.classic import NAME_HMM, ClassicNameFinder
from jianbao.options import Options
from jianbao.pos import Tagger
from jianbao.pos.classic import ClassicTagger
from jianbao.punctuation import Punctuator
from jianbao.punctuation.classic import ClassicPunctuator


def engine_of(options: Options) -> str:
    return options.engine


def open_punctuator(options: Options) -> Punctuator:
    return ClassicPunctuator(ModelFolder(options.models), options)


def open_tagger(options: Options) -> Tagger:
    return ClassicTagger(ModelFolder(options.models), options.tagger)


def open_name_finder(options: Options) -> NameFinder:
    return ClassicNameFinder(ModelFolder(options.models).load(NAME_HMM), options.name_rules)

"""A sentence's clauses, and which of them can be left out without changing what it says."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import add

from msgspec import Struct

from jianbao.base.messages import Sentence
from jianbao.nlp.set_phrases import LEAD_IN
from jianbao.nlp.summary import connectives as words
from jianbao.text.atoms import spoken, token_spans
from jianbao.text.marks import CLOSERS
from jianbao.text.numbers import NUMERALS
from jianbao.text.scripts import fold
from jianbao.text.tags import TYPE_OF_TAG

PREDICATES = frozenset(("v", "a", "i", "l", "z"))
NOUNS = frozenset(("n", "nr", "ns", "nt", "nz", "nx", "j", "vn", "an", "s", "Ng"))
NAMES = frozenset(("nr", "ns", "nt", "nz", "j"))
TIME_TAGS = ("t", "Tg")
_SEPARATORS = frozenset("，；：,;:")
_DEPTH = dict.fromkeys(CLOSERS, 1) | dict.fromkeys(CLOSERS.values(), -1)
_TAG_OF_TYPE = {kind: tag for tag, kind in TYPE_OF_TAG.items()}
_OPENING_TAGS = frozenset(("p", "c", "f", "u", "ad", "an", "vd"))
_OPENERS = frozenset(
    ("也", "还", "又", "则", "并", "将", "已", "就", "都", "要", "更", "均", "正", "努力")
)
_OPEN_TAGS = frozenset(("f", "p", "c", "d"))
_CONJUNCTIONS = ("而", "但", "但是", "并", "并且", "其中", "将", "已")
_LONGEST_PHRASE = 3  # words

_N = rf"[\d{NUMERALS}]+"
_WHEN = (
    rf"(?:当地|北京|美东)时间|{_N}[年月日号时点分]|[今昨明前当][天日晚年早]|近[日期]|日前|连日来|近年来"
    rf"|这[几两]天|[上下中]午|[早晚][上间]|凌晨|傍晚|晚|(?:[上本]?周|星期)[一二三四五六日天]|本[月周]|目前|眼下|许"
)
_LINK = "此外|另外|同时|与此同时|据了解|据悉|据介绍|那么|好的?|嗯+|呃+|另一方面"
_YEAR = re.compile(rf"[\d{NUMERALS}]{{4}}年")
_DATE_OR_LINK = re.compile(f"(?:{_WHEN})+|{_LINK}")


class Token(Struct, frozen=True, gc=False):
    """A word or a sign. `said` is its folded, spoken characters."""

    text: str
    tag: str
    start: int
    end: int
    said: str


class Clause:
    """A clause. Its `tokens` end with its mark; in its `words`, a name is one word."""

    def __init__(self, tokens: Sequence[Token], spoken_words: Sequence[Token]) -> None:
        self.tokens, self.words = tokens, spoken_words or tokens
        terms, tags = [word.said for word in self.words], [word.tag for word in self.words]
        self.said = "".join(terms)
        # Its words, and runs of them, since a tagger may cut a set phrase in two.
        self.phrases = {*terms, *map(add, terms, terms[1:])}
        self.openings = {*accumulate(terms[:_LONGEST_PHRASE])}
        self.endings = {"".join(terms[-n:]) for n in range(1, _LONGEST_PHRASE + 1)}
        self.subject = _subject(self.words)
        self.is_lead_in = bool(LEAD_IN.fullmatch(self.said))
        # A date line, an anchor's lead-in or a bare link, which the rest does not need.
        self.is_preamble = self.is_lead_in or bool(_DATE_OR_LINK.fullmatch(self.said))
        # Without its year, an old event would read as news.
        self.has_year = self.is_preamble and bool(_YEAR.search(self.said))
        self.reports = bool(self.endings & words.REPORTS) or "告诉" in terms[-4:]
        opening = terms[1:] if terms[0] in _CONJUNCTIONS else terms
        self.is_subordinate = bool(
            self.phrases & words.SUBORDINATORS
            or words.SUBORDINATE_OPENINGS.intersection(accumulate(opening[:2]))
        )
        # Whether it plainly leads on to more.
        self.breaks_off = (
            tags[-1] in _OPEN_TAGS
            or self.is_preamble
            or self.reports
            or self.is_subordinate
            or bool(self.endings & words.OPEN_ENDINGS)
        )
        # Whether a sentence could end here.
        self.stands = not self.breaks_off and ("v" in tags or tags[-1] in PREDICATES)

    @property
    def is_source_note(self) -> bool:
        """Whether it says only which agency or figures the news came from."""
        if self.said.endswith(("称", "预计", "预测", "估计")):
            return False  # these mark what follows as unconfirmed
        if self.reports and self.openings & {"据", "另据"}:
            return any(word.said.endswith(words.MEDIA_ENDINGS) for word in self.words) or bool(
                self.endings & words.SOURCE_VERBS
            )
        if self.endings & words.SOURCE_VERBS:
            return self.said.endswith(("获悉", "了解到")) or self._opens_with_source
        ending = self.words[-2].said if len(self.words) > 1 else ""
        return self.reports and ending.endswith(("数据", "统计", *words.MEDIA_ENDINGS))

    @property
    def _opens_with_source(self) -> bool:
        named = any(word.said.endswith(words.MEDIA_ENDINGS) for word in self.words)
        return named or bool(self.openings & {"据", "根据", "另据", "报道", "综合"})

    @property
    def has_verb(self) -> bool:
        return any(word.tag == "v" for word in self.words) and not self.is_preamble

    @property
    def has_figure(self) -> bool:
        return any(word.tag == "m" for word in self.words)

    @property
    def sets_scene(self) -> bool:
        return bool(self.openings & words.SCENE_OPENINGS or self.endings & words.SCENE_ENDINGS)

    @property
    def points_back(self) -> bool:
        """Whether it opens on a pronoun or a conjunction that needs what came before."""
        adds = self.phrases & {"还", "还称", "还说", "又称", "此时"} and self.phrases & words.CLAIMS
        return bool(adds) or is_pointing(self.words[0]) or bool(self.openings & words.ANAPHORS)


def is_pointing(word: Token) -> bool:
    return word.tag == "r" and word.said.startswith(words.POINTING_PRONOUNS)


def _past_description(clause: Sequence[Token], first: int) -> int:
    """Where the name begins in 正在访问的某国总理某某表示, or `first` if there is no such name."""
    tags = [word.tag for word in clause]
    if tags[first] in NOUNS or "u" not in tags:
        return first
    start = end = next((at + 1 for at, word in enumerate(clause) if word.said == "的"), len(tags))
    while end < len(tags) and tags[end] in NOUNS:
        end += 1
    is_named = not {"nr", "nt"}.isdisjoint(tags[start:end]) and "f" not in tags[end : end + 1]
    return start if is_named and "v" in tags[end:] else first


def _subject(clause: Sequence[Token]) -> range:
    """The words of the noun phrase that a clause opens with, after any time."""
    first = next((at for at, word in enumerate(clause) if word.tag not in TIME_TAGS), 0)
    described = _past_description(clause, first)
    if clause[described].tag in _OPENING_TAGS or clause[described].said in _OPENERS:
        return range(0)
    end = 0
    for at, word in enumerate(clause[described:], described):
        if word.said in words.POSTINGS:
            continue
        if word.tag == "v" or (end and word.tag in ("p", "d", "ad")):
            break
        if word.tag in NOUNS or word.tag == "q" or word.said == "我国":
            end = at + 1
    return range(first, end)


def _words_of(sentence: Sentence, tokens: Sequence[Token]) -> list[Token]:
    """The spoken tokens, with those of one name joined."""
    names = {at: name for name in sentence.mentions for at in range(*name.span)}
    found: list[Token] = []
    for token in tokens:
        if token.said and (name := names.get(token.start)) and token.end <= name.span[1]:
            start, said = token.start, token.said
            if found and names.get(found[-1].start) is name:
                start, said = found[-1].start, found.pop().said + said
            tag = _TAG_OF_TYPE.get(name.type, "nz")
            token = Token(sentence.text[start : token.end], tag, start, token.end, said)
        if token.said:
            found.append(token)
    return found


def clauses_of(sentence: Sentence) -> list[Clause]:
    """Cuts a sentence at its commas, though never inside a quotation or a bracket."""
    starts, ends = zip(*token_spans(sentence.text, sentence.tokens), strict=True)
    said = fold("\n".join(map(spoken, sentence.tokens))).split("\n")
    tokens = [*map(Token, sentence.tokens, sentence.pos, starts, ends, said)]
    edges, depth, has_speech = [0], 0, False
    for count, token in enumerate(tokens, 1):
        has_speech = has_speech or bool(token.said)
        if token.text in _DEPTH:
            depth = max(depth + _DEPTH[token.text], 0)
        elif token.text in _SEPARATORS and not depth and has_speech:
            edges.append(count)
            has_speech = False
    if not has_speech and len(edges) > 1:
        edges.pop()
    runs = (tokens[start:end] for start, end in pairwise([*edges, len(tokens)]))
    return [Clause(run, _words_of(sentence, run)) for run in runs]


def preamble_length(clauses: Sequence[Clause]) -> int:
    length = 0
    while length < len(clauses) and clauses[length].is_preamble:
        length += 1
    return length


def is_taken_back(clauses: Sequence[Clause], count: int) -> bool:
    """Whether the rest of a sentence denies, conditions or questions its first clauses."""
    kept, rest = clauses[:count], clauses[count:]
    return bool(rest) and (
        rest[-1].tokens[-1].text.endswith(("？", "?"))
        or bool(kept[-1].phrases & words.FIRST_HALVES)
        or (
            bool(rest[0].openings & words.CONTRASTS)
            and any(clause.phrases & words.CONCESSIONS for clause in kept)
        )
        or any(clause.phrases & words.QUALIFIERS for clause in rest[:2])
        or bool(rest[0].openings & words.CHANGES)
        or rest[0].words[0].said == "来"
    )


def is_tempered(clauses: Sequence[Clause], count: int) -> bool:
    """Whether the rest of a sentence sets something against its start, or says who spoke."""
    rest = clauses[count:]
    is_attributed = bool(rest) and rest[-1].reports and len(rest[-1].said) <= 12
    return is_attributed or any(clause.phrases & words.CONTRASTS for clause in rest[:2])


def may_end_after(clauses: Sequence[Clause], count: int) -> bool:
    """Whether the first `count` clauses say nothing that the whole sentence does not."""
    is_changed = is_taken_back(clauses, count) or is_tempered(clauses, count)
    return count == len(clauses) or (clauses[count - 1].stands and not is_changed)


def may_start_at(clauses: Sequence[Clause], first: int) -> bool:
    """Whether the clauses before `first` neither qualify nor attribute the rest."""
    binding = words.FIRST_HALVES | words.CLAIMS | words.BACKGROUND | words.AIMS
    return not any(
        clause.reports or clause.phrases & binding or clause.openings & {"据", "根据"}
        for clause in clauses[:first]
        if not clause.is_preamble
    )

"""Cuts a search into terms, operators and brackets, in either width."""

import re
from typing import Literal, NamedTuple

from jianbao.base.errors import InputError
from jianbao.text.atoms import HAN
from jianbao.text.literals import literal_spans
from jianbao.text.search import LETTERS, comparable

Kind = Literal["term", "and", "or", "not", "(", ")", "end"]


class Token(NamedTuple):
    """`text` is as it was typed."""

    kind: Kind
    text: str


# Full-width ASCII and the minus of print, at the same length.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("–﹣−‐", "----")
_LATIN = f"{LETTERS}A-Z0-9"
_WORD = f"(?<![{_LATIN}])(?<![{_LATIN}][-.'&_])(?i:{{}})(?![{_LATIN}]|[.'&_][{_LATIN}])"
_TOKEN = re.compile(
    r'(?P<phrase>"[^"]*"|“[^“”]*”|「[^」]*」?|『[^』]*』?|《[^》]*》?|〈[^〉]*〉?|‘[^’]*’|["“”][^"“”]*["“”]?)'
    r"|(?P<open>[(\[{【〔])|(?P<close>[)\]}】〕])"
    rf"|(?P<AND>{_WORD.format('and')}|&+)|(?P<OR>{_WORD.format('or')}|[|丨]+)"
    rf"|(?P<NOT>{_WORD.format('not')})"
    r"|(?P<gap>[\s、。;?…]+|[,:!])"
    rf"|(?P<text>[{_LATIN}]+(?:(?:[-.'&_]|(?<=\d)[,:](?=\d))[{_LATIN}]+)*|.)",
    re.DOTALL,
)
_KINDS: dict[str, Kind] = {"open": "(", "close": ")", "AND": "and", "OR": "or", "NOT": "not"}
# These are operators only where they stand alone between two operands.
_CHINESE: dict[str, Kind] = {
    **dict.fromkeys(("和", "与", "與", "且", "并且", "並且"), "and"),
    **dict.fromkeys(("或", "或者"), "or"),
    **dict.fromkeys(("非", "不含"), "not"),
}
_FIELD = re.compile(
    r"(?<![^\s(-])(?:channel|name|speaker|event|since|until|before|after|date|review|site"
    r"|(?:in)?title|headline|summary|频道|頻道|标题|標題|摘要|日期):",
    re.IGNORECASE,
)
# What other engines read, each with why it is refused.
_UNSUPPORTED = [
    (re.compile(pattern), cause)
    for pattern, cause in (
        (rf"[{LETTERS}A-Z]\*(?!\d)|(?<![{HAN}])\*(?!(?i:st))[{_LATIN}]|[{HAN}]\*+[{HAN}]|\d\*$",
         "there are no wildcards; type whole Latin words and figures, or any Chinese characters"),
        (r"^NEAR(?:/\d+)?$|^~\d+$|\D[~^]\d+$",
         "nearness and weights cannot be asked for; type both words, or a phrase in quotes"),
        (r"[<>≤≥]=?-?\d", "figures cannot be compared; type the figure itself"),
        # In 美元/盎司 and 公里/小时 it is only a mark.
        (rf"[{HAN}]{{2}}(?<![元米里吨噸斤克瓦次人桶])/[{HAN}]{{2}}",
         "the / is unclear; write OR, or put the phrase in quotes"),
    )
]  # fmt: skip
# What may be below zero. The minus of -5G or -2号线 leaves it out.
_NEGATIVE = re.compile(r"-(?:[$¥£€]\d|\d[\d,]*(?:\.\d|[%‰万萬亿億元]|[个個]百分|$))")
_TEMPERATURE = re.compile(r"-[\d.]+(?:[℃℉°度]|摄氏|攝氏)")
_PLUS = re.compile(r"(?<=[^\s+])\+(?=[^\s+\d])")


def tokens_of(text: str) -> list[Token]:
    """A search's tokens. A phrase that touches a word is one term with it: 推进“双碳”工作."""
    narrow = text.translate(_NARROW)
    tokens: list[Token] = []
    word, was_phrase = list[tuple[str, bool]](), False
    for found in _TOKEN.finditer(narrow + " "):
        kind, typed = found.lastgroup or "", text[slice(*found.span())]
        if kind == "text" and (field := _FIELD.match(narrow, found.start())):
            raise InputError(
                f"the search has {field[0]}, and it has no fields; use the filters for a channel, "
                "a name or a date, or put the phrase in quotes",
                "query_syntax",
            )
        if found[0] == "!" and not word and narrow[found.end() : found.end() + 1].strip():
            kind = "NOT"
        if word and (kind not in ("text", "phrase") or (was_phrase and kind == "phrase")):
            tokens += _word_tokens(word, tokens, is_before_bracket=kind == "open")
            word = []
        if kind in _KINDS:
            tokens.append(Token(_KINDS[kind], typed))
        elif kind != "gap":
            word.append((typed, kind == "phrase"))
        was_phrase = kind == "phrase"
    tokens += _word_tokens(word, tokens, False) if word else []  # a quote was left open
    return _with_chinese_operators(tokens)


def _word_tokens(
    pieces: list[tuple[str, bool]], before: list[Token], is_before_bracket: bool
) -> list[Token]:
    """The tokens of what was typed with no space: pieces of text, and phrases in their quotes."""
    text = "".join(piece for piece, _ in pieces)
    # Signs inside quotes are no syntax.
    bare = "".join('"' * len(p) if is_phrase else p.translate(_NARROW) for p, is_phrase in pieces)
    bare = re.sub("^—(?!—)", "-", bare)  # two are the dash of prose
    for pattern, cause in _UNSUPPORTED:
        if pattern.search(bare):
            raise InputError(f"the search has {text[:40]!r}: {cause}", "query_syntax")
    follows_operand = bool(before) and before[-1].kind in ("term", ")")
    if bare == "+":
        return [Token("and", text)] if follows_operand else []
    if bare == "-" and is_before_bracket:
        return [Token("not", text)]
    if bare == "-":
        raise InputError(
            "the search has a - by itself; write -word, with no space, to leave a word out",
            "query_operator",
        )
    is_sign = _TEMPERATURE.match(bare) or (_NEGATIVE.match(bare) and not follows_operand)
    start = int(bare[0] == "-" and not is_sign)
    tokens = [Token("not", text[0])] * start
    # 日本+加息 asks for both, though the + of AA+评级 belongs to its word.
    owned = {end - 1 for _, end in literal_spans(bare)}
    for end in [*(f.start() for f in _PLUS.finditer(bare) if f.start() not in owned), len(text)]:
        if not comparable(term := text[start:end]).strip():
            raise InputError(
                f"the search has {text[:40]!r}, with no letter or digit to find; take it out",
                "query_empty",
            )
        tokens.append(Token("term", term))
        start = end + 1
    return tokens


def _with_chinese_operators(tokens: list[Token]) -> list[Token]:
    for at, token in enumerate(tokens[1:-1], 1):
        is_between = tokens[at - 1].kind in ("term", ")") and tokens[at + 1].kind in ("term", "(")
        if is_between and token.text in _CHINESE:
            tokens[at] = Token(_CHINESE[token.text], token.text)
    return tokens

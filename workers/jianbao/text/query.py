"""A search as people type it, parsed. The archive turns it into SQL, and it can test any text.

query    = either, either, …       words side by side must all be there
either   = both OR both …
both     = operand AND operand …   it may not be mixed with OR, except in brackets
operand  = NOT operand | ( query ) | term
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from jianbao.base.errors import InputError
from jianbao.text.atoms import Span
from jianbao.text.query_tokens import Token, tokens_of
from jianbao.text.search import Compared, comparable
from jianbao.text.terms import Aliases, Term, term_of

LONGEST_QUERY, MOST_TERMS, DEEPEST = 500, 50, 8


@dataclass(frozen=True, slots=True)
class Not:
    part: "Node"

    def is_in(self, said: str) -> bool:
        return not self.part.is_in(said)


@dataclass(frozen=True, slots=True)
class All:
    parts: tuple["Node", ...]

    def is_in(self, said: str) -> bool:
        return all(part.is_in(said) for part in self.parts)


@dataclass(frozen=True, slots=True)
class Either:
    parts: tuple["Node", ...]

    def is_in(self, said: str) -> bool:
        return any(part.is_in(said) for part in self.parts)


Node = Term | Not | All | Either


@dataclass(frozen=True, slots=True)
class Query:
    """A parsed search. An empty one is false, and matches everything.

    `lit` are the terms that a reader should see marked: those that are not ruled out.
    """

    root: Node = All(())
    lit: tuple[Term, ...] = ()

    def __bool__(self) -> bool:
        return self.root != All(())

    @property
    def excludes(self) -> bool:
        """Whether it rules a word out, so that more text may stop it from matching."""
        return any(True for _ in _wanted(self.root, False))

    def matches(self, *texts: str) -> bool:
        """Whether these texts match, taken together. No phrase runs from one into the next."""
        return self.root.is_in(comparable("\n".join(texts)))

    def spans(self, text: str | Compared) -> list[Span]:
        """Where the `lit` terms are in a text, in order."""
        compared = Compared(text) if isinstance(text, str) else text
        return compared.placed(span for term in self.lit for span in term.spans_in(compared.said))


def parse_query(text: str, aliases: Aliases = lambda run: ()) -> Query:
    """Reads a search, or raises an InputError that names what cannot be understood."""
    tokens = tokens_of(text) if len(text) <= LONGEST_QUERY else None
    if tokens is None or sum(token.kind == "term" for token in tokens) > MOST_TERMS:
        raise InputError(
            f"the search is past {LONGEST_QUERY} characters or {MOST_TERMS} words; shorten it",
            "too_large",
        )
    if not text.strip():
        return Query()
    root = _Parser(tokens, aliases).whole()
    return Query(root, tuple(dict.fromkeys(_wanted(root, True))))


def _wanted(node: Node, is_wanted: bool) -> Iterator[Term]:
    if isinstance(node, Term):
        yield from [node] if is_wanted else []
    elif isinstance(node, Not):
        yield from _wanted(node.part, not is_wanted)
    else:
        yield from (term for part in node.parts for term in _wanted(part, is_wanted))


def _one(kind: type[All | Either], parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else kind(tuple(parts))


class _Parser:
    def __init__(self, tokens: list[Token], aliases: Aliases) -> None:
        self._left, self._aliases = [Token("end", ""), *reversed(tokens)], aliases

    @property
    def _next(self) -> str:
        return self._left[-1].kind

    def whole(self) -> Node:
        root = self._query(0)
        if self._next == ")":
            raise InputError(
                f"the search has a {self._left[-1].text} that closes nothing; take it out",
                "query_bracket",
            )
        return root

    def _query(self, depth: int) -> Node:
        if depth > DEEPEST:
            raise InputError(
                f"the search has brackets more than {DEEPEST} deep; flatten it", "too_large"
            )
        parts = []
        while self._next not in ("end", ")"):
            parts.append(self._joined(depth))
        if not parts and (depth or self._next == "end"):
            where = "a bracket in the search" if depth else "the search"
            raise InputError(f"{where} has no letter or digit; type a word", "query_empty")
        return _one(All, parts)

    def _joined(self, depth: int) -> Node:
        parts, kinds = [self._operand(depth, None)], set()
        while self._next in ("and", "or"):
            operator = self._left.pop()
            if (operator.kind, self._next) == ("and", "not") and "or" in kinds:
                break  # A OR B AND NOT C is read as A OR B -C
            kinds.add(operator.kind)
            parts.append(self._operand(depth, operator))
        if len(kinds) > 1:
            raise InputError(
                "the search mixes AND and OR, which can be read two ways; add brackets, "
                "as in (A AND B) OR C, or A AND (B OR C)",
                "query_mixed",
            )
        return _one(Either if "or" in kinds else All, parts)

    def _operand(self, depth: int, operator: Token | None) -> Node:
        token, is_negated = self._left.pop(), False
        while token.kind == "not":
            operator, token, is_negated = token, self._left.pop(), not is_negated
        if token.kind == "term":
            node: Node = term_of(token.text, self._aliases)
        elif token.kind == "(":
            node = self._query(depth + 1)
            if self._left.pop().kind != ")":
                raise InputError(
                    f"the search has a {token.text} that is not closed; close it", "query_bracket"
                )
        else:
            text, side = (operator.text, "after") if operator else (token.text, "before")
            hint = f', or write "{text}" to find the word' if re.match(r"\w", text) else ""
            raise InputError(
                f"the search has no word {side} {text}; add one{hint}", "query_operator"
            )
        return Not(node) if is_negated else node

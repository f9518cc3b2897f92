"""A search box's clauses as a request: which words count, by how much, and in which order.

Each rule is a function of the clauses and, where it must know the collection, of its lexicon.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress, islice, repeat
from typing import Any

from whoosh_tfidf.errors import LimitError
from whoosh_tfidf.query.cost import affordable_keywords, affordable_runs, check_cost
from whoosh_tfidf.query.fields import TEXT, Fields
from whoosh_tfidf.query.lexicon import Lexicon
from whoosh_tfidf.query.request import Condition, Request
from whoosh_tfidf.query.syntax import MAX_QUERY_WORDS, Clause, Synonym
from whoosh_tfidf.query.tree import (
    Boolean,
    Boosted,
    Expansion,
    Node,
    Phrase,
    Starting,
    Term,
    any_of,
)

# For the exact sequence of a run such as os.path, on top of its words.
RUN_WEIGHT, SHORT_RUN_WEIGHT = 0.05, 0.5
REPEAT_POWER = 0.8  # A word that is typed n times counts as n to this power.
_SHORT = 4  # Words. Such a query may be a name or a title, in which every word has its place.
_SHOUTED = 3  # Words. From here on, a query in capitals is not made of abbreviations.
# Past these, order adds to the time of a search and not to its quality.
_LONGEST_CHAIN, _MOST_RUNS = 64, 16

Terms = tuple[bytes, ...]
Keyword = Term | Expansion


def request_for(
    text: str,
    clauses: list[Clause],
    lexicon: Lexicon,
    model: Any,
    stages: tuple[Any, ...],
    needs_all: bool,
) -> Request:
    check_cost(clauses, lexicon)
    wanted = [clause for clause in clauses if clause.sign != "-"]
    counted = counted_terms(wanted, lexicon.analyzer.stop_terms)
    weight = sum(map(len, counted))
    keywords, marks = keywords_and_marks(wanted, counted, lexicon)
    runs = runs_in(wanted, counted, lexicon)
    typed = tuple([term for clause in wanted for term in clause.terms])
    run_weight = SHORT_RUN_WEIGHT if len(typed) <= _SHORT else RUN_WEIGHT

    optional = [exact(c, lexicon) for c in wanted if not c.is_loose and not c.sign]
    optional += loose_words(wanted, counted, lexicon.fields)
    optional += [Boosted(Phrase(TEXT, run), run_weight) for run in runs]
    marks += map(_in_text, runs)
    if any(clause.synonyms for clause in wanted):
        others = _synonyms([clause for clause in wanted if clause.is_loose])
        optional += [Boosted(_anywhere(s.terms, lexicon.fields), s.weight) for s in others]
        marks += [_in_text(synonym.terms) for synonym in _synonyms(wanted)]
    first = None
    depth = max([stage.depth for stage in stages if stage.needs_order], default=0)
    if 1 < len(typed) <= _LONGEST_CHAIN and all(clause.is_loose for clause in wanted):
        if len(wanted) == 1 or _are_stop_words(typed, lexicon.analyzer.stop_terms):
            first = Phrase(TEXT, typed)
        if depth and len(typed) <= _SHORT:
            # This tells "string to int" from "int to string", and "for loop" from "loop".
            for field, boost in lexicon.fields.weights.items():
                if all(lexicon.occurrences(term, field) for term in typed):
                    optional.append(Boosted(Phrase(field, typed), boost))
            if weight < len(typed):
                keywords = [*_in_text(tuple(filter(lexicon.occurrences, typed)))]
                marks.append(_in_text(typed))

    required = [exact(clause, lexicon) for clause in clauses if clause.sign == "+"]
    excluded = [exact(clause, lexicon) for clause in clauses if clause.sign == "-"]
    return Request(
        Boolean(tuple(required), tuple(optional), tuple(excluded)),
        model,
        stages,
        tuple(affordable_keywords(keywords[:_LONGEST_CHAIN], lexicon, depth)),
        text,
        conditions=each_needed(wanted, counted, lexicon) if needs_all else (),
        first=first,
        marks=tuple(marks),
        weight=weight,
    )


def with_options(clauses: list[Clause], lexicon: Lexicon) -> list[Clause]:
    """A word with a dash excludes nothing if the collection has it so: tar -xzf."""
    return [
        clause._replace(sign="")
        if clause.option and lexicon.holds_option(clause.option)
        else clause
        for clause in clauses
    ]


def with_synonyms(clauses: list[Clause], lexicon: Lexicon) -> list[Clause]:
    if not lexicon.synonyms.groups:
        return clauses

    @cache
    def rarity(terms: Terms) -> float:
        if rarity.cache_info().currsize >= MAX_QUERY_WORDS:
            raise LimitError(f"The query has over {MAX_QUERY_WORDS:,} synonyms. Use fewer words.")
        counts = lexicon.document_counts(terms)
        return sum(math.log((lexicon.doc_count + 2) / counts.get(term, 1)) for term in terms)

    return lexicon.synonyms.attached(clauses, rarity)


def counted_terms(wanted: Sequence[Clause], stop_terms: frozenset[str]) -> list[Terms]:
    """For each clause, its terms without the stop words that the query can do without."""
    stops = [term.decode() in stop_terms for clause in wanted for term in clause.terms]
    if not any(stops) or (all(stops) and all(clause.is_loose for clause in wanted)):
        return [clause.terms for clause in wanted]
    words = [word for clause in wanted for word in clause.words]
    counts = iter([not stop or _is_name(words, at) for at, stop in enumerate(stops)])
    counted = []
    for clause in wanted:
        own = list(islice(counts, len(clause.terms)))
        counted.append(tuple(compress(clause.terms, own)) if clause.is_loose else clause.terms)
    return counted


def loose_words(wanted: Sequence[Clause], counted: Sequence[Terms], fields: Fields) -> list[Node]:
    terms = [t for c, own in zip(wanted, counted, strict=True) if c.is_loose for t in own]
    words = [(_word(term, fields), count) for term, count in Counter(terms).items()]
    return [word if count == 1 else Boosted(word, count**REPEAT_POWER) for word, count in words]


def each_needed(
    wanted: Sequence[Clause], counted: Sequence[Terms], lexicon: Lexicon
) -> tuple[Condition, ...]:
    """What `match="all"` adds. As a condition, it leaves the scores as they are."""
    needed: list[Node] = []
    for clause, own in zip(wanted, counted, strict=True):
        if not clause.is_loose:
            needed += [] if clause.sign else [exact(clause, lexicon)]
            continue
        for term, others in zip(clause.terms, clause.synonyms or repeat(()), strict=False):
            if term in own:
                synonyms = [_anywhere(other.terms, lexicon.fields) for other in others]
                needed.append(any_of(Term(TEXT, term), *synonyms))
    return (Condition(Boolean(tuple(dict.fromkeys(needed)))),) if needed else ()


def runs_in(wanted: Sequence[Clause], counted: Sequence[Terms], lexicon: Lexicon) -> list[Terms]:
    """The runs, such as os.path, that are worth more where they stand whole."""
    runs = {
        clause.terms: None
        for clause, own in zip(wanted, counted, strict=True)
        if 1 < len(clause.terms) <= _LONGEST_CHAIN and clause.is_loose
        if own and all(map(lexicon.occurrences, own))
    }
    possible = [run for run in islice(runs, _MOST_RUNS) if all(map(lexicon.occurrences, run))]
    return affordable_runs(possible, lexicon)


def keywords_and_marks(
    wanted: Sequence[Clause], counted: Sequence[Terms], lexicon: Lexicon
) -> tuple[list[Keyword], list[tuple[Keyword, ...]]]:
    """The known words in typed order; and what snippets show, which is words or sequences."""
    keywords: list[Keyword] = []
    marks: list[tuple[Keyword, ...]] = []
    for clause, own in zip(wanted, counted, strict=True):
        if clause.is_loose:
            known = [Term(TEXT, term) for term in own if lexicon.occurrences(term)]
            keywords += known
            marks += [(word,) for word in known]
        else:
            last = [_prefix(TEXT, clause, lexicon)] if clause.kind == "prefix" else []
            keywords += [*_in_text(tuple(filter(lexicon.occurrences, clause.whole_terms))), *last]
            marks.append((*_in_text(clause.whole_terms), *last))
    return keywords, marks


def exact(clause: Clause, lexicon: Lexicon) -> Node:
    """The clause's words one after another and, for a prefix, any word that begins so."""

    def within(field: str) -> Node:
        parts: list[Node] = [_sequence(field, clause.whole_terms)] if clause.whole_terms else []
        if clause.kind == "prefix":
            parts.append(_prefix(field, clause, lexicon))
        typed = Boolean(tuple(parts)) if len(parts) > 1 else parts[0]
        others = [Boosted(_sequence(field, s.terms), s.weight) for s in _synonyms([clause])]
        return any_of(typed, *others) if others else typed

    return within(clause.field) if clause.field else _in_each(lexicon.fields, within)


def _word(term: bytes, fields: Fields) -> Node:
    """`_anywhere` for one term, without its calls: most queries have nothing else."""
    parts: list[Node] = [Term(fields.body, term)]
    for field, weight in fields.weights.items():
        parts.append(Boosted(Term(field, term), weight))
    return Boolean((), tuple(parts))


def _anywhere(terms: Terms, fields: Fields) -> Node:
    return _in_each(fields, lambda field: _sequence(field, terms))


def _in_each(fields: Fields, within: Callable[[str], Node]) -> Node:
    others = [Boosted(within(field), weight) for field, weight in fields.weights.items()]
    return Boolean((), (within(fields.body), *others))


def _sequence(field: str, terms: Terms) -> Node:
    return Phrase(field, terms) if len(terms) > 1 else Term(field, terms[0])


def _synonyms(clauses: Sequence[Clause]) -> list[Synonym]:
    found = {s.terms: s for clause in clauses for others in clause.synonyms for s in others}
    return list(found.values())


def _in_text(terms: Terms) -> tuple[Term, ...]:
    return tuple([Term(TEXT, term) for term in terms])


def _prefix(field: str, clause: Clause, lexicon: Lexicon) -> Expansion:
    word = clause.words[-1]
    start = lexicon.analyzer.fold(word)
    others = sorted(
        stem.encode() for stem in lexicon.stems_behind(word) if not stem.startswith(start)
    )
    return Expansion(field, Starting(start.encode(), tuple(others)), f"{word}*")


def _are_stop_words(terms: Terms, stop_terms: frozenset[str]) -> bool:
    return all(term.decode() in stop_terms for term in terms)


def _is_name(words: list[str], at: int) -> bool:
    """Whether a stop word is written as a name: IT, The Who, vitamin A."""
    word = words[at]
    if not word[0].isupper() or (len(words) >= _SHOUTED and all(map(_is_shouted, words))):
        return False
    if len(word) > 1 and word.isupper():
        return True
    return at > 0 and len(words) <= _SHORT and (word != "I" or at == len(words) - 1)


def _is_shouted(word: str) -> bool:
    return word == word.upper()

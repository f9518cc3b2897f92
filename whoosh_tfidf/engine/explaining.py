"""Why a document matches a query tree with its score."""

from collections.abc import Iterable

from whoosh_tfidf.engine.expansion import expand
from whoosh_tfidf.engine.matching import Matcher
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.query import tree
from whoosh_tfidf.query.tree import Node


def explain(matcher: Matcher, node: Node, docnum: int) -> Explanation | None:
    """None if the document does not match."""

    def each(nodes: Iterable[Node]) -> list[Explanation]:
        return [part for node in nodes if (part := explain(matcher, node, docnum))]

    match node:
        case tree.Term(field, term):
            return matcher.scorer(field).explain(term, docnum)
        case tree.Words():
            return explain(matcher, tree.any_of(*tree.single_words(node)), docnum)
        case tree.Boosted(child, boost):
            explained = explain(matcher, child, docnum)
            return explained and explained.times(boost, "boost")
        case tree.WithModel(child, model):
            return explain(matcher.under(model), child, docnum)
        case tree.Boolean(required, optional, excluded):
            parts = each(required)
            if len(parts) < len(required) or matcher.unscored.mask(tree.any_of(*excluded))[docnum]:
                return None
            parts += each(optional)
            if len(parts) < 2:
                return parts[0] if parts else None
            return Explanation.sum("all of" if required else "any of", parts)
        case tree.Coordinated(nodes, at_least, bonus):
            if len(parts := each(nodes)) < max(at_least, 1):
                return None
            factor = 1 + bonus * (len(parts) - 1)
            return Explanation.sum("any of", parts).times(factor, "coordination")
        case tree.BestOf(nodes, tiebreak):
            parts = sorted(each(nodes), key=lambda part: -part.value)
            others = [part.times(tiebreak, "tiebreak") for part in parts[1:] if tiebreak]
            return Explanation.sum("best of", [parts[0], *others]) if parts else None
        case tree.Expansion(field, _, name):
            statistics = matcher.index.field(field)
            held = statistics.held_by(docnum, expand(statistics, node)).tolist()
            parts = sorted(each(tree.Term(field, term) for term in held), key=lambda p: -p.value)
            return Explanation.sum(f"best term for {name}", parts[:1]) if parts else None

    found = matcher.matches(node)
    if not len(scores := found.scores[found.docnums == docnum]):
        return None
    match node:
        case tree.Phrase(field, terms):
            return Explanation.sum("phrase", each(tree.Term(field, term) for term in terms))
        case tree.Given(source=source):
            return Explanation(scores.item(), f"Whoosh's score for {source!r}")
        case tree.AllBut(tree.NOTHING):
            return Explanation(scores.item(), "an empty query, which matches every document")
        case tree.Constant(name=name):
            return Explanation(scores.item(), f"constant score of {name!r}")
    return Explanation(scores.item(), f"score of {node!r}")

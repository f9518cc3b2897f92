"""The time of one search in django-haystack and Flask-Whooshee, before and after the plugin.

Each framework writes its own index, and both rankings read that one. A search fetches the first
ten results and their total, as a results page does.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import arguments, print_table, race, read_records

Searches = dict[str, Callable[[str], object]]


def haystack_searches(documents: list[dict[str, Any]], folder: Path) -> Searches:
    import django
    from django.conf import settings

    engines = {
        "default": "haystack.backends.whoosh_backend.WhooshEngine",
        "ranked": "whoosh_tfidf.integrations.haystack.RankingEngine",
    }
    settings.configure(
        INSTALLED_APPS=["django.contrib.contenttypes", "haystack"],
        HAYSTACK_CONNECTIONS={
            alias: {"ENGINE": engine, "PATH": str(folder), "SILENTLY_FAIL": False}
            for alias, engine in engines.items()
        },
    )
    django.setup()
    from django.db import models
    from haystack import connections, indexes
    from haystack.query import SearchQuerySet

    class Article(models.Model):
        text = models.TextField()

        class Meta:
            app_label = "contenttypes"  # A model must belong to an installed app.

    class ArticleIndex(indexes.SearchIndex, indexes.Indexable):
        text = indexes.CharField(document=True, model_attr="text")

        def get_model(self) -> type:
            return Article

    for alias in engines:
        connections[alias].get_unified_index().build([ArticleIndex()])
    if SearchQuerySet().count() != len(documents):
        rows = [Article(pk=key, text=row["text"]) for key, row in enumerate(documents, 1)]
        connections["default"].get_backend().update(ArticleIndex(), rows)

    def search(alias: str, text: str) -> object:
        results = SearchQuerySet(using=alias).auto_query(text)
        return results[:10], results.count()

    return {"before": lambda t: search("default", t), "after": lambda t: search("ranked", t)}


def whooshee_search(
    documents: list[dict[str, Any]], folder: Path, ranked: bool
) -> Callable[..., object]:
    from flask import Flask
    from flask_sqlalchemy import SQLAlchemy
    from flask_whooshee import Whooshee

    from whoosh_tfidf.integrations.whooshee import enable_ranking

    app = Flask(__name__)
    app.config.update(SQLALCHEMY_DATABASE_URI="sqlite://", WHOOSHEE_DIR=str(folder))
    db, whooshee = SQLAlchemy(app), Whooshee(app)

    @whooshee.register_model("text")
    class Article(db.Model):
        id = db.Column(db.Integer, primary_key=True)
        text = db.Column(db.Text)

    with app.app_context():
        db.create_all()
        rows = [{"id": key, "text": row["text"]} for key, row in enumerate(documents, 1)]
        db.session.execute(db.insert(Article), rows)
        db.session.commit()
        if Whooshee.get_or_create_index(app, Article._whoosheer_).doc_count() != len(rows):
            whooshee.reindex()
    if ranked:
        enable_ranking(app)

    def search(text: str, **options: Any) -> object:
        with app.app_context():
            return Article.query.whooshee_search(text, **options).paginate(page=1, per_page=10)

    return search


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--documents", type=int, default=20_000)
    parser.add_argument("--queries", type=int, default=100)
    args = parser.parse_args()
    documents = read_records(args.data / "speed" / "wiki-en.jsonl.gz")[: args.documents]
    texts = (row["text"] for row in read_records(args.data / "speed" / "web-queries.jsonl"))
    queries = [text for text in texts if re.fullmatch(r"[\w ]{3,}", text)]
    warm_up, timed = queries[:10], queries[10 : 10 + args.queries]
    folder = args.work / f"frameworks-{len(documents)}"

    whooshee = {
        name: whooshee_search(documents, folder / "whooshee", name == "after")
        for name in ("before", "after")
    }
    cases = {
        "django-haystack": haystack_searches(documents, folder / "haystack"),
        "Flask-Whooshee": whooshee,
        "Flask-Whooshee, `match_substrings=False`": {
            name: lambda text, search=search: search(text, match_substrings=False)
            for name, search in whooshee.items()
        },
    }
    rows = []
    for name, searches in cases.items():
        before, after = race(searches, warm_up, timed).values()
        rows.append([name, f"{before * 1e3:.1f}", f"{after * 1e3:.1f}", f"{before / after:.1f}x"])
    print(f"{len(documents):,} documents, {len(timed)} web queries\n")
    print_table(["Framework", "Before, ms", "After, ms", "Faster by"], rows)


if __name__ == "__main__":
    main()

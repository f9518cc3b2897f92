"""The INDEX argument, as a collection or as an index that stock Whoosh made."""

from pathlib import Path
from typing import Any

from whoosh_tfidf.backends.folder.marker import is_collection
from whoosh_tfidf.cli.arguments import Arguments
from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.errors import InputError


def open_index(arguments: Arguments) -> Collection:
    path = Path(arguments.index)
    fields, id_field = getattr(arguments, "field", []), getattr(arguments, "id_field", None)
    if not is_collection(path):
        from whoosh_tfidf.backends.stock import StockBackend

        return Collection(path, StockBackend(path, _whoosh_name(path), fields, id_field))
    if fields or id_field:
        arguments.misused(
            "--field and --id-field are for stock Whoosh indexes. To search titles, use title:word,"
            " and to filter by a field, --where NAME=VALUE"
        )
    return Collection.open(path)


def open_collection(path: str, command: str) -> Collection:
    if not is_collection(path):
        _whoosh_name(Path(path))
        raise InputError(
            f"{path} is a stock Whoosh index, and `{command}` needs one that `whoosh-tfidf index` "
            "made. The commands search, explain, evaluate and info work on both."
        )
    return Collection.open(path)


def where_in(arguments: Arguments, index: Collection) -> dict[str, Any]:
    if not arguments.where:
        return {}
    from whoosh_tfidf.sources.conditions import where_of  # A plain search starts sooner without.

    return where_of(arguments.where, index.snapshot().fields)


def view_of(arguments: Arguments, collection: Collection) -> Collection:
    """As if it held only the documents that `--where` lets through."""
    return collection.restricted(where_in(arguments, collection)) if arguments.where else collection


def search_options(arguments: Arguments, index: Collection) -> dict[str, Any]:
    """Those that `search` and `explain` share."""
    names = "category", "ranking", "expand", "match", "syntax"
    options = {name: getattr(arguments, name) for name in names}
    return options | {"where": where_in(arguments, index) or None}


def _whoosh_name(path: Path) -> str:
    """The name of the Whoosh index in a folder, which may hold several."""
    names = sorted({toc.name[1:].rpartition("_")[0] for toc in path.glob("_*_[0-9]*.toc")})
    if not names:
        raise FileNotFoundError(
            f"There is no index in {path}. To make one, run: whoosh-tfidf index INDEX SOURCE..."
        )
    if len(names) > 1 and "MAIN" not in names:
        raise InputError(f"{path} holds the indexes {', '.join(names)}. Give each its own folder.")
    return "MAIN" if "MAIN" in names else names[0]

"""Serve a search page and a read-only JSON API. New commits appear without a restart."""

from functools import partial
from typing import Any

from whoosh_tfidf.cli.arguments import Arguments, Parser, ranking_help, whole_number
from whoosh_tfidf.cli.opening import open_collection, where_in

EXAMPLES = """
whoosh-tfidf serve site.index
whoosh-tfidf serve site.index --port 9000 --workers 4 --field author
whoosh-tfidf serve shop.index --field price --field tags --where published=yes
whoosh-tfidf serve site.index --base-url https://example.org --title 'Example docs'
whoosh-tfidf serve site.index --cors-origin https://example.org
"""


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=whole_number(0, 65535), default=8000, help="(default: %(default)s)")
    add("--workers", type=whole_number(1), default=1, metavar="N", help="processes (default: 1)")
    add("--base-url", metavar="URL", help="where the site is, for links to its pages")
    add("--title", default="Search", help="of the search page (default: %(default)s)")
    add("--ranking", metavar="NAME", help=ranking_help())
    parser.add_repeated(
        "--field",
        "NAME",
        "a field that visitors may see, filter, sort and count by; repeatable (default: none)",
    )
    parser.add_where("serve only documents that meet it")
    parser.add_repeated(
        "--allowed-host",
        "NAME",
        "a further name to answer to on loopback, as from your hosts file; repeatable",
    )
    parser.add_repeated(
        "--cors-origin", "ORIGIN", "a site whose pages may call the API; repeatable (default: none)"
    )


def run(arguments: Arguments) -> None:
    with open_collection(arguments.index, "serve") as collection:
        where = where_in(arguments, collection)
    from whoosh_tfidf import server

    server.run(
        arguments.index,
        host=arguments.host,
        port=arguments.port,
        workers=arguments.workers,
        fields=arguments.field,
        cors_origins=arguments.cors_origin,
        allowed_hosts=arguments.allowed_host,
        base_url=arguments.base_url,
        ranking=arguments.ranking,
        title=arguments.title,
        restrict=partial(_for_all, where) if where else None,
    )


def _for_all(where: dict[str, Any], request: object) -> dict[str, Any]:
    return where

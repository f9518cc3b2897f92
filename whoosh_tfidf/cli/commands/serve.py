"""Serve a search page and a read-only JSON API. New commits appear without a restart."""

from whoosh_tfidf.cli.arguments import Arguments, Parser, ranking_help, whole_number
from whoosh_tfidf.cli.opening import open_collection

EXAMPLES = """
whoosh-tfidf serve site.index
whoosh-tfidf serve site.index --port 9000 --workers 4 --field author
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
    add(
        "--field",
        action="append",
        default=[],
        metavar="NAME",
        help="a further field to return with each hit; repeatable (default: none)",
    )
    add(
        "--allowed-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a further name to answer to on loopback, as from your hosts file; repeatable",
    )
    add(
        "--cors-origin",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="a site whose pages may call the API; repeatable (default: none)",
    )


def run(arguments: Arguments) -> None:
    open_collection(arguments.index, "serve").close()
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
    )

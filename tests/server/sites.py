"""A small site's documents, and a real server on a free loopback port."""

import socket
import threading
import time
from contextlib import contextmanager

import uvicorn

SECRET = "zanzibar"
MARKUP = """<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>"""
DOCUMENTS = [
    {
        "id": "sorting",
        "title": "Sorting lists",
        "text": "Sort a list in place, or sort a dictionary by its values.",
        "category": "guides",
        "url": "howto/sorting.html",
        "author": "editors",
        "note": SECRET,
    },
    {
        "id": "dict",
        "title": "Dictionaries",
        "text": "A dictionary maps keys to values. Use a list for order.",
        "category": "reference",
        "url": "/library/dict.html",
        "note": SECRET,
    },
    {
        "id": f"hostile {MARKUP}",
        "title": f"Hostile {MARKUP}",
        "text": f"Some hostile text & {MARKUP}",
        "category": MARKUP,
        "url": "javascript:document.title='ran'",
    },
    {"id": "quotes", "text": "More hostile text.", "url": '/a" onfocus="document.title=1'},
    *(
        {
            "id": f"soup-{number}",
            "title": f"Recipe {number}",
            "text": f"Soup with {'leek ' * (number + 1)}",
            "category": "winter" if number % 5 else "summer",
            "url": f"https://example.org/soup/{number}",
        }
        for number in range(25)
    ),
]


@contextmanager
def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()

from pathlib import Path

from whoosh_tfidf.sources import ReadOptions, read


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def documents(name, content, **options):
    return [document for document, _ in read([write(name, content)], ReadOptions(**options))]

"""Collections to test with, and what their folders hold."""

import io
import itertools
import os
import shutil

from whoosh.filedb.structfile import StructFile

from whoosh_tfidf import Collection


def make(folder, *commits, language="en", manifest=None):
    """A commit for each string, and a document for each of its words, with that id and text."""
    collection = Collection.create(folder, language)
    for words in commits:
        with collection.batch() as batch:
            for word in words.split():
                batch.add({"id": word, "text": word})
            batch.manifest = manifest
    return collection


def ids(folder):
    """As stock Whoosh reads them. Each must also be found by our search."""
    with Collection.open(folder) as collection, collection.index.reader() as reader:
        found = [reader.stored_fields(docnum)["id"] for docnum in reader.all_doc_ids()]
        for id in found:
            assert id in [hit.id for hit in collection.search(collection.get(id)["text"])]
    return found


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def flip(path, at, bit=0):
    data = bytearray(path.read_bytes())
    data[at] ^= 1 << bit
    path.unlink()  # It may be mapped.
    path.write_bytes(data)


def before_each_disk_operation(patch, action):
    def preceded(real):
        def operation(first, *rest, **options):
            if not (isinstance(first, StructFile) and isinstance(first.file, io.BytesIO)):
                action()
            return real(first, *rest, **options)

        return operation

    patch.setattr(StructFile, "write", preceded(StructFile.write))
    for name in ("fsync", "rename", "replace", "remove"):
        patch.setattr(os, name, preceded(getattr(os, name)))


def left_by_kills(monkeypatch, folder, work):
    """Copies of the folder as a kill would leave it at each moment: without unflushed buffers."""
    moments = []

    def copy():
        moments.append(shutil.copytree(folder, folder.with_name(f"moment{len(moments)}")))

    with monkeypatch.context() as patch:
        before_each_disk_operation(patch, copy)
        work()
    return moments


def in_turn(outcomes):
    return [outcome for outcome, _ in itertools.groupby(outcomes)]

"""Index files: lines of `label path`, each path relative to the file."""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from textnb.sources.files import File
from textnb.sources.tree import Dirs, Tree

_LINE = re.compile(r"""["']?([^\s"']+)["']?(?:\s+["']?(.+?)["']?)?""")


def matches(file: File) -> bool:
    """Whether one of the first lines names a file that exists."""
    lines = islice(_lines(file.head[:4096]), 20)
    return any(path and os.path.isfile(_resolve(file, path)) for _, path in lines)


def entries(file: File) -> Iterator[tuple[str, str]]:
    """Each label with its path, which is empty if the line has none."""
    for label, path in _lines(file.content()):
        yield label, path and _resolve(file, path)


def in_tree(tree: Tree) -> dict[tuple[Dirs, str], str]:
    """The label of each file, if the tree is a corpus that comes with a file called `index`."""
    if not any("index" in files for files in tree.listing.values()):
        return {}
    present = {(dirs, name) for dirs, files in tree.listing.items() for name in files}
    labels = {}
    for dirs, _, content in tree.sidecars("index".__eq__):
        for label, path in _lines(content):
            *folders, name = posixpath.normpath("/".join((*dirs, path))).split("/")
            if path and (tuple(folders), name) in present:
                labels[tuple(folders), name] = label
    return labels


def _lines(content: bytes) -> Iterator[tuple[str, str]]:
    from textnb.decoding import decode

    for line in decode(content).splitlines():
        if not line.lstrip().startswith("#") and (match := _LINE.fullmatch(line.strip())):
            yield match[1], (match[2] or "").replace("\\", "/")


def _resolve(file: File, path: str) -> str:
    return os.path.join(os.path.dirname(file.path or ""), path)

"""Tells a mail program's folders from a folder for each class, and places each file."""

import os
from collections.abc import Callable
from functools import cached_property

from textnb.errors import InputError
from textnb.item import HAM, SPAM
from textnb.sources import folders, index, labels, maildir, names, proton
from textnb.sources.files import File
from textnb.sources.labels import Folder, Kind
from textnb.sources.place import Place
from textnb.sources.tree import Dirs, Tree

_CLUTTER = frozenset({"thumbs.db", "desktop.ini"})
_STORE_FILES = (".msf", ".dat", ".json", ".html", ".plist", ".sqlite", ".emlxpart")
_STORE_MARKERS = (".msf", ".emlx", ".metadata.json", ".mh_sequences", ".claws_mark")
_SPLITS = frozenset({"train", "training", "test", "testing", "dev", "val", "valid", "validation"})

Prepare = Callable[[File], None]
"""Tells an opened file what its place and its neighbours say about it."""
Rule = Callable[[str], tuple[Place, Prepare | None] | None]
"""For a file's name in one directory: where it belongs, or None if it is not mail."""


class Layout:
    """The meaning of a tree's folders. `outer` is the place of the tree itself."""

    def __init__(self, tree: Tree, outer: Place) -> None:
        self.tree = tree
        self.outer = outer
        self.options = outer.options
        self.is_takeout = False

    def rule(self, dirs: Dirs) -> Rule:
        if "Takeout" in (self.tree.name, *dirs[:2]):
            self.is_takeout = True
            return self._takeout_rule(dirs)
        if self._index:
            return self._index_rule(dirs)
        if self._is_export:
            return self._export_rule(dirs)
        return self._sorted_rule(dirs)

    def _takeout_rule(self, dirs: Dirs) -> Rule:
        """Needs no listing, which would cost a `.tgz` a second pass."""
        whole = (self.tree.name, *dirs)
        inside = whole[len(whole) - whole[::-1].index("Takeout") :]
        # Gmail's files lie directly in its folder. Those of Groups lie deeper.
        if len(inside) > 1 or inside in (("Drive",), ("Groups",)):
            return lambda name: None
        place = Place(self.options, Folder())
        return lambda name: (place, None) if _is_takeout_mail(name) else None

    def _index_rule(self, dirs: Dirs) -> Rule:
        places = {label: self.outer.of_class(label) for label in set(self._index.values())}
        return lambda name: (
            (places[self._index[dirs, name]], None) if (dirs, name) in self._index else None
        )

    def _export_rule(self, dirs: Dirs) -> Rule:
        listing = self.tree.listing
        if self._is_internal(dirs):
            return lambda name: None
        if maildir.holds_messages(dirs, listing):
            return self._maildir_rule(dirs)
        files = set(listing.get(dirs, ()))
        place = self._place(folders.mail_path(self._below(dirs), is_maildir=False), Kind.MAILBOX)
        has_metadata = proton.is_export(listing.get(dirs, []))

        def prepare(file: File) -> None:
            file.is_mailbox = f"{file.name}.msf" in files
            file.is_message = file.name.lower().endswith(".eml")
            if has_metadata and file.is_message:
                if (dirs, file.name) in self._proton:
                    file.marks = self._proton[dirs, file.name]
                elif self.options.labelled and self.options.label is None:
                    raise InputError("its .metadata.json, which names its folder, is unreadable")

        def rule(name: str) -> tuple[Place, Prepare] | None:
            deleted_by_mh = name.startswith((",", "#")) and name[1:].isdigit()
            if deleted_by_mh or name.startswith("dovecot") or name.endswith(_STORE_FILES):
                return None
            return None if _is_clutter(name) else (place, prepare)

        return rule

    def _maildir_rule(self, dirs: Dirs) -> Rule:
        path = folders.mail_path(self._below(dirs[:-1]) + dirs[-1:], is_maildir=True)
        place = self._place(path, Kind.MAILBOX, top="Inbox")
        keywords = self._keywords.get(dirs[:-1], ())

        def prepare(file: File) -> None:
            file.is_message = True
            file.marks = maildir.marks(file.name, keywords)

        return lambda name: None if name.startswith(".") else (place, prepare)

    def _sorted_rule(self, dirs: Dirs) -> Rule:
        if any(name.startswith(".") for name in self._below(dirs)):
            return lambda name: None
        path = self._class_path(dirs)
        if self.outer.folder.kind is Kind.CLASS and self.outer.folder.path:
            place = self.outer
        elif not self._class_paths or (path and self._is_spam_and_ham):
            place = self._place(path, Kind.UNKNOWN)
        else:
            place = self._place(path, Kind.CLASS)
        return lambda name: None if _is_clutter(name) else (place, _prepare_sorted)

    def _place(self, path: tuple[str, ...], kind: Kind, top: str = "") -> Place:
        """`top` names the outermost folder, if its own name has no role."""
        root = self._root
        if not self.outer.alone:
            # The user did not name this tree, so its name is one more folder.
            outer = self.outer.folder
            around = () if kind is Kind.CLASS else outer.path
            named = root if labels.role_of(root) and kind is not Kind.CLASS else ()
            path = (*around, *named, *path) or ((top,) if top else ())
            return Place(self.options, Folder(path, kind, "" if self._takes_sides else outer.root))
        name = next((part for part in root if names.role(part) == labels.role_of(root)), "")
        name = name if names.role(name) else "/".join(root)
        if top and not path and not (names.role(name) or self._is_subfolder):
            name = top
        elif self._takes_sides and (path or not top):
            name = ""
        return Place(self.options, Folder(path, kind, name))

    @cached_property
    def _wrapper(self) -> Dirs:
        """The directories around everything, which are not folders or classes themselves."""
        inhabited = [
            dirs[:-1] if maildir.holds_messages(dirs, self.tree.listing) else dirs
            for dirs in self._visible
        ]
        common = tuple(os.path.commonprefix(inhabited)) if inhabited else ()
        for depth, name in enumerate(common):
            is_last = depth == len(common) - 1 and len(set(inhabited)) == 1
            is_folder = folders.is_package(name) or maildir.is_nested_name(name)
            has_role = names.role(folders.mailbox_name(name))
            if depth == 0 and self.tree.is_archive:
                continue
            if is_last or has_role or (is_folder and not name.startswith(".")):
                return common[:depth]
        return common

    @cached_property
    def _visible(self) -> list[Dirs]:
        """The directories with files that a person would see."""
        listing = self.tree.listing
        return [dirs for dirs, files in listing.items() if not all(map(_is_clutter, files))]

    @cached_property
    def _root_name(self) -> str:
        """An archive of one directory goes by that directory's name, if that says more."""
        inner = self._wrapper[0] if self._wrapper and self.tree.is_archive else ""
        return (
            self.tree.name
            if names.role(self.tree.name) and inner[:1] != "."
            else inner or self.tree.name
        )

    @cached_property
    def _is_subfolder(self) -> bool:
        return maildir.is_nested_name(self._root_name)

    @cached_property
    def _root(self) -> tuple[str, ...]:
        if self._is_subfolder:
            return maildir.folder_path(self._root_name)
        return (folders.mailbox_name(self._root_name),)

    def _below(self, dirs: Dirs) -> Dirs:
        """Without the wrapper, or Thunderbird's `ImapMail/account`."""
        for depth, name in enumerate(dirs):
            if name in folders.THUNDERBIRD_STORES and dirs[:depth] in self._profiles:
                return dirs[depth + 2 :]
        return dirs[len(self._wrapper) :]

    @cached_property
    def _profiles(self) -> set[Dirs]:
        """The Thunderbird profiles."""
        return {
            dirs[:depth]
            for dirs, files in self.tree.listing.items()
            for depth, name in enumerate(dirs[:-1])
            if name in folders.THUNDERBIRD_STORES
            and not folders.is_package(dirs[depth + 1])
            and any(file.endswith(".msf") for file in files)
        }

    def _is_internal(self, dirs: Dirs) -> bool:
        """Whether a mail program keeps something other than filed mail here."""
        for depth, name in enumerate(dirs):
            if dirs[:depth] in self._profiles and name not in folders.THUNDERBIRD_STORES:
                return True
            if name == "Attachments" and any(
                (*dirs[:depth], sibling) in self.tree.listing for sibling in ("Messages",)
            ):
                return True
        return dirs[-1:] == ("tmp",) or any(name.endswith(".mozmsgs") for name in dirs)

    @cached_property
    def _folder_names(self) -> set[str]:
        """The name of everything in the tree that may be a mail folder."""
        found: set[str] = set()
        for dirs, files in self.tree.listing.items():
            for name in self._below(dirs):
                nested = maildir.is_nested_name(name)
                found.update(maildir.folder_path(name) if nested else [folders.mailbox_name(name)])
            found.update(map(folders.mailbox_name, self._mailbox_files.get(dirs, files[:0])))
        return found

    @cached_property
    def _mailbox_files(self) -> dict[Dirs, list[str]]:
        return {
            dirs: [
                name for name in map(folders.unpacked_name, files) if folders.is_mailbox_name(name)
            ]
            for dirs, files in self.tree.listing.items()
            # Nobody has this many folders side by side; these are messages.
            if len(files) < 2000
        }

    @cached_property
    def _takes_sides(self) -> bool:
        return labels.takes_sides(self._folder_names)

    @cached_property
    def _is_export(self) -> bool:
        if self.outer.folder.kind is Kind.MAILBOX or folders.is_package(self._root_name):
            return True
        listing = self.tree.listing
        for dirs, files in listing.items():
            if maildir.holds_messages(dirs, listing) or any(map(folders.is_package, dirs)):
                return True
            if any(name.endswith(_STORE_MARKERS) for name in files):
                return True
        if self._is_spam_and_ham:
            return False
        roles = set(map(names.role, self._folder_names))
        if names.INBOX in roles or (SPAM in roles and not roles.isdisjoint(labels.LEFT_OUT)):
            return True
        return not self._class_paths and any(self._mailbox_files.values())

    def _class_path(self, dirs: Dirs) -> Dirs:
        below = self._below(dirs)
        return below[1:] if len(below) > 1 and below[0].lower() in _SPLITS else below

    @cached_property
    def _class_paths(self) -> set[Dirs]:
        paths = set(map(self._class_path, self._visible))
        return {path for path in paths if path and not any(name[0] == "." for name in path)}

    @cached_property
    def _is_spam_and_ham(self) -> bool:
        """Whether every folder says which of the two it holds. `good` beside `bad` does not."""
        roles = set(map(labels.role_of, self._class_paths))
        sides = {SPAM, HAM, names.INBOX, names.ARCHIVE}
        if SPAM in roles:
            return roles <= sides
        return bool(roles) and roles <= {None} and names.role(self._root[-1]) in (SPAM, HAM)

    @cached_property
    def _index(self) -> dict[tuple[Dirs, str], str]:
        return index.in_tree(self.tree)

    @cached_property
    def _keywords(self) -> dict[Dirs, maildir.Keywords]:
        return maildir.keywords(self.tree)

    @cached_property
    def _proton(self) -> dict[tuple[Dirs, str], labels.Marks]:
        return proton.marks(self.tree)


def _is_clutter(name: str) -> bool:
    return (name.startswith(".") and not names.role(name[1:])) or name.lower() in _CLUTTER


def _is_takeout_mail(name: str) -> bool:
    return folders.has_mailbox_suffix(folders.unpacked_name(name)) and not _is_clutter(name)


def _prepare_sorted(file: File) -> None:
    file.is_message = file.name.endswith((".eml", ".EML"))

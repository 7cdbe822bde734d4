"""A whole Pomona plugin: a folder of Markdown files becomes the surface `markdown`."""

import os
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

import charset_normalizer
from pydantic import Field

from pomona import api
from pomona_markdown.writes import CREATE_FILE

POMONA_API = 1


class MarkdownSettings(api.Settings):
    root: Annotated[api.UserPath | None, api.Authority.HOST] = Field(
        default=None, description="The folder. Default: `~/Documents/Markdown`."
    )


class MarkdownSource(api.Source):
    def __init__(self, root: Path) -> None:
        self.root = root

    def stamp(self) -> Hashable:
        # Fine for some hundreds of files. A larger source needs something cheaper than a walk.
        return tuple(self.entries())

    def containers(self) -> list[api.Container]:
        folders = {folder for entry in self.entries() for folder in Path(entry.id).parents}
        return [
            api.Container(id=str(each), name=each.name or self.root.name, path=str(each), parent=str(each.parent))
            for each in folders
        ]

    def entries(self) -> list[api.Entry]:
        with api.reading(self.root, "the Markdown folder"):  # a denied or missing folder must not look empty
            files = sorted(_markdown_files(self.root), key=lambda file: -file.stat().st_mtime)
        return [self._entry(file) for file in files]

    def documents(self, ids: Sequence[str]) -> Iterator[api.Document]:
        wanted = set(ids)  # they may be guesses, so none is used as a path
        for entry in self.entries():
            if entry.id in wanted:
                file = self.root / entry.id
                yield api.Document(
                    id=entry.id,
                    title=file.stem,
                    text=str(charset_normalizer.from_path(file).best() or ""),
                    date=api.from_unix_time(file.stat().st_mtime),
                    containers=entry.containers,
                    details={"format": "markdown"},
                )

    def _entry(self, file: Path) -> api.Entry:
        relative = file.relative_to(self.root)
        return api.Entry(str(relative), str(api.file_stamp(file)), (str(relative.parent),))


def _markdown_files(folder: Path) -> Iterator[Path]:
    for each in list(os.scandir(folder)):
        if each.is_dir(follow_symlinks=False) and not each.name.startswith("."):
            yield from _markdown_files(Path(each))
        elif each.is_file(follow_symlinks=False) and each.name.lower().endswith((".md", ".markdown")):
            yield Path(each)


@api.hookimpl
def pomona_settings() -> type[MarkdownSettings]:
    return MarkdownSettings


@api.hookimpl
def pomona_source(settings: MarkdownSettings, mac: api.Mac) -> MarkdownSource:
    return MarkdownSource(settings.root or mac.home / "Documents/Markdown")


@api.hookimpl
def pomona_tools() -> list[api.Tool]:
    return [CREATE_FILE]


@api.hookimpl
def pomona_skills() -> list[Path]:
    return [Path(__file__).parent / "markdown-files"]

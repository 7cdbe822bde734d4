"""A plugin that adds a format."""

from pomona.api import API_VERSION, Format, hookimpl

POMONA_API = API_VERSION
VERSION = 1


def read_subtitles(file):
    return "\n".join(line for line in file.text().splitlines() if "-->" not in line and not line.isdigit())


@hookimpl
def pomona_formats():
    return [Format("subtitles", read_subtitles, suffixes=(".srt",), version=VERSION)]

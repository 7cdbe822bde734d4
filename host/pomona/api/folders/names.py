"""What a name or a few bytes say: whether a file is for agents to see."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from pomona.api.folders.disk_items import IgnoreFiles

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILE = ".gitignore"
MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".metadata_never_index", "host.lock")
"""A folder with one of these is a Python environment, a cache, closed to Spotlight, or Pomona's own data folder."""

# Hidden and unfinished files; dependencies; then two lines of keys and password stores.
_LEFT_OUT = re.compile(
    r"""\..* | ~\$.* | icon\r | thumbs\.db | desktop\.ini | .*\.(?:noindex|crdownload|download|part)
      | node_modules | bower_components | site-packages | dist-packages | __pycache__ | deriveddata
      | id_(?:rsa|dsa|ecdsa|ed25519)[^.]*(?:\.pub)? | (?:credentials|secrets?|client_secret.*)\.(?:json|ya?ml|toml)
      | .*\.(?:pem|p8|p12|pfx|ppk|jks|keystore|keychain|keychain-db|kdbx|1pux|1pif|opvault|gpg|ovpn|env|tfstate)""",
    re.VERBOSE | re.DOTALL,
)
_BESIDE = {"vendor": ("go.mod", "composer.json", "Gemfile"), "pods": ("Podfile",), "carthage": ("Cartfile",)}
_DOCUMENT_PACKAGES = (".pages", ".numbers", ".key", ".rtfd")
_OTHER_PACKAGES = (
    *(".app", ".bundle", ".framework", ".plugin", ".xcodeproj", ".xcworkspace", ".xcassets", ".mbox"),
    *(".photoslibrary", ".musiclibrary", ".tvlibrary", ".imovielibrary", ".fcpbundle", ".lrdata", ".band"),
    *(".logicx", ".scriv", ".sparsebundle", ".pvm", ".vmwarevm", ".utm"),
)
_STUB = re.compile(r"\.(.+)\.icloud", re.DOTALL)
_PRIVATE_KEY = re.compile(rb'\s*(?:\{.*"private_key":\s*")?(?:-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key)', re.DOTALL)


def comparable(name: str) -> str:
    """A Mac's disk opens a file under any case and form of its name, so the rules must know them all."""
    return unicodedata.normalize("NFC", name).casefold()


def is_left_out(name: str) -> bool:
    return bool(_LEFT_OUT.fullmatch(comparable(name)))


def project_files_for(name: str) -> tuple[str, ...]:
    """Beside one of these, a folder of this name holds dependencies. Elsewhere "Vendor" may hold invoices."""
    return _BESIDE.get(comparable(name), ())


def is_package(name: str) -> bool:
    """Whether Finder shows a folder of this name as one file."""
    return comparable(name).endswith(_DOCUMENT_PACKAGES + _OTHER_PACKAGES)


def is_document_package(name: str) -> bool:
    return comparable(name).endswith(_DOCUMENT_PACKAGES)


def is_private_key(start: bytes) -> bool:
    return bool(_PRIVATE_KEY.match(start))


def is_ignored(location: str, ignore_files: IgnoreFiles) -> bool:
    """As for git, the innermost file that has a say decides. A folder's location ends in a slash."""
    for folder, text in reversed(ignore_files):
        if (verdict := _patterns(text).check_file(comparable(location[len(folder) + 1 :])).include) is not None:
            return verdict
    return False


@lru_cache(maxsize=1024)
def _patterns(text: str) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    lines = comparable(text).splitlines()
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):  # git passes over a line that it cannot read
        valid = [line for line in lines if _patterns(line).patterns] if len(lines) > 1 else []
        return GitIgnoreSpec.from_lines(valid)


def without_stub(name: str) -> str:
    """macOS 13 puts `.Name.icloud` in the place of an evicted file."""
    return match[1] if (match := _STUB.fullmatch(name)) else name


def readable(name: str) -> str:
    return name if name.isascii() else unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def to_id(name: str) -> str:
    """A name as part of a ref, which is trimmed and loses invisible characters on its way."""
    name = unicodedata.normalize("NFC", name) if unicodedata.is_normalized("NFD", name) else name
    if not name.isprintable() or "%" in name:
        name = "".join(c if c.isprintable() and c != "%" else quote(c, errors="surrogateescape") for c in name)
    return name[:-1] + "%20" if name.endswith(" ") else name


def spellings(part: str) -> list[str]:
    """The names on disk that a part of an id can stand for."""
    name = unquote(part, errors="surrogateescape")
    usable = name and "/" not in name and "\0" not in name and to_id(name) == part
    return list(dict.fromkeys((name, unicodedata.normalize("NFD", name)))) if usable else []

"""Everything a plugin needs, and the only module of Pomona that it imports.

`__all__` sorts the names by who needs them. docs/api.md is generated from it, and docs/plugins.md is the tutorial.
"""

from pomona.api.accounts import ACCOUNTS_PATH, SystemAccounts
from pomona.api.actions import Actions
from pomona.api.archives import KeyedArchive, decode_plist
from pomona.api.batch import Batch, Subject, batch_result
from pomona.api.bookings import Booking, BookingKind
from pomona.api.categories import HUMANS, MACHINES, Categories, Category, Sorter
from pomona.api.cloud import forbid_downloads
from pomona.api.context import Context
from pomona.api.cues import TEMPLATE_SAMPLE, gives_a_code, machine_kind, repeats_a_template
from pomona.api.dates import (
    DateRange,
    FoundDate,
    When,
    find_dates,
    from_apple_time,
    from_unix_time,
    parse_end,
    parse_range,
    parse_when,
    to_apple_time,
)
from pomona.api.decoding import Visible, decode_text, html_to_text, read_html
from pomona.api.demo import CAST, Character, Demo
from pomona.api.errors import Degraded, NotFoundError, StoreState, ToolError, UnavailableError, UnknownNameError, quoted
from pomona.api.file_events import FileEvents
from pomona.api.files import VersionedList, replace_file
from pomona.api.folders.disk_items import DiskFile, DiskFolder, Root
from pomona.api.folders.folder_tree import FolderTree
from pomona.api.formats import MAX_FILE_TEXT_CHARS, Extracted, File, Format, Picture
from pomona.api.hooks import API_VERSION, hookimpl
from pomona.api.layout import layout_hooks, scripts_in
from pomona.api.library import IndexedItem, Library, Version
from pomona.api.markup import Link, html_data, html_links
from pomona.api.packing import PackedEntries
from pomona.api.paging import Page, Paging
from pomona.api.people import Directory, Participant, Person, addresses_in, handle_kind, name_handle, normalise_handle
from pomona.api.permissions import FULL_DISK_ACCESS, Grant, reading
from pomona.api.phones import handle_forms
from pomona.api.probes import Finding, Probe
from pomona.api.prompts import Prompt
from pomona.api.recurrence import describe_recurrence
from pomona.api.redaction import REDACTED, redact, redact_url
from pomona.api.refs import attachment_ref, make_ref, split_ref
from pomona.api.saving import SAVE_ATTACHMENT
from pomona.api.scope import Account, Container, Scope, Selection, lineage
from pomona.api.scripting import (
    App,
    AppleEventError,
    AppleEvents,
    JournalEntry,
    OutcomeUnknownError,
    OutgoingFile,
    Script,
)
from pomona.api.search import DATED_OPENING_CHARS, Hit, Query, Ranking
from pomona.api.settings import Authority, Mac, Names, OptInSettings, Settings, UserPath, Variable
from pomona.api.source import Attachment, Document, Entry, Labeller, Novelty, Occurrence, Source
from pomona.api.standin import ScriptApp, ScriptError, ScriptObject
from pomona.api.store import IN_LIST, IndexMode, Store, file_stamp, json_list
from pomona.api.store_builder import StoreBuilder
from pomona.api.store_set import StoreSet, Survey
from pomona.api.store_table import Table
from pomona.api.subjects import has_forward_prefix, has_reply_prefix
from pomona.api.text import (
    HIDDEN_TEXT,
    TEXT_PAGE_BYTES,
    as_clock,
    excerpt,
    fold,
    one_line,
    page_text,
    similar,
    without_tag_characters,
)
from pomona.api.tokens import UNSPACED, is_unspaced, query_terms, stem, terms, word_parts, words
from pomona.api.tools import Body, Cursor, Date, Limit, Name, QueryText, Ref, Refs, Surfaces, Tool
from pomona.api.writes import BatchWrite, NotMadeError, Send, Write, require_untouched

# What a source needs, with its settings, probes and read tools.
__all__ = [
    "ACCOUNTS_PATH",
    "API_VERSION",
    "DATED_OPENING_CHARS",
    "FULL_DISK_ACCESS",
    "HIDDEN_TEXT",
    "HUMANS",
    "IN_LIST",
    "MACHINES",
    "MAX_FILE_TEXT_CHARS",
    "REDACTED",
    "TEMPLATE_SAMPLE",
    "TEXT_PAGE_BYTES",
    "UNSPACED",
    "Account",
    "Attachment",
    "Authority",
    "Booking",
    "BookingKind",
    "Categories",
    "Category",
    "Container",
    "Context",
    "Cursor",
    "Date",
    "DateRange",
    "Degraded",
    "Directory",
    "DiskFile",
    "DiskFolder",
    "Document",
    "Entry",
    "Extracted",
    "File",
    "FileEvents",
    "Finding",
    "FolderTree",
    "Format",
    "FoundDate",
    "Grant",
    "Hit",
    "IndexMode",
    "IndexedItem",
    "KeyedArchive",
    "Labeller",
    "Library",
    "Limit",
    "Link",
    "Mac",
    "Name",
    "Names",
    "NotFoundError",
    "Novelty",
    "Occurrence",
    "OptInSettings",
    "PackedEntries",
    "Page",
    "Paging",
    "Participant",
    "Person",
    "Picture",
    "Probe",
    "Prompt",
    "Query",
    "QueryText",
    "Ranking",
    "Ref",
    "Refs",
    "Root",
    "Scope",
    "Selection",
    "Settings",
    "Sorter",
    "Source",
    "Store",
    "StoreSet",
    "StoreState",
    "Surfaces",
    "Survey",
    "SystemAccounts",
    "Table",
    "Tool",
    "ToolError",
    "UnavailableError",
    "UnknownNameError",
    "UserPath",
    "Variable",
    "Version",
    "VersionedList",
    "Visible",
    "When",
    "addresses_in",
    "as_clock",
    "attachment_ref",
    "decode_plist",
    "decode_text",
    "describe_recurrence",
    "excerpt",
    "file_stamp",
    "find_dates",
    "fold",
    "forbid_downloads",
    "from_apple_time",
    "from_unix_time",
    "gives_a_code",
    "handle_forms",
    "handle_kind",
    "has_forward_prefix",
    "has_reply_prefix",
    "hookimpl",
    "html_data",
    "html_links",
    "html_to_text",
    "is_unspaced",
    "json_list",
    "layout_hooks",
    "lineage",
    "machine_kind",
    "make_ref",
    "name_handle",
    "normalise_handle",
    "one_line",
    "page_text",
    "parse_end",
    "parse_range",
    "parse_when",
    "query_terms",
    "quoted",
    "read_html",
    "reading",
    "redact",
    "redact_url",
    "repeats_a_template",
    "replace_file",
    "similar",
    "split_ref",
    "stem",
    "terms",
    "to_apple_time",
    "without_tag_characters",
    "word_parts",
    "words",
]

# What a writer needs, besides those.
__all__ += [
    "SAVE_ATTACHMENT",
    "Actions",
    "App",
    "AppleEventError",
    "AppleEvents",
    "Batch",
    "BatchWrite",
    "Body",
    "JournalEntry",
    "NotMadeError",
    "OutcomeUnknownError",
    "OutgoingFile",
    "Script",
    "Send",
    "Subject",
    "Write",
    "batch_result",
    "require_untouched",
    "scripts_in",
]

# The test kit, which is imported from `pomona.testing`. These aliases stay, and give the hooks their types.
__all__ += [
    "CAST",
    "Character",
    "Demo",
    "ScriptApp",
    "ScriptError",
    "ScriptObject",
    "StoreBuilder",
]

-- The catalogue. Its format version is FORMAT_VERSION in versions.py, kept in PRAGMA user_version.
-- Ids are never reused, so that a vector left behind by a crash cannot stand for another passage.

CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    surface TEXT NOT NULL,
    key TEXT NOT NULL,          -- the source's id
    revision TEXT NOT NULL,
    date REAL,
    title TEXT NOT NULL,
    copy_of TEXT,
    problem TEXT,
    fields TEXT NOT NULL,       -- JSON: containers, people, thread, url, labels, details, files
    files_owed INTEGER NOT NULL,            -- an Owed, from prepared.py
    analysis INTEGER NOT NULL DEFAULT 1,    -- the ANALYSIS that made its terms, trigrams and facets
    reading INTEGER NOT NULL DEFAULT 1,     -- the version of the source that gave its document
    UNIQUE (surface, key)
);
CREATE INDEX items_by_date ON items (surface, date);
CREATE INDEX items_owing_files ON items (date, surface) WHERE files_owed;

-- An item's body, and then its attachments. Apart from items, so that filters never page through text.
CREATE TABLE texts (item INTEGER PRIMARY KEY, context TEXT NOT NULL, text TEXT NOT NULL);

CREATE TABLE facets (item INTEGER NOT NULL, facet INTEGER NOT NULL, PRIMARY KEY (item, facet)) WITHOUT ROWID;

-- Narrows a literal search to the items that hold its trigrams; the text itself then decides.
CREATE VIRTUAL TABLE trigrams USING fts5 (
    folded, content = '', detail = none, columnsize = 0, tokenize = 'trigram case_sensitive 1'
);
INSERT INTO trigrams (trigrams, rank) VALUES ('automerge', 8), ('hashsize', 8000000);

-- The vocabulary. A term's id is its dimension in the sparse vectors; `chunks` less `tags_only` gives its rarity.
CREATE TABLE terms (
    id INTEGER PRIMARY KEY, term TEXT NOT NULL UNIQUE, chunks INTEGER NOT NULL, tags_only INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,   -- also the id of its point in Qdrant
    item INTEGER NOT NULL,
    surface TEXT NOT NULL,
    date REAL,
    start INTEGER NOT NULL,     -- characters into texts.text
    end INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    placed INTEGER NOT NULL DEFAULT 0,      -- Qdrant has its sparse vector and current facets
    embedded INTEGER NOT NULL DEFAULT 0,    -- Qdrant has its dense vector, or it needs none
    tags_only INTEGER NOT NULL DEFAULT 0,   -- see Document.tags_only
    sparse BLOB NOT NULL        -- term ids as uint32, then their weights as float16
);
CREATE INDEX chunks_by_item ON chunks (item);
CREATE INDEX chunks_to_place ON chunks (id) WHERE NOT placed;
CREATE INDEX chunks_to_embed ON chunks (date) WHERE NOT embedded;

-- The items that really arrived or changed, in the order in which that was noticed. See news.py.
CREATE TABLE news (number INTEGER PRIMARY KEY AUTOINCREMENT, item INTEGER NOT NULL UNIQUE, added INTEGER NOT NULL);

-- Points that Qdrant has yet to delete.
CREATE TABLE dropped (id INTEGER PRIMARY KEY, surface TEXT NOT NULL);

-- Every search reports how complete the index is, so the counts are kept ready.
CREATE TABLE totals (
    surface TEXT PRIMARY KEY,
    chunks INTEGER NOT NULL,
    embedded INTEGER NOT NULL DEFAULT 0,
    model TEXT,                 -- whose dense vectors the surface's shard holds
    loose INTEGER NOT NULL DEFAULT 0,       -- points written since the shard was last compacted
    tags_only INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TRIGGER chunk_added AFTER INSERT ON chunks BEGIN
    INSERT INTO totals (surface, chunks) VALUES (new.surface, 1) ON CONFLICT DO UPDATE SET chunks = chunks + 1;
END;
CREATE TRIGGER chunk_embedded AFTER UPDATE OF embedded ON chunks BEGIN
    UPDATE totals SET embedded = embedded + new.embedded - old.embedded WHERE surface = new.surface;
END;
CREATE TRIGGER chunk_dropped AFTER DELETE ON chunks BEGIN
    UPDATE totals SET chunks = chunks - 1, embedded = embedded - old.embedded WHERE surface = old.surface;
    INSERT INTO dropped VALUES (old.id, old.surface);
END;
CREATE TRIGGER tags_added AFTER INSERT ON chunks WHEN new.tags_only BEGIN
    INSERT INTO totals (surface, chunks, tags_only) VALUES (new.surface, 0, 1)
    ON CONFLICT DO UPDATE SET tags_only = tags_only + 1;
END;
CREATE TRIGGER tags_dropped AFTER DELETE ON chunks WHEN old.tags_only BEGIN
    UPDATE totals SET tags_only = tags_only - 1 WHERE surface = old.surface;
END;

-- The part of the Envelope Index that Pomona reads, with the names and indexes of macOS 26.

CREATE TABLE mailboxes (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE, source INTEGER,
    total_count INTEGER NOT NULL DEFAULT 0, unread_count INTEGER NOT NULL DEFAULT 0);
CREATE TABLE subjects (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT COLLATE RTRIM NOT NULL UNIQUE);
CREATE TABLE summaries (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, summary TEXT COLLATE RTRIM NOT NULL UNIQUE);
CREATE TABLE addresses (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, address TEXT COLLATE NOCASE NOT NULL,
    comment TEXT NOT NULL, UNIQUE (address, comment));
CREATE TABLE conversations (conversation_id INTEGER PRIMARY KEY AUTOINCREMENT, flags INTEGER NOT NULL DEFAULT 0);
CREATE TABLE message_global_data (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, message_id INTEGER UNIQUE,
    message_id_header TEXT);

CREATE TABLE messages (
    ROWID INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id INTEGER NOT NULL DEFAULT 0, global_message_id INTEGER NOT NULL, remote_id INTEGER,
    sender INTEGER, subject_prefix TEXT, subject INTEGER NOT NULL, summary INTEGER,
    date_sent INTEGER, date_received INTEGER, mailbox INTEGER NOT NULL,
    flags INTEGER NOT NULL DEFAULT 0, read INTEGER NOT NULL DEFAULT 0, flagged INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0, size INTEGER NOT NULL DEFAULT 0, conversation_id INTEGER NOT NULL DEFAULT 0,
    list_id_hash INTEGER, flag_color INTEGER
);
CREATE INDEX messages_by_conversation ON messages (conversation_id);
CREATE INDEX messages_by_date ON messages (date_received);
CREATE INDEX messages_by_deleted ON messages (deleted);
CREATE INDEX messages_by_deleted_and_date ON messages (deleted, date_received);
CREATE INDEX messages_by_deleted_and_mailbox ON messages (deleted, mailbox);
CREATE INDEX messages_by_flagged ON messages (flagged);
CREATE INDEX messages_by_hash ON messages (message_id, mailbox);
CREATE INDEX messages_by_mailbox_and_date ON messages (mailbox, date_received);
CREATE INDEX messages_by_sender ON messages (sender);
CREATE INDEX messages_by_subject ON messages (subject);
CREATE INDEX messages_unread ON messages (read, deleted, global_message_id, mailbox) WHERE read = 0 AND deleted = 0;

CREATE TABLE recipients (ROWID INTEGER PRIMARY KEY, message INTEGER NOT NULL, address INTEGER NOT NULL, type INTEGER,
    position INTEGER, UNIQUE (message, type, position));
CREATE INDEX recipients_by_address ON recipients (address);
CREATE INDEX recipients_by_message ON recipients (message, position, type, address);

CREATE TABLE attachments (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, message INTEGER NOT NULL, attachment_id TEXT,
    name TEXT, UNIQUE (message, attachment_id));

CREATE TABLE labels (message_id INTEGER, mailbox_id INTEGER, PRIMARY KEY (message_id, mailbox_id)) WITHOUT ROWID;
CREATE INDEX labels_by_mailbox ON labels (mailbox_id)

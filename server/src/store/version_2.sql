-- Version 2 adds this to version 1. An installed client remembers its player's name by itself.

CREATE TABLE ssh_names (
    id    BLOB PRIMARY KEY,
    name  TEXT NOT NULL
) STRICT, WITHOUT ROWID;

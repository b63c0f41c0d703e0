-- Version 1. It grows with players and pairs of players, not with rounds.

CREATE TABLE players (
    id      BLOB PRIMARY KEY,
    name    TEXT NOT NULL,
    wins    INTEGER NOT NULL,
    draws   INTEGER NOT NULL,
    losses  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE INDEX leaderboard ON players (wins DESC, losses, id);

-- One row for each pair, with the lower id first.
CREATE TABLE rivalries (
    low        BLOB NOT NULL,
    high       BLOB NOT NULL,
    low_wins   INTEGER NOT NULL,
    high_wins  INTEGER NOT NULL,
    draws      INTEGER NOT NULL,
    PRIMARY KEY (low, high)
) STRICT, WITHOUT ROWID;

-- Live matches. An id is never used twice, because watchers return by it.
CREATE TABLE matches (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    room        TEXT,
    first_move  TEXT NOT NULL,
    player_1    BLOB NOT NULL,
    token_1     BLOB NOT NULL,
    name_1      TEXT NOT NULL,
    player_2    BLOB NOT NULL,
    token_2     BLOB NOT NULL,
    name_2      TEXT NOT NULL,
    wins_1      INTEGER NOT NULL DEFAULT 0,
    wins_2      INTEGER NOT NULL DEFAULT 0,
    draws       INTEGER NOT NULL DEFAULT 0,
    -- Set only by a clean stop: the round's squares, a byte each, and who wants a rematch (1 or 2).
    moves       BLOB,
    ready       INTEGER
) STRICT;

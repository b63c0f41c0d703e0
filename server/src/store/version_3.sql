-- Version 3 adds this to version 2. `schema.rs` then fills in the secret and the public ids, and
-- builds the leaderboard's index again.

-- One row of random bytes. Whoever has it can tell which key a public id stands for.
CREATE TABLE secret (
    value  BLOB NOT NULL
) STRICT;

-- What others see in place of `id`, which is the fingerprint of the player's key.
ALTER TABLE players ADD COLUMN public_id BLOB;

DROP INDEX leaderboard;

-- The matches that the latest write ended, so that repeating that write counts nothing twice.
CREATE TABLE ended_matches (
    id  INTEGER PRIMARY KEY
) STRICT;

-- +goose Up

-- One row.
CREATE TABLE state (
    database_id TEXT NOT NULL,
    development INTEGER NOT NULL,
    last_seq    INTEGER NOT NULL,
    last_change INTEGER NOT NULL
) STRICT;

-- What commands have changed, for a running server to notice.
CREATE TABLE changes (
    subject TEXT PRIMARY KEY,
    change  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX changes_by_number ON changes (change);

CREATE TABLE games (
    id          INTEGER PRIMARY KEY,
    public_id   TEXT NOT NULL UNIQUE,
    name        TEXT NOT NULL,
    save_limits TEXT NOT NULL
) STRICT;

CREATE TABLE families (
    game_id    INTEGER NOT NULL REFERENCES games,
    name       TEXT NOT NULL,
    definition TEXT NOT NULL,
    hidden     INTEGER NOT NULL,
    PRIMARY KEY (game_id, name)
) STRICT;

CREATE TABLE seasons (
    game_id    INTEGER NOT NULL,
    family     TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    PRIMARY KEY (game_id, family, started_at),
    FOREIGN KEY (game_id, family) REFERENCES families
) STRICT, WITHOUT ROWID;

-- Caches know players by id, so an erased player's is never used again.
CREATE TABLE players (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    game_id          INTEGER NOT NULL REFERENCES games,
    public_id        TEXT NOT NULL,
    name             TEXT NOT NULL,
    -- Both are null for an imported name, which blocks nobody.
    name_spelling    TEXT,
    name_shape       TEXT,
    phrase_hash      BLOB,
    import_reference TEXT,
    created_at       INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX players_by_public_id ON players (game_id, public_id);
CREATE UNIQUE INDEX players_by_spelling ON players (game_id, name_spelling) WHERE name_spelling IS NOT NULL;
CREATE UNIQUE INDEX players_by_shape ON players (game_id, name_shape) WHERE name_shape IS NOT NULL;
CREATE UNIQUE INDEX players_by_phrase ON players (game_id, phrase_hash) WHERE phrase_hash IS NOT NULL;
CREATE UNIQUE INDEX players_by_reference ON players (game_id, import_reference) WHERE import_reference IS NOT NULL;

-- A key with no player is revoked.
CREATE TABLE devices (
    game_id   INTEGER NOT NULL REFERENCES games,
    key_hash  BLOB NOT NULL,
    player_id INTEGER REFERENCES players,
    added_at  INTEGER NOT NULL,
    PRIMARY KEY (game_id, key_hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX devices_by_player ON devices (player_id);

CREATE TABLE boards (
    id      INTEGER PRIMARY KEY,
    game_id INTEGER NOT NULL,
    family  TEXT NOT NULL,
    name    TEXT NOT NULL,
    UNIQUE (game_id, name),
    FOREIGN KEY (game_id, family) REFERENCES families
) STRICT;
CREATE INDEX boards_by_family ON boards (game_id, family);

CREATE TABLE ladders (
    id       INTEGER PRIMARY KEY,
    board_id INTEGER NOT NULL REFERENCES boards,
    period   TEXT NOT NULL,
    held     INTEGER NOT NULL,
    UNIQUE (board_id, period, held)
) STRICT;

-- There is no index on score: it would make each write several times dearer,
-- and the rank index keeps that order.
CREATE TABLE entries (
    ladder_id   INTEGER NOT NULL REFERENCES ladders,
    player_id   INTEGER NOT NULL REFERENCES players,
    score       INTEGER NOT NULL,
    seq         INTEGER NOT NULL,
    achieved_at INTEGER NOT NULL,
    has_run     INTEGER NOT NULL,
    meta        TEXT,
    PRIMARY KEY (ladder_id, player_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX entries_by_player ON entries (player_id);

CREATE TABLE receipts (
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    board_id  INTEGER NOT NULL REFERENCES boards,
    score_id  TEXT NOT NULL,
    ladder_id INTEGER NOT NULL REFERENCES ladders,
    score     INTEGER NOT NULL,
    PRIMARY KEY (player_id, board_id, score_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE revisions (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    player_id   INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    slot        TEXT NOT NULL,
    version     TEXT NOT NULL,
    hash        TEXT NOT NULL,
    size        INTEGER NOT NULL,
    saved_at    INTEGER,
    progress    REAL,
    summary     TEXT,
    received_at INTEGER NOT NULL,
    is_current  INTEGER NOT NULL,
    replaced_at INTEGER NOT NULL,
    keep_until  INTEGER NOT NULL,
    lost_to     INTEGER NOT NULL,
    folded      INTEGER NOT NULL
) STRICT;
CREATE INDEX revisions_by_slot ON revisions (player_id, slot);
CREATE UNIQUE INDEX one_current_revision ON revisions (player_id, slot) WHERE is_current;

CREATE TABLE blobs (
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    hash      TEXT NOT NULL,
    packed    BLOB NOT NULL,
    UNIQUE (player_id, hash)
) STRICT;

CREATE TABLE version_aliases (
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    alias     TEXT NOT NULL,
    meaning   TEXT NOT NULL,
    UNIQUE (player_id, alias)
) STRICT;

-- Runs are apart from entries, so that loading a ladder does not read them.
CREATE TABLE runs (
    ladder_id INTEGER NOT NULL REFERENCES ladders,
    player_id INTEGER NOT NULL REFERENCES players,
    run       TEXT NOT NULL,
    UNIQUE (player_id, ladder_id)
) STRICT;

CREATE TABLE drift (
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    board_id  INTEGER NOT NULL REFERENCES boards,
    claimed   INTEGER NOT NULL,
    scored    INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    PRIMARY KEY (player_id, board_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE banned_scores (
    player_id   INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    ladder_id   INTEGER NOT NULL REFERENCES ladders,
    score       INTEGER NOT NULL,
    rescored_at INTEGER NOT NULL,
    run_hash    TEXT NOT NULL,
    PRIMARY KEY (player_id, ladder_id, score, rescored_at, run_hash)
) STRICT, WITHOUT ROWID;

CREATE TABLE targets (
    game_id   INTEGER NOT NULL,
    family    TEXT NOT NULL,
    board     TEXT NOT NULL,
    target    REAL,
    constants TEXT NOT NULL,
    reference TEXT,
    PRIMARY KEY (game_id, board),
    FOREIGN KEY (game_id, family) REFERENCES families
) STRICT;

CREATE TABLE supporter_keys (
    id          INTEGER PRIMARY KEY,
    game_id     INTEGER NOT NULL REFERENCES games,
    hash        TEXT NOT NULL,
    entitlement TEXT NOT NULL,
    max_players INTEGER NOT NULL,
    revoked     INTEGER NOT NULL,
    UNIQUE (game_id, hash)
) STRICT;

CREATE TABLE redemptions (
    key_id      INTEGER NOT NULL REFERENCES supporter_keys,
    player_id   INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
    redeemed_at INTEGER NOT NULL,
    PRIMARY KEY (key_id, player_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX redemptions_by_player ON redemptions (player_id);

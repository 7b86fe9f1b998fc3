-- Format 1. docs/reference/knowledge.md explains each table.

CREATE TABLE datasets (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    family      TEXT NOT NULL,
    source      TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    n_rows      INTEGER,
    n_columns   INTEGER,
    n_classes   INTEGER
) STRICT;

CREATE TABLE portfolios (
    name     TEXT NOT NULL,
    position INTEGER NOT NULL,
    learner  TEXT NOT NULL,
    PRIMARY KEY (name, position)
) STRICT;

CREATE TABLE recipes (
    id       INTEGER PRIMARY KEY,
    kind     TEXT NOT NULL,
    name     TEXT NOT NULL,
    revision INTEGER NOT NULL,
    settings TEXT NOT NULL,
    keys     TEXT NOT NULL
) STRICT;

CREATE TABLE results (
    dataset     INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    recipe      INTEGER NOT NULL REFERENCES recipes,
    numbers     BLOB NOT NULL,
    failure     TEXT,
    fit_seconds REAL,
    PRIMARY KEY (dataset, recipe)
) STRICT;

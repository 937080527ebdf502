-- One participant's session of one experiment.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,  -- the secret in the participant's link
    participant TEXT NOT NULL,
    experiment TEXT NOT NULL,
    position INTEGER NOT NULL DEFAULT 0,  -- the current step; 0 until consent
    n_asked INTEGER NOT NULL DEFAULT 0,  -- paid answers
    n_correct INTEGER NOT NULL DEFAULT 0,
    finished TEXT,  -- UTC
    visit TEXT NOT NULL DEFAULT '',  -- the loading of the page that last took the run up
    terms TEXT NOT NULL DEFAULT '',  -- JSON: the consent step as that page was shown it
    -- Fixed at consent.
    n_steps INTEGER,
    cell TEXT,  -- of the counterbalancing
    seed INTEGER,
    settings TEXT,  -- JSON
    consented TEXT,
    UNIQUE (participant, experiment)
);

CREATE TABLE steps (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    shown TEXT NOT NULL,  -- JSON, as are the next three
    hidden TEXT NOT NULL,
    answer TEXT,  -- NULL until answered
    outcome TEXT,
    resumed INTEGER NOT NULL DEFAULT 0,  -- reloads and pauses
    PRIMARY KEY (run, number)
) WITHOUT ROWID;

-- The games table. Text that is not known is ''.
CREATE TABLE game_trials (
    run INTEGER REFERENCES runs ON DELETE CASCADE,  -- NULL: from a table, not played here
    participant TEXT NOT NULL,
    condition TEXT NOT NULL,
    opponent TEXT NOT NULL,
    game TEXT NOT NULL,
    trial INTEGER NOT NULL,
    role TEXT NOT NULL,
    choice INTEGER,
    opponent_choice INTEGER,
    rt_ms REAL,
    extra TEXT NOT NULL DEFAULT '{}',  -- JSON: further columns
    PRIMARY KEY (participant, game, condition, opponent, trial)
) WITHOUT ROWID;

-- Clips posted through the HTTP API.
CREATE TABLE uploads (
    id TEXT PRIMARY KEY,  -- a keyed digest of the fields and the content, by which a retry is known
    participant TEXT NOT NULL,
    clip TEXT NOT NULL
) WITHOUT ROWID;

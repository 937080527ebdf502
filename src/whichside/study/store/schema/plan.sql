CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);

-- The plan, as the lab gave it. Text that is not known is ''.
CREATE TABLE trials (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL CHECK (origin IN ('table', 'folder', 'service')),
    clip TEXT NOT NULL,
    start_ms REAL,
    end_ms REAL,
    participant TEXT NOT NULL,
    task TEXT NOT NULL,
    trial TEXT NOT NULL,
    target_side TEXT,
    mirrored INTEGER,
    known_side TEXT,
    analyse INTEGER NOT NULL,
    extra TEXT NOT NULL,  -- JSON: further columns
    place TEXT NOT NULL,  -- file and row, for messages
    offset_ms REAL,
    markers_ms TEXT NOT NULL,  -- JSON: when the log says that sync markers began
    trial_end_ms REAL,
    exclude INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX trials_by_participant ON trials (participant);
CREATE INDEX trials_to_exclude ON trials (id) WHERE exclude;

-- What participants predicted. A merge replaces the rows of the lab's table, never the service's.
CREATE TABLE choices (
    participant TEXT NOT NULL,
    task TEXT NOT NULL,
    trial TEXT NOT NULL,
    side TEXT,  -- 'left' or 'right' on the participant's screen
    on_target INTEGER,  -- only as the lab gave it
    target_side TEXT,  -- only if the lab's choices table repeats it
    extra TEXT NOT NULL,  -- JSON: certainty and further columns, as text
    place TEXT NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('table', 'service'))
);
CREATE UNIQUE INDEX choices_of_service ON choices (participant, task, trial)
WHERE origin = 'service';
CREATE INDEX choices_by_participant ON choices (participant);

-- An empty task stands for all of the participant's, and an empty trial for all of the task's.
CREATE TABLE exclusions (
    participant TEXT NOT NULL,
    task TEXT NOT NULL,
    trial TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (participant, task, trial)
);

-- The lab's word on one participant's recordings, which outranks all else.
CREATE TABLE declared_mirroring (participant TEXT PRIMARY KEY, mirrored INTEGER NOT NULL);

-- Keyed digests of withdrawn names and contents, which keep a rerun from restoring them.
CREATE TABLE withdrawn (digest TEXT PRIMARY KEY) WITHOUT ROWID;

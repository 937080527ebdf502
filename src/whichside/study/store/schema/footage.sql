-- Video files as last seen. The stamp spares reading a file that has not changed.
CREATE TABLE files (
    clip TEXT PRIMARY KEY,  -- path within the video folder, with forward slashes
    recorded INTEGER NOT NULL,  -- 1: in the study's own folder of recordings
    stamp TEXT NOT NULL,  -- '' once the file has been deleted
    content TEXT  -- SHA-256; NULL if the file cannot be opened
);

-- The sync markers found in a recording.
CREATE TABLE markers (
    content TEXT NOT NULL,
    signal TEXT NOT NULL,
    found TEXT NOT NULL,  -- JSON
    PRIMARY KEY (content, signal)
);

-- What was seen in a stretch of video. A later version of the coder replaces the row.
CREATE TABLE tracks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so it stands for the data
    content TEXT NOT NULL,
    start_ms REAL NOT NULL,
    face TEXT NOT NULL,
    end_ms REAL NOT NULL,
    version TEXT NOT NULL,
    failure TEXT NOT NULL,  -- why there are no data; the next run tries again
    data BLOB,
    UNIQUE (content, start_ms, face, end_ms)
);

-- What a person's code belongs to: a video's content and a window as resolved.
CREATE TABLE segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    content TEXT NOT NULL,  -- or a stand-in, for a trial whose video the study has never seen
    start_ms REAL NOT NULL,
    end_ms REAL NOT NULL,
    UNIQUE (content, start_ms, end_ms)
);

-- Every trial that a segment has been, so that withdrawals and exclusions outlast a renaming.
CREATE TABLE placements (
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    clip TEXT NOT NULL,
    participant TEXT NOT NULL,
    task TEXT NOT NULL,
    trial TEXT NOT NULL,
    PRIMARY KEY (segment, clip, participant, task, trial)
) WITHOUT ROWID;

-- The machine's codes from format 1, which kept no tracks. They count until there is a track.
CREATE TABLE former_codes (
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    rule TEXT NOT NULL,
    min_degrees REAL,  -- NULL for the default
    look TEXT,
    onset_ms REAL,
    confidence REAL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    cause TEXT NOT NULL,
    start TEXT,
    landing TEXT
);
CREATE INDEX former_codes_by_segment ON former_codes (segment);

-- Derived: where each trial is on the footage. Only `footage.store_links` writes it.
CREATE TABLE links (
    trial_id INTEGER PRIMARY KEY REFERENCES trials ON DELETE CASCADE,
    clip TEXT NOT NULL,
    start_ms REAL,  -- on the recording's clock; NULL where the plan leaves it open
    end_ms REAL,
    reach_ms REAL,  -- where its track should end
    cause TEXT NOT NULL,  -- why no track can be made now, or ''
    reason TEXT NOT NULL,
    segment INTEGER REFERENCES segments ON DELETE SET NULL,
    track INTEGER REFERENCES tracks ON DELETE SET NULL
);
CREATE INDEX links_by_segment ON links (segment);
CREATE INDEX links_by_track ON links (track);

-- Derived: the machine's codes of one sitting, under a digest of all that they depend on.
CREATE TABLE judgements (
    first_trial INTEGER PRIMARY KEY REFERENCES trials ON DELETE CASCADE,
    digest TEXT NOT NULL,
    judgement TEXT NOT NULL  -- JSON
);

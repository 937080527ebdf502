-- A coder's latest row of a kind is their answer. Only a withdrawal removes rows.
CREATE TABLE human_codes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    -- The question: the segment's window, and these three.
    kind TEXT NOT NULL CHECK (kind IN ('look', 'timeline')),
    rule TEXT NOT NULL,  -- '' for a timeline, which holds under any
    face TEXT NOT NULL,
    -- The answer. A row with neither a look nor spans takes the last one back.
    look TEXT CHECK (look IN ('image_left', 'image_right', 'none', 'unusable')),
    onset_ms REAL,
    ending TEXT NOT NULL,
    note TEXT NOT NULL,
    spans TEXT,  -- JSON
    coder TEXT NOT NULL,
    saw_whole INTEGER NOT NULL,
    adjudication INTEGER NOT NULL,
    imported INTEGER NOT NULL DEFAULT 0,
    coded_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ'))
);
CREATE INDEX human_codes_by_segment ON human_codes (segment, coder);

-- A withdrawal may strike a name from a note, and a stand-in segment gives way to its video's.
CREATE TRIGGER human_codes_never_change
BEFORE UPDATE OF kind, rule, face, look, onset_ms, ending, spans, coder, saw_whole, adjudication,
    imported, coded_at ON human_codes
BEGIN
    SELECT RAISE(ABORT, 'human codes are append-only');
END;

CREATE TRIGGER human_codes_go_only_with_their_segment BEFORE DELETE ON human_codes
WHEN EXISTS (SELECT 1 FROM segments WHERE id = OLD.segment)
BEGIN
    SELECT RAISE(ABORT, 'human codes are append-only');
END;

-- Who has been sent a segment's whole picture, which may have the condition burned in. A row is
-- written before the picture leaves, so that no reload or undo can lose the fact.
CREATE TABLE whole_pictures (
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    coder TEXT NOT NULL,
    PRIMARY KEY (segment, coder)
) WITHOUT ROWID;

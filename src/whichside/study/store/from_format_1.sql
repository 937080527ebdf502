-- Fill the present tables from those of format 1, which are at hand as old_NAME.

INSERT INTO settings SELECT * FROM old_settings WHERE name IN (
    'secret', 'api_key', 'notice', 'video_folder', 'mirrored', 'patterns', 'columns', 'values',
    'where', 'count_returns', 'allow_unmatched', 'review', 'withdrawals'
);
INSERT INTO settings VALUES ('copies_lack_receipts', 'true');
INSERT INTO settings SELECT 'exports', json_group_array(key)
FROM old_settings s, json_each(s.value) WHERE name = 'exports';

-- Each way of coding that the study has used, and its length for a window with no end.
CREATE TEMP TABLE methods AS
SELECT method, json_extract(method, '$.settings.rule') AS rule,
       nullif(json_extract(method, '$.settings.min_degrees'), 4) AS min_degrees,
       json_extract(method, '$.settings.length_ms') AS length_ms,
       ifnull(json_extract(method, '$.settings.length_ms'),
              iif(method LIKE '%mb2-first-look%', 4120, 3000)) AS open_ms
FROM (SELECT method FROM old_machine_codes UNION SELECT value FROM old_settings WHERE name = 'method'
      UNION SELECT '{"settings": {"rule": "lages-2016"}}');
CREATE TEMP TABLE chosen AS SELECT * FROM methods WHERE method = ifnull(
    (SELECT value FROM old_settings WHERE name = 'method'), '{"settings": {"rule": "lages-2016"}}'
);
INSERT INTO settings
SELECT 'coding', json_object('rule', rule, 'min_degrees', min_degrees, 'length_ms', length_ms)
FROM chosen;

INSERT INTO files SELECT * FROM old_files;
INSERT INTO choices SELECT * FROM old_choices;
INSERT INTO withdrawn SELECT * FROM old_withdrawn;
INSERT INTO runs (id, key, participant, experiment, position, n_asked, n_correct, finished, n_steps,
                  cell, seed, settings, consented) SELECT * FROM old_runs;
INSERT INTO steps (run, number, kind, shown, hidden, answer, outcome, resumed)
SELECT * FROM old_steps;
INSERT INTO game_trials SELECT * FROM old_game_trials;
INSERT INTO uploads (id, participant, clip) SELECT * FROM old_uploads;
DELETE FROM sqlite_sequence;  -- a withdrawn run's number is never used again
INSERT INTO sqlite_sequence SELECT * FROM old_sqlite_sequence WHERE name = 'runs';

-- The overview wrote a declaration into the card game's trials, and excluded looks against it.
INSERT INTO declared_mirroring SELECT participant, max(mirrored) FROM old_trials
WHERE place = 'the card game' AND mirrored IS NOT NULL GROUP BY participant;
INSERT INTO exclusions SELECT * FROM old_exclusions
WHERE reason != 'mirroring declared by the lab'
   OR participant NOT IN (SELECT participant FROM declared_mirroring);
INSERT INTO trials
SELECT id, origin, planned_clip, start_ms, end_ms, participant, task, trial, target_side,
       iif(place = 'the card game', NULL, mirrored), known_side, analyse, extra, place,
       NULL, '[]', NULL, 0
FROM old_trials;

-- A segment's window is now resolved, so an old segment is one for each way of coding.
CREATE TEMP TABLE windows AS
SELECT s.id AS old, method, content, ifnull(start_ms, 0) AS start_ms,
       ifnull(end_ms, ifnull(start_ms, 0) + open_ms) AS end_ms
FROM old_segments s, methods;
INSERT OR IGNORE INTO segments (content, start_ms, end_ms)
SELECT content, start_ms, end_ms FROM windows;
CREATE TEMP TABLE renumbered AS
SELECT old, method, id, end_ms - start_ms AS length_ms, method IN (SELECT method FROM chosen) AS now
FROM windows JOIN segments USING (content, start_ms, end_ms);
CREATE INDEX temp.renumbered_by_old ON renumbered (old);

INSERT OR IGNORE INTO placements
SELECT r.id, clip, participant, '', '' FROM old_placements p JOIN renumbered r ON r.old = p.segment;
INSERT OR IGNORE INTO placements SELECT r.id, clip, participant, task, trial
FROM old_trials t JOIN renumbered r ON r.old = t.segment AND now;
INSERT INTO links
SELECT t.id, clip, start_ms, end_ms, NULL, iif(r.id, '', 'file missing'), '', r.id, NULL
FROM old_trials t LEFT JOIN renumbered r ON r.old = t.segment AND now;

-- Only a code that a trial showed has had its landing judged. Any other look is only a guess.
CREATE TEMP TABLE shown AS SELECT machine_code, start, landing FROM old_trials GROUP BY 1;
INSERT INTO former_codes
SELECT r.id, rule, min_degrees, look, onset_ms, confidence, iif(is_guess, 'review', status),
       iif(is_guess, 'its landing was never judged', reason), iif(is_guess, 'unsure landing', cause),
       start, landing
FROM (SELECT *, machine_code IS NULL AND status = 'auto' AND look != 'none' AS is_guess
      FROM old_machine_codes LEFT JOIN shown ON machine_code = id) m
JOIN renumbered r ON (r.old, r.method) = (m.segment, m.method) JOIN methods USING (method)
ORDER BY machine_code IS NOT NULL, m.id;

-- Format 1 kept no question with a code. It counts as today's, unless its onset is too late for that.
INSERT INTO human_codes
SELECT h.id, r.id, 'look', iif(onset_ms > r.length_ms, 'unknown', rule), 'largest', look, onset_ms,
       iif(returned, 'centre', 'side'), note, NULL, coder, saw_whole, adjudication, 0, coded_at
FROM old_human_codes h JOIN renumbered r ON r.old = h.segment AND now, chosen;
INSERT OR IGNORE INTO whole_pictures
SELECT r.id, coder FROM old_whole_pictures w JOIN renumbered r ON r.old = w.segment;

PRAGMA application_id = 1466454884;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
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
INSERT INTO "choices" VALUES('P02','TB','1','left',NULL,NULL,'{"certainty": "1"}','choices.csv, row 6','table');
INSERT INTO "choices" VALUES('P02','FB','1','right',NULL,NULL,'{"certainty": "2"}','choices.csv, row 7','table');
INSERT INTO "choices" VALUES('P02','IG','1','left',NULL,NULL,'{"certainty": "3"}','choices.csv, row 8','table');
INSERT INTO "choices" VALUES('P02','CL','1','left',NULL,NULL,'{"certainty": "3"}','choices.csv, row 9','table');
INSERT INTO "choices" VALUES('P03','TB','1','right',NULL,NULL,'{"certainty": "1"}','choices.csv, row 10','table');
INSERT INTO "choices" VALUES('P03','FB','1','left',NULL,NULL,'{"certainty": "3"}','choices.csv, row 11','table');
INSERT INTO "choices" VALUES('P03','IG','1','left',NULL,NULL,'{"certainty": "1"}','choices.csv, row 12','table');
INSERT INTO "choices" VALUES('P03','CL','1','right',NULL,NULL,'{"certainty": "4"}','choices.csv, row 13','table');
INSERT INTO "choices" VALUES('P04','TB','1','left',NULL,NULL,'{"certainty": "1"}','choices.csv, row 14','table');
INSERT INTO "choices" VALUES('P04','FB','1','left',NULL,NULL,'{"certainty": "3"}','choices.csv, row 15','table');
INSERT INTO "choices" VALUES('P04','IG','1','right',NULL,NULL,'{"certainty": "2"}','choices.csv, row 16','table');
INSERT INTO "choices" VALUES('P04','CL','1','right',NULL,NULL,'{"certainty": "2"}','choices.csv, row 17','table');
CREATE TABLE declared_mirroring (participant TEXT PRIMARY KEY, mirrored INTEGER NOT NULL);
INSERT INTO "declared_mirroring" VALUES('P04',0);
CREATE TABLE exclusions (
    participant TEXT NOT NULL,
    task TEXT NOT NULL,
    trial TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (participant, task, trial)
);
INSERT INTO "exclusions" VALUES('P02','IG','','interrupted');
CREATE TABLE files (
    clip TEXT PRIMARY KEY,  -- path within the video folder, with forward slashes
    recorded INTEGER NOT NULL,  -- 1: in the study's own folder of recordings
    stamp TEXT NOT NULL,  -- '' once the file has been deleted
    content TEXT  -- SHA-256; NULL if the file cannot be opened
);
INSERT INTO "files" VALUES('P02_CL.mp4',0,'','eb28564e3afcb3505d4d8c0302acbdaf33028fadf31b2eb2fdd32b702403c825');
INSERT INTO "files" VALUES('P02_FB.mp4',0,'','2c2f5fdd09ec03b466db36061493e5c975a6e0821f5ea4f33ee03c96f41fa446');
INSERT INTO "files" VALUES('P02_IG.mp4',0,'','944bfb5146c42aa865fd059fad339e20bc57fd1f2b02bf7c00615d62558e59a5');
INSERT INTO "files" VALUES('P02_TB.mp4',0,'','24c8f2a7aae4985c77b8b96f625036f6dbeb3a19fac11896925a19c6e1ed3cff');
INSERT INTO "files" VALUES('P02_calibration1.mp4',0,'','38174cc7e62951beaeffdb381c1c6a46bb5c3836671ef184391ce2733dba06ac');
INSERT INTO "files" VALUES('P02_calibration2.mp4',0,'','2d7f5b3b1e2aa8936b37638d2d14d311e06088e073b4fe712302216211364b8b');
INSERT INTO "files" VALUES('P03_CL.mp4',0,'','ddfa8c6c84340e6119f9fba83b0065e3b723142cf3a0ab5c5b94a9ad75d61c30');
INSERT INTO "files" VALUES('P03_FB.mp4',0,'','cdb0a8f6affb443816782483d1e981e3b553ea89e761fe7462457755fa455687');
INSERT INTO "files" VALUES('P03_IG.mp4',0,'','4f2507313cc2b4c8117206e3899cb7d4e15cf84d89423fb91ae1bcd5d6ed1a51');
INSERT INTO "files" VALUES('P03_TB.mp4',0,'','d548d168c6081b482664884f00593cbd6a1b7592804c5ffdc592fd07cccca466');
INSERT INTO "files" VALUES('P03_calibration1.mp4',0,'','82c3cb879c1af31dc67657f49271eff1489faae1ce6d3ebd0359c0ffe81393c1');
INSERT INTO "files" VALUES('P03_calibration2.mp4',0,'','f7590eb1f596c4baf5eed445b6963affc5aa77581a9d1c4e89de9367f5c4844e');
INSERT INTO "files" VALUES('P04_CL.mp4',0,'','26d3ba8f41c23fa4dc1ce5fb13b97310e57e672f238ac2845056438f615298ec');
INSERT INTO "files" VALUES('P04_FB.mp4',0,'','819f6c9f8f5c699a10a6c264675e476cfea5c59fc6c7187bde212d2baf8f1726');
INSERT INTO "files" VALUES('P04_IG.mp4',0,'','21137391120cf0dd591adff92f6bbbdb1fe9e465b334472e8a455b13f2b34fe8');
INSERT INTO "files" VALUES('P04_TB.mp4',0,'','276a9303ee7789270d3e0c2e23b024d841adc580d28717f14b12a51b063e22fa');
INSERT INTO "files" VALUES('P04_calibration1.mp4',0,'','d4e73eec727a89cbd3a308d38b86705e8cbc832a689c32c06aaab42cc5bc99c3');
INSERT INTO "files" VALUES('P04_calibration2.mp4',0,'','1cc70a12e7634fe8dc634491d28b0cdbc4981853235240a666af38ac64b1dbca');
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
INSERT INTO "game_trials" VALUES(1,'G01','social','0-ToM','1',1,'seeker',0,0,782.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','social','0-ToM','1',2,'seeker',0,0,461.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','social','RB','2',1,'seeker',0,1,707.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','social','RB','2',2,'seeker',1,0,683.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','social','2-ToM','3',1,'seeker',1,0,414.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','social','2-ToM','3',2,'seeker',0,1,699.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','social','1-ToM','4',1,'seeker',0,0,599.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','social','1-ToM','4',2,'seeker',1,1,822.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','non-social','1-ToM','5',1,'seeker',0,1,656.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','non-social','1-ToM','5',2,'seeker',1,1,434.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','non-social','RB','6',1,'seeker',0,1,525.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','non-social','RB','6',2,'seeker',0,1,222.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','non-social','0-ToM','7',1,'seeker',0,0,865.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','non-social','0-ToM','7',2,'seeker',0,0,590.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','non-social','2-ToM','8',1,'seeker',0,1,632.0,'{}');
INSERT INTO "game_trials" VALUES(1,'G01','non-social','2-ToM','8',2,'seeker',0,0,740.0,'{}');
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
INSERT INTO "human_codes" VALUES(1,15,'look','lages-2016','largest','image_left',933.0,'side','small',NULL,'coder1',0,0,0,'2027-01-02T17:08:48Z');
INSERT INTO "human_codes" VALUES(2,15,'look','lages-2016','largest','none',NULL,'side','',NULL,'coder2',0,0,0,'2027-01-02T17:08:48Z');
INSERT INTO "human_codes" VALUES(3,15,'look','lages-2016','largest','image_left',933.0,'side','',NULL,'coder1',0,1,0,'2027-01-02T17:08:48Z');
INSERT INTO "human_codes" VALUES(4,12,'look','lages-2016','largest','none',NULL,'side','',NULL,'coder1',0,0,0,'2027-01-02T17:08:48Z');
INSERT INTO "human_codes" VALUES(5,12,'look','lages-2016','largest',NULL,NULL,'side','',NULL,'coder1',0,0,0,'2027-01-02T17:08:48Z');
INSERT INTO "human_codes" VALUES(6,24,'look','lages-2016','largest','image_left',1700.0,'within','',NULL,'coder1',0,0,0,'2027-01-02T17:08:48Z');
INSERT INTO "human_codes" VALUES(7,21,'timeline','','',NULL,NULL,'side','','[[0,533.0,"centre"],[533.0,2400.0,"image_right"],[2400.0,3000.0,"away"]]','coder3',0,0,1,'2027-01-02T17:08:48Z');
CREATE TABLE judgements (
    first_trial INTEGER PRIMARY KEY REFERENCES trials ON DELETE CASCADE,
    digest TEXT NOT NULL,
    judgement TEXT NOT NULL  -- JSON
);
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
INSERT INTO "links" VALUES(7,'P02_calibration1.mp4',NULL,NULL,4120.0,'file missing','',7,19);
INSERT INTO "links" VALUES(8,'P02_calibration2.mp4',NULL,NULL,4120.0,'file missing','',8,11);
INSERT INTO "links" VALUES(9,'P02_TB.mp4',NULL,NULL,4120.0,'file missing','',9,18);
INSERT INTO "links" VALUES(10,'P02_FB.mp4',NULL,NULL,4120.0,'file missing','',10,23);
INSERT INTO "links" VALUES(11,'P02_IG.mp4',NULL,NULL,4120.0,'file missing','',11,21);
INSERT INTO "links" VALUES(12,'P02_CL.mp4',NULL,NULL,4120.0,'file missing','',12,20);
INSERT INTO "links" VALUES(13,'P03_calibration1.mp4',NULL,NULL,4120.0,'file missing','',13,24);
INSERT INTO "links" VALUES(14,'P03_calibration2.mp4',NULL,NULL,4120.0,'file missing','',14,16);
INSERT INTO "links" VALUES(15,'P03_TB.mp4',NULL,NULL,4120.0,'file missing','',15,15);
INSERT INTO "links" VALUES(16,'P03_FB.mp4',NULL,NULL,4120.0,'file missing','',16,22);
INSERT INTO "links" VALUES(17,'P03_IG.mp4',NULL,NULL,4120.0,'file missing','',17,17);
INSERT INTO "links" VALUES(18,'P03_CL.mp4',NULL,NULL,4120.0,'file missing','',18,12);
INSERT INTO "links" VALUES(19,'P04_calibration1.mp4',NULL,NULL,4120.0,'file missing','',19,6);
INSERT INTO "links" VALUES(20,'P04_calibration2.mp4',NULL,NULL,4120.0,'file missing','',20,8);
INSERT INTO "links" VALUES(21,'P04_TB.mp4',NULL,NULL,4120.0,'file missing','',21,9);
INSERT INTO "links" VALUES(22,'P04_FB.mp4',NULL,NULL,4120.0,'file missing','',22,14);
INSERT INTO "links" VALUES(23,'P04_IG.mp4',NULL,NULL,4120.0,'file missing','',23,10);
INSERT INTO "links" VALUES(24,'P04_CL.mp4',NULL,NULL,4120.0,'file missing','',24,13);
CREATE TABLE markers (
    content TEXT NOT NULL,
    signal TEXT NOT NULL,
    found TEXT NOT NULL,  -- JSON
    PRIMARY KEY (content, signal)
);
CREATE TABLE placements (
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    clip TEXT NOT NULL,
    participant TEXT NOT NULL,
    task TEXT NOT NULL,
    trial TEXT NOT NULL,
    PRIMARY KEY (segment, clip, participant, task, trial)
) WITHOUT ROWID;
INSERT INTO "placements" VALUES(7,'P02_calibration1.mp4','P02','calibration','1');
INSERT INTO "placements" VALUES(8,'P02_calibration2.mp4','P02','calibration','2');
INSERT INTO "placements" VALUES(9,'P02_TB.mp4','P02','TB','1');
INSERT INTO "placements" VALUES(10,'P02_FB.mp4','P02','FB','1');
INSERT INTO "placements" VALUES(11,'P02_IG.mp4','P02','IG','1');
INSERT INTO "placements" VALUES(12,'P02_CL.mp4','P02','CL','1');
INSERT INTO "placements" VALUES(13,'P03_calibration1.mp4','P03','calibration','1');
INSERT INTO "placements" VALUES(14,'P03_calibration2.mp4','P03','calibration','2');
INSERT INTO "placements" VALUES(15,'P03_TB.mp4','P03','TB','1');
INSERT INTO "placements" VALUES(16,'P03_FB.mp4','P03','FB','1');
INSERT INTO "placements" VALUES(17,'P03_IG.mp4','P03','IG','1');
INSERT INTO "placements" VALUES(18,'P03_CL.mp4','P03','CL','1');
INSERT INTO "placements" VALUES(19,'P04_calibration1.mp4','P04','calibration','1');
INSERT INTO "placements" VALUES(20,'P04_calibration2.mp4','P04','calibration','2');
INSERT INTO "placements" VALUES(21,'P04_TB.mp4','P04','TB','1');
INSERT INTO "placements" VALUES(22,'P04_FB.mp4','P04','FB','1');
INSERT INTO "placements" VALUES(23,'P04_IG.mp4','P04','IG','1');
INSERT INTO "placements" VALUES(24,'P04_CL.mp4','P04','CL','1');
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
INSERT INTO "runs" VALUES(1,'f78b739a3aa51598344ec4754231a649','G01','hide-and-seek',36,16,8,'2027-01-02T17:09:30+00:00','','{"text": ["You will play several short games of hide-and-seek and several sessions at a pair of slot machines. It takes about 20 minutes.", "Your choices and how long they take are stored on the research team''s computer. The camera is not used.", "Taking part is voluntary. You can leave at any time without giving a reason, and have your answers erased."], "pay": {"currency": "\u20ac", "base_pay": 5.0, "pay_per_correct": 0.01}}',37,'hide-and-seek first, RB left first',1115972133846990,'{"consent":"You will play several short games of hide-and-seek and several sessions at a pair of slot machines. It takes about 20 minutes.\n\nYour choices and how long they take are stored on the research team''s computer. The camera is not used.\n\nTaking part is voluntary. You can leave at any time without giving a reason, and have your answers erased.\n","debriefing":"The other players were computer programs, and the same programs ran the slot machines. One simply favoured a side. The others learned from your choices, and some reasoned about what you expected of them.\n\nWe did not say so beforehand because the study asks whether people reason differently when they believe that they face another mind.\n","questions":{"strategy":"Did you follow a strategy? Please describe it.","impressions":"Did you notice any difference between the players, or between the machines?"},"currency":"€","base_pay":5.0,"pay_per_correct":0.01,"framing_order":"counterbalanced","opponents":["RB","0-ToM","1-ToM","2-ToM"],"trials":2,"deadline_ms":1300,"feedback_ms":1000,"pause_ms":300,"bias":0.65,"stake":2,"log_volatility":-2.0,"log_temperature":-1.0}','2027-01-02T17:08:49+00:00');
CREATE TABLE segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    content TEXT NOT NULL,  -- or a stand-in, for a trial whose video the study has never seen
    start_ms REAL NOT NULL,
    end_ms REAL NOT NULL,
    UNIQUE (content, start_ms, end_ms)
);
INSERT INTO "segments" VALUES(7,'38174cc7e62951beaeffdb381c1c6a46bb5c3836671ef184391ce2733dba06ac',0.0,3000.0);
INSERT INTO "segments" VALUES(8,'2d7f5b3b1e2aa8936b37638d2d14d311e06088e073b4fe712302216211364b8b',0.0,3000.0);
INSERT INTO "segments" VALUES(9,'24c8f2a7aae4985c77b8b96f625036f6dbeb3a19fac11896925a19c6e1ed3cff',0.0,3000.0);
INSERT INTO "segments" VALUES(10,'2c2f5fdd09ec03b466db36061493e5c975a6e0821f5ea4f33ee03c96f41fa446',0.0,3000.0);
INSERT INTO "segments" VALUES(11,'944bfb5146c42aa865fd059fad339e20bc57fd1f2b02bf7c00615d62558e59a5',0.0,3000.0);
INSERT INTO "segments" VALUES(12,'eb28564e3afcb3505d4d8c0302acbdaf33028fadf31b2eb2fdd32b702403c825',0.0,3000.0);
INSERT INTO "segments" VALUES(13,'82c3cb879c1af31dc67657f49271eff1489faae1ce6d3ebd0359c0ffe81393c1',0.0,3000.0);
INSERT INTO "segments" VALUES(14,'f7590eb1f596c4baf5eed445b6963affc5aa77581a9d1c4e89de9367f5c4844e',0.0,3000.0);
INSERT INTO "segments" VALUES(15,'d548d168c6081b482664884f00593cbd6a1b7592804c5ffdc592fd07cccca466',0.0,3000.0);
INSERT INTO "segments" VALUES(16,'cdb0a8f6affb443816782483d1e981e3b553ea89e761fe7462457755fa455687',0.0,3000.0);
INSERT INTO "segments" VALUES(17,'4f2507313cc2b4c8117206e3899cb7d4e15cf84d89423fb91ae1bcd5d6ed1a51',0.0,3000.0);
INSERT INTO "segments" VALUES(18,'ddfa8c6c84340e6119f9fba83b0065e3b723142cf3a0ab5c5b94a9ad75d61c30',0.0,3000.0);
INSERT INTO "segments" VALUES(19,'d4e73eec727a89cbd3a308d38b86705e8cbc832a689c32c06aaab42cc5bc99c3',0.0,3000.0);
INSERT INTO "segments" VALUES(20,'1cc70a12e7634fe8dc634491d28b0cdbc4981853235240a666af38ac64b1dbca',0.0,3000.0);
INSERT INTO "segments" VALUES(21,'276a9303ee7789270d3e0c2e23b024d841adc580d28717f14b12a51b063e22fa',0.0,3000.0);
INSERT INTO "segments" VALUES(22,'819f6c9f8f5c699a10a6c264675e476cfea5c59fc6c7187bde212d2baf8f1726',0.0,3000.0);
INSERT INTO "segments" VALUES(23,'21137391120cf0dd591adff92f6bbbdb1fe9e465b334472e8a455b13f2b34fe8',0.0,3000.0);
INSERT INTO "segments" VALUES(24,'26d3ba8f41c23fa4dc1ce5fb13b97310e57e672f238ac2845056438f615298ec',0.0,3000.0);
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
);
INSERT INTO "settings" VALUES('secret','"example"');
INSERT INTO "settings" VALUES('copies','["games.csv", "gaze.csv", "responses.csv", "runs.csv"]');
INSERT INTO "settings" VALUES('withdrawals','1');
INSERT INTO "settings" VALUES('video_folder','{"from_study": "../videos", "absolute": "/lab/videos"}');
INSERT INTO "settings" VALUES('columns','[]');
INSERT INTO "settings" VALUES('values','[]');
INSERT INTO "settings" VALUES('where','[]');
INSERT INTO "settings" VALUES('coding','{"rule": "lages-2016", "min_degrees": null, "length_ms": null, "target_degrees": null, "face": "largest"}');
INSERT INTO "settings" VALUES('mirrored','null');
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
INSERT INTO "steps" VALUES(1,0,'consent','{"text": ["You will play several short games of hide-and-seek and several sessions at a pair of slot machines. It takes about 20 minutes.", "Your choices and how long they take are stored on the research team''s computer. The camera is not used.", "Taking part is voluntary. You can leave at any time without giving a reason, and have your answers erased."], "pay": {"currency": "\u20ac", "base_pay": 5.0, "pay_per_correct": 0.01}}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "agreed": true}','{}',0);
INSERT INTO "steps" VALUES(1,1,'framing','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,2,'game','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 1}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,3,'trial','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 1, "trial": 1}','{"game": 1, "condition": "social", "opponent": "0-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.7151445911784859, "opponent_choice": 0}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 782.0}','{"choice": 0, "opponent_choice": 0, "rt_ms": 782.0, "correct": true, "paid": true}',0);
INSERT INTO "steps" VALUES(1,4,'trial','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 1, "trial": 2}','{"game": 1, "condition": "social", "opponent": "0-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.8505353525999083, "opponent_choice": 0}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 461.0}','{"choice": 0, "opponent_choice": 0, "rt_ms": 461.0, "correct": true, "paid": true}',0);
INSERT INTO "steps" VALUES(1,5,'total','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 1}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,6,'game','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 2}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,7,'trial','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 2, "trial": 1}','{"game": 2, "condition": "social", "opponent": "RB", "stake": 2, "parameters": {"p_one": 0.35}, "draw": 0.10926819672385268, "opponent_choice": 1}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 707.0}','{"choice": 0, "opponent_choice": 1, "rt_ms": 707.0, "correct": false, "paid": true}',0);
INSERT INTO "steps" VALUES(1,8,'trial','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 2, "trial": 2}','{"game": 2, "condition": "social", "opponent": "RB", "stake": 2, "parameters": {"p_one": 0.35}, "draw": 0.41960136854947305, "opponent_choice": 0}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 1, "rt_ms": 683.0}','{"choice": 1, "opponent_choice": 0, "rt_ms": 683.0, "correct": false, "paid": true}',0);
INSERT INTO "steps" VALUES(1,9,'total','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 2}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,10,'game','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 3}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,11,'trial','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 3, "trial": 1}','{"game": 3, "condition": "social", "opponent": "2-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.8423715579060947, "opponent_choice": 0}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 1, "rt_ms": 414.0}','{"choice": 1, "opponent_choice": 0, "rt_ms": 414.0, "correct": false, "paid": true}',0);
INSERT INTO "steps" VALUES(1,12,'trial','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 3, "trial": 2}','{"game": 3, "condition": "social", "opponent": "2-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.13276345604426876, "opponent_choice": 1}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 699.0}','{"choice": 0, "opponent_choice": 1, "rt_ms": 699.0, "correct": false, "paid": true}',0);
INSERT INTO "steps" VALUES(1,13,'total','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 3}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,14,'game','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 4}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,15,'trial','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 4, "trial": 1}','{"game": 4, "condition": "social", "opponent": "1-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.6735973293246627, "opponent_choice": 0}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 599.0}','{"choice": 0, "opponent_choice": 0, "rt_ms": 599.0, "correct": true, "paid": true}',0);
INSERT INTO "steps" VALUES(1,16,'trial','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 4, "trial": 2}','{"game": 4, "condition": "social", "opponent": "1-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.8292669549141014, "opponent_choice": 1}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 1, "rt_ms": 822.0}','{"choice": 1, "opponent_choice": 1, "rt_ms": 822.0, "correct": true, "paid": true}',0);
INSERT INTO "steps" VALUES(1,17,'total','{"framing": "hide-and-seek", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 4}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,18,'framing','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,19,'game','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 1}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,20,'trial','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 1, "trial": 1}','{"game": 5, "condition": "non-social", "opponent": "1-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.13205743657181035, "opponent_choice": 1}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 656.0}','{"choice": 0, "opponent_choice": 1, "rt_ms": 656.0, "correct": false, "paid": true}',0);
INSERT INTO "steps" VALUES(1,21,'trial','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 1, "trial": 2}','{"game": 5, "condition": "non-social", "opponent": "1-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.13036494342266314, "opponent_choice": 1}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 1, "rt_ms": 434.0}','{"choice": 1, "opponent_choice": 1, "rt_ms": 434.0, "correct": true, "paid": true}',0);
INSERT INTO "steps" VALUES(1,22,'total','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 1}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,23,'game','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 2}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,24,'trial','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 2, "trial": 1}','{"game": 6, "condition": "non-social", "opponent": "RB", "stake": 2, "parameters": {"p_one": 0.65}, "draw": 0.18672375298333954, "opponent_choice": 1}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 525.0}','{"choice": 0, "opponent_choice": 1, "rt_ms": 525.0, "correct": false, "paid": true}',0);
INSERT INTO "steps" VALUES(1,25,'trial','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 2, "trial": 2}','{"game": 6, "condition": "non-social", "opponent": "RB", "stake": 2, "parameters": {"p_one": 0.65}, "draw": 0.3616031499577371, "opponent_choice": 1}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 222.0}','{"choice": 0, "opponent_choice": 1, "rt_ms": 222.0, "correct": false, "paid": true}',0);
INSERT INTO "steps" VALUES(1,26,'total','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 2}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,27,'game','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 3}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,28,'trial','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 3, "trial": 1}','{"game": 7, "condition": "non-social", "opponent": "0-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.8751838514278201, "opponent_choice": 0}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 865.0}','{"choice": 0, "opponent_choice": 0, "rt_ms": 865.0, "correct": true, "paid": true}',0);
INSERT INTO "steps" VALUES(1,29,'trial','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 3, "trial": 2}','{"game": 7, "condition": "non-social", "opponent": "0-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.7834350865795053, "opponent_choice": 0}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 590.0}','{"choice": 0, "opponent_choice": 0, "rt_ms": 590.0, "correct": true, "paid": true}',0);
INSERT INTO "steps" VALUES(1,30,'total','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 3}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,31,'game','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 4}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,32,'trial','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 4, "trial": 1}','{"game": 8, "condition": "non-social", "opponent": "2-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.027581794014165495, "opponent_choice": 1}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 632.0}','{"choice": 0, "opponent_choice": 1, "rt_ms": 632.0, "correct": false, "paid": true}',0);
INSERT INTO "steps" VALUES(1,33,'trial','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 4, "trial": 2}','{"game": 8, "condition": "non-social", "opponent": "2-ToM", "stake": 2, "parameters": {"log_volatility": -2.0, "log_temperature": -1.0}, "draw": 0.3090533568147201, "opponent_choice": 0}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "choice": 0, "rt_ms": 740.0}','{"choice": 0, "opponent_choice": 0, "rt_ms": 740.0, "correct": true, "paid": true}',0);
INSERT INTO "steps" VALUES(1,34,'total','{"framing": "casino", "n_games": 4, "n_trials": 2, "deadline_ms": 1300, "feedback_ms": 1000, "pause_ms": 300, "number": 4}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}}','{}',0);
INSERT INTO "steps" VALUES(1,35,'questions','{"questions": {"strategy": "Did you follow a strategy? Please describe it.", "impressions": "Did you notice any difference between the players, or between the machines?"}}','{}','{"page": {"visit": "", "pauses": 0, "width_px": null, "height_px": null}, "replies": {}}','{}',0);
INSERT INTO "steps" VALUES(1,36,'debriefing','{"text": ["The other players were computer programs, and the same programs ran the slot machines. One simply favoured a side. The others learned from your choices, and some reasoned about what you expected of them.", "We did not say so beforehand because the study asks whether people reason differently when they believe that they face another mind."], "pay": {"currency": "\u20ac", "base_pay": 5.0, "pay_per_correct": 0.01}}','{}',NULL,NULL,0);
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
INSERT INTO "tracks" VALUES(6,'d4e73eec727a89cbd3a308d38b86705e8cbc832a689c32c06aaab42cc5bc99c3',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3830302E302C2D362E302C312E322C2D32382E335D2C5B3830302E302C313136362E372C392E312C312E312C2D32372E365D2C5B313330302E302C333030302E302C392E302C312E332C2D32352E395D5D2C5B5B3737332E332C31352E30342C312E30322C22222C302C315D2C5B313137332E332C2D302E32322C302E36312C22222C312C325D5D2C5B5D2C5B302E3534372C302E3432352C302E3337385D2C22222C22225D0A00000000F9C58D3C5555054203C68F3C55558542EDC5913C0000C842F0C5933C55550543ECC5953CABAA2643F1C5963C00004843EAC5983C55556943DDC59A3C55558543D3C59B3C00009643DCC59D3CABAAA643DDC59E3C5555B743E4C5A03C0000C843F1C5A13CABAAD843FFC5A23C5555E943F7C5A33C0000FA43FFC5A53C5555054408C6A63CABAA0D440CC6A73C00001644FDC5A83C55551E4405C6A93CABAA264401C6AA3C00002F4402C6AB3C5555374404C6AB3CABAA3F4404C6AC3C00004844CA3FA03C5555504486484B3CABAA584486484B3C0000614486484B3C555569448348403CABAA71448348403C00007A448F48453CAB2A81448448473C5555854489484A3C008089449C484C3CABAA8D449C484F3C55D59144007E007E00009644007E007EAB2A9A44007E007E55559E44007E007E0080A24485486D3CABAAA64485486D3C55D5AA4485486D3C0000AF4485486D3CAB2AB34485486D3C5555B74481486F3C0080BB447F486F3CABAABF447E48703C55D5C3448548773C0000C8447F487F3CAB2ACC448548873C5555D04480488F3C0080D4448648963CABAAD8447C489E3C55D5DC448548A53C0000E1447F48AC3CAB2AE5448248B33C5555E9448048BA3C0080ED448A48C13CABAAF1448748C83C55D5F5448E48CF3C0000FA448E48D63CAB2AFE449648DD3CAB2A01458C48E43C004003459048EB3C555505458748F13CAB6A07458C48F83C008009458248FF3C55950B458448063DABAA0D4582480C3D00C00F457A48133D55D511457948193DABEA13457048203D000016457248273D5515184575482D3DAB2A1A457948343D00401C457A483B3D55551E458248423DAB6A20458D48493D008022458D484F3D559524458E48563DABAA264591485D3D00C028458948633D55D52A4584486A3DABEA2C458348703D00002F458748773D5515314588487E3DAB2A33458C48843D0040354588488B3D555537459148923DAB6A39458948973D');
INSERT INTO "tracks" VALUES(8,'1cc70a12e7634fe8dc634491d28b0cdbc4981853235240a666af38ac64b1dbca',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3433332E332C2D342E372C302E392C2D32382E385D2C5B3433332E332C313333332E332C2D31372E392C302E392C2D32332E325D2C5B313333332E332C333030302E302C2D342E352C312E302C2D32382E395D5D2C5B5B3430362E372C2D31332E34332C302E372C22222C302C315D2C5B313330362E372C31332E30372C302E37332C22222C312C325D5D2C5B5D2C5B302E3534352C302E3432352C302E3337395D2C22222C22225D0A00000000A9C4383B55550542ACC43B3B55558542AFC43E3B0000C842B2C4403B55550543B3C4433BABAA2643C5C4463B00004843B9C4483B55556943C2C44A3B55558543C1C44D3B00009643C3C44F3BABAAA643B5C4513B5555B743B6C4533B0000C843ADC4553BABAAD84387CC433B5555E94387CC433B0000FA4387CC433B5555054487CC403BABAA0D4487CC3D3B0000164482CC403B55551E447FCC443BABAA26447DCC473B00002F4480CC4B3B555537447ECC4E3BABAA3F447FCC513B0000484481CC553B5555504482CC583BABAA58447ECC5A3B000061447BCC5D3B555569447ACC603BABAA71447BCC623B00007A4476CC653BAB2A814476CC683B5555854477CC6A3B0080894478CC6C3BABAA8D4475CC6E3B55D5914474CC703B0000964476CC723BAB2A9A4476CC743B55559E4477CC763B0080A24472CC783BABAAA644E0C9893B55D5AA44B7C4533B0000AF44B7C4533BAB2AB344B7C4533B5555B744B8C4493B0080BB44ACC4553BABAABF44B8C4653B55D5C344B8C4723B0000C844C5C47E3BAB2ACC44C6C48A3B5555D044B0C4953B0080D4449DC4A13BABAAD844A7C4AD3B55D5DC44A0C4B83B0000E14496C4C33BAB2AE54491C4CF3B5555E94492C4DA3B0080ED4496C4E63BABAAF14485C4F13B55D5F54492C4FC3B0000FA4496C4043CAB2AFE4488C4093CAB2A014598C40E3C004003458EC4133C5555054598C4193CAB6A074593C41E3C008009458FC4233C55950B4588C4283CABAA0D4583C42D3C00C00F4575C4323C55D5114564C4373CABEA134564C43C3C0000164561C4413C5515184561C4463CAB2A1A4569C44B3C00401C4558C44F3C55551E456CC4543CAB6A204560C4593C0080224563C45E3C5595244569C4633CABAA26456FC4673C00C0284562C46C3C55D52A456CC4713CABEA2C456BC4763C00002F4576C47A3C551531456AC47F3CAB2A33456AC4843C0040354567C4883C5555374568C48D3CAB6A394568C48D3C');
INSERT INTO "tracks" VALUES(9,'276a9303ee7789270d3e0c2e23b024d841adc580d28717f14b12a51b063e22fa',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3533332E332C2D352E382C302E382C2D32372E315D2C5B3533332E332C333030302E302C342E322C302E382C2D32372E315D5D2C5B5B3530362E372C392E37342C302E35372C22222C302C315D5D2C5B5D2C5B302E3535322C302E3432332C302E3337375D2C22222C22225D0A00000000AEC5693A555505429CC5693A55558542B9C56A3A0000C842B5C56B3A55550543B1C56B3AABAA2643B9C56C3A00004843BFC56C3A55556943C9C56C3A55558543BEC56C3A00009643D8C56C3AABAAA643D9C56C3A5555B743DEC56B3A0000C843DDC56B3AABAAD843D9C56A3A5555E943EEC56A3A0000FA43C4C5693A555505441B3F203AABAA0D44F243F73900001644F243F13955551E44F143EB39ABAA2644DD43F23900002F44F043F83955553744FA43FE39ABAA3F44FE43043A000048440744093A55555044EB430F3AABAA5844F143143A00006144D643193A55556944E0431E3AABAA71440844233A00007A440E44283AAB2A81441E442D3A555585442A44323A008089441D44363AABAA8D4427443A3A55D5914421443E3A000096442544423AAB2A9A442244463A55559E441F444A3A0080A2441C444D3AABAAA6441944513A55D5AA441B44553A0000AF442244583AAB2AB34425445B3A5555B74427445F3A0080BB442044623AABAABF442E44653A55D5C3443344683A0000C8442E446B3AAB2ACC443C446E3A5555D0444144713A0080D4444544743AABAAD8443844773A55D5DC4431447A3A0000E1442E447C3AAB2AE54433447F3A5555E9441744813A0080ED442E44833AABAAF1443844863A55D5F5445344883A0000FA4456448A3AAB2AFE4468448C3AAB2A014577448E3A004003456D44903A555505456A44913AAB6A07456B44933A008009458944943A55950B458E44953AABAA0D459C44963A00C00F459744973A55D51145A344983AABEA1345A344993A00001645AA44993A55151845AD449A3AAB2A1A45B9449A3A00401C45B8449B3A55551E45C9449B3AAB6A2045BD449B3A00802245CB449B3A55952445BF449B3AABAA2645C444A73A00C02845C544B43A55D52A45D544C03AABEA2C45CD44CC3A00002F45B944D93A55153145C744E43AAB2A3345C544EF3A00403545CD44FA3A55553745CF44053BAB6A39450845103B');
INSERT INTO "tracks" VALUES(10,'21137391120cf0dd591adff92f6bbbdb1fe9e465b334472e8a455b13f2b34fe8',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3733332E332C362E302C302E382C2D32362E305D2C5B3733332E332C313036362E372C2D352E312C302E372C2D32382E305D2C5B313230302E302C333030302E302C2D352E342C302E372C2D32382E325D5D2C5B5B3730362E372C2D31302E36352C302E362C22222C302C315D2C5B313037332E332C2D302E332C302E34372C22222C312C325D5D2C5B5D2C5B302E3535312C302E3432342C302E3337375D2C22222C22225D0A000000000046373A555505420346373A555585420846373A0000C8420C46373A555505430846373AABAA26430C46373A000048430B46363A555569430C46363A555585430B46353A000096431246353AABAAA6430F46343A5555B7431646333A0000C8431846323AABAAD8431B46313A5555E9430446303A0000FA43FC452F3A55550544EF452E3AABAA0D44ED452C3A00001644DE452B3A55551E44DC45283AABAA2644D645263A00002F44D645263A55553744D2C46239ABAA3F44D2C4623900004844D2C4623955555044CFC44539ABAA5844EDC448390000614411C54B39555569440DC54E39ABAA714422C5513900007A442DC55239AB2A814412C5543955558544007E007E00808944007E007EABAA8D44007E007E55D59144007E007E000096445DC54839AB2A9A445DC5483955559E445DC548390080A2445DC54839ABAAA6445DC5483955D5AA445FC53E390000AF4460C53B39AB2AB34461C537395555B74448C53E390080BB444CC54539ABAABF444BC54B3955D5C34454C552390000C8444EC55839AB2ACC4456C55E395555D0445AC564390080D44462C56A39ABAAD84459C5703955D5DC445AC575390000E14467C57B39AB2AE54474C580395555E94482C585390080ED4479C58A39ABAAF14482C58E3955D5F5448BC592390000FA4491C59639AB2AFE4484C59A39AB2A014589C59E390040034581C5A1395555054580C5A539AB6A074583C5A8390080094584C5AB3955950B4585C5AE39ABAA0D457DC5B03900C00F4586C5B33955D511457CC5B539ABEA13457DC5B8390000164575C5BA395515184573C5BC39AB2A1A4571C5BE3900401C456EC5C03955551E456AC5C239AB6A20456FC5C3390080224572C5C5395595244577C5C639ABAA26457EC5C83900C028457BC5C93955D52A455DC5CA39ABEA2C455CC5CB3900002F4554C5CC395515314545C5CD39AB2A33453CC5CE39004035452DC5CF395555374525C5CF39AB6A394535C5CF39');
INSERT INTO "tracks" VALUES(11,'2d7f5b3b1e2aa8936b37638d2d14d311e06088e073b4fe712302216211364b8b',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3533332E332C2D342E352C302E382C2D32372E395D2C5B3533332E332C3930302E302C2D31382E352C302E372C2D32362E325D2C5B313033332E332C313530302E302C2D31382E342C302E372C2D32372E355D2C5B313530302E302C333030302E302C2D352E322C302E372C2D32392E305D5D2C5B5B3530362E372C2D31332E39322C302E36322C22222C302C315D2C5B3837332E332C302E30352C302E34342C22222C312C325D2C5B313437332E332C31332E30362C302E36312C22222C322C335D5D2C5B5D2C5B302E35352C302E3431352C302E3432345D2C22222C22225D0A000000007EC4F7395555054263C4F939555585427AC4FB390000C84278C4FD395555054373C4FF39ABAA264376C4013A0000484380C4033A555569438DC4053A5555854385C4063A000096438EC4083AABAAA6439AC4093A5555B743A4C40A3A0000C843A5C40C3AABAAD8439DC40D3A5555E94395C40E3A0000FA4381C40E3A555505446ACAF339ABAA0D449BCC9F39000016449BCC9F3955551E449BCC9F39ABAA26449BCC913900002F44A0CC9239555537449FCC9339ABAA3F44A1CC943900004844A1CC953955555044A0CC9539ABAA5844A0CC963900006144007E007E55556944007E007EABAA7144007E007E00007A44007E007EAB2A81449ECC8239555585449ECC8239008089449ECC8239ABAA8D449ECC823955D591449ECC8239000096449ECC7B39AB2A9A449ECC783955559E449ECC75390080A24499CC7839ABAAA6449FCC7D3955D5AA4498CC82390000AF4495CC8739AB2AB34491CC8B395555B74491CC8F390080BB4433C55339ABAABF4433C5533955D5C34434C54E390000C84435C54939AB2ACC443AC54E395555D04435C553390080D44438C55839ABAAD84439C55C3955D5DC4444C561390000E1443BC56539AB2AE5443DC569395555E9444BC56D390080ED4430C57139ABAAF1443AC5743955D5F54426C578390000FA4432C57B39AB2AFE442EC57E39AB2A01452BC581390040034520C584395555054515C58739AB6A07450EC58939008009451DC58C3955950B4518C58E39ABAA0D4521C5903900C00F451CC5933955D5114537C59539ABEA13453CC597390000164547C59939551518453CC59B39AB2A1A454EC59C3900401C454CC59E3955551E453FC5A039AB6A204546C5A1390080224559C5A339559524456AC5A439ABAA264569C5A53900C028456BC5A63955D52A4580C5A739ABEA2C4593C5A83900002F4591C5A8395515314583C5B539AB2A334593C5C1390040354582C5CF39555537456BC5DD39AB6A39456BC5DD39');
INSERT INTO "tracks" VALUES(12,'ddfa8c6c84340e6119f9fba83b0065e3b723142cf3a0ab5c5b94a9ad75d61c30',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3933332E332C2D342E372C302E392C2D32372E315D2C5B3933332E332C313330302E302C2D31372E302C302E392C2D32362E335D2C5B313433332E332C333030302E302C2D31362E372C312E302C2D32382E315D5D2C5B5B3930362E372C2D31322E32382C302E36382C22222C302C315D2C5B313237332E332C302E34332C302E35372C22626C696E6B222C312C325D5D2C5B5D2C5B302E3434382C302E3430392C302E3336365D2C22222C22225D0A00000000B4C4003B55550542A5C4033B55558542C7C4063B0000C842C0C4093B55550543C3C40B3BABAA2643B3C40D3B00004843B4C4103B55556943A4C4123B555585438AC4143B0000964398C4163BABAAA643A3C4183B5555B743A5C41A3B0000C843A7C41C3BABAAD843A8C41D3B5555E943A1C41F3B0000FA43A6C4213B55550544A5C4223BABAA0D44A3C4243B00001644A7C4253B55551E44A6C4263BABAA2644A4C4273B00002F44AAC4293B55553744AFC42A3BABAA3F44AEC42B3B00004844AEC42C3B55555044C4C42D3BABAA5844C2C42E3B00006144C2C42E3B5555694443CCF13AABAA714443CCF13A00007A4443CCF13AAB2A814443CCE73A555585443DCCEC3A008089443FCCF03AABAA8D443BCCF43A55D5914439CCF93A0000964438CCFD3AAB2A9A4443CC013B55559E444ECC063B0080A244007E007EABAAA644007E007E55D5AA44007E007E0000AF44007E007EAB2AB34432CC653B5555B74432CC663B0080BB4432CC663BABAABF4432CC663B55D5C34431CC693B0000C8442DCC743BAB2ACC4434CC813B5555D0442DCC8C3B0080D44432CC983BABAAD84433CCA43B55D5DC4432CCAF3B0000E14431CCBA3BAB2AE54432CCC53B5555E94435CCD03B0080ED4433CCDB3BABAAF14431CCE63B55D5F5442FCCF03B0000FA442FCCFB3BAB2AFE4432CC033CAB2A01452FCC093C0040034531CC0F3C5555054530CC143CAB6A07452ECC193C008009452BCC1F3C55950B4529CC243CABAA0D4529CC293C00C00F452CCC2E3C55D511452ACC333CABEA13452DCC383C000016452FCC3E3C551518452ECC423CAB2A1A452ECC473C00401C452CCC4C3C55551E452ECC513CAB6A204528CC563C0080224520CC5A3C559524451FCC5F3CABAA26451CCC643C00C0284525CC693C55D52A451FCC6D3CABEA2C4528CC723C00002F452ACC773C551531452CCC7B3CAB2A33452CCC803C004035452CCC843C555537452ECC893CAB6A39452DCC8D3C');
INSERT INTO "tracks" VALUES(13,'26d3ba8f41c23fa4dc1ce5fb13b97310e57e672f238ac2845056438f615298ec',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C313636362E372C2D342E342C302E372C2D32372E355D2C5B313636362E372C323436362E372C2D31372E372C302E382C2D32342E385D2C5B323436362E372C333030302E302C2D352E302C302E382C2D32372E325D5D2C5B5B313634302E302C2D31332E34392C302E36342C22222C302C315D2C5B323434302E302C31322E39352C302E36342C22222C312C325D5D2C5B5D2C5B302E3534352C302E3432352C302E3337375D2C22222C22225D0A0000000099C4EA3955550542A2C4EA3955558542A1C4EB390000C842AFC4EC3955550543AFC4EC39ABAA2643ADC4ED3900004843B8C4ED3955556943B6C4ED3955558543B6C4ED39000096439EC4ED39ABAAA643A1C4ED395555B743A6C4EC390000C843A1C4EC39ABAAD84391C4EB395555E9438BC4EB390000FA4386C4EA39555505449BC4E939ABAA0D447DC4E839000016447CC4E63955551E4471C4E539ABAA26447CC4E33900002F4468C4E2395555374476C4E039ABAA3F4477C4DE390000484478C4DC39555550446EC4D939ABAA584475C4D7390000614478C4D4395555694464C4D239ABAA71445BC4CF3900007A4456C4CC39AB2A814457C4C9395555854462C4C6390080894457C4C339ABAA8D445AC4BF3955D591445FC4BC39000096445CC4B839AB2A9A4462C4B43955559E4459C4B1390080A24468C4AD39ABAAA6444BC4A93955D5AA4451C4A5390000AF443FC4A139AB2AB34438C49D395555B74430C499390080BB4431C49439ABAABF442DC4903955D5C34431C48B390000C84424C48739AB2ACC4429C482395555D044E5C6C6390080D4446BCC0C3AABAAD8446BCC0C3A55D5DC446BCC0C3A0000E1446ACC073AAB2AE54471CC0C3A5555E94469CC113A0080ED4471CC153AABAAF14470CC1A3A55D5F54470CC1F3A0000FA446CCC233AAB2AFE446CCC283AAB2A01456BCC2C3A0040034566CC303A5555054569CC343AAB6A074569CC383A008009456BCC3C3A55950B4567CC403AABAA0D456ECC433A00C00F456CCC473A55D5114572CC4A3AABEA134568CC4E3A0000164572CC513A5515184574CC543AAB2A1A459EC97B3A00401C45E0C4603A55551E45E0C4603AAB6A2045E0C4603A00802245DDC4583A55952445DBC4663AABAA2645E0C4723A00C02845EEC47D3A55D52A4523C5883AABEA2C4551C5943A00002F4524C5A13A5515314513C5AC3AAB2A334501C5B83A00403545EEC4C33A55553745FAC4CD3AAB6A394503C5D73A');
INSERT INTO "tracks" VALUES(14,'819f6c9f8f5c699a10a6c264675e476cfea5c59fc6c7187bde212d2baf8f1726',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3536362E372C2D342E392C302E392C2D32372E325D2C5B3536362E372C333030302E302C352E382C302E392C2D32382E345D5D2C5B5B3534302E302C31302E32352C302E372C22222C302C315D5D2C5B5D2C5B302E3534342C302E3432332C302E3337385D2C22222C22225D0A00000000DAC4533B55550542D4C4543B55558542D4C4563B0000C842D4C4573B55550543D3C4583BABAA2643D6C4593B00004843D2C45A3B55556943E7C45A3B55558543E9C45B3B00009643EBC45B3BABAAA643EBC45C3B5555B743EDC45C3B0000C843EEC45C3BABAAD843F2C45C3B5555E943E6C45C3B0000FA43E9C45C3B55550544E8C45C3BABAA0D444640183B000016446045D03A55551E446045D03AABAA26446045D03A00002F445945B93A55553744A145BE3AABAA3F447745C53A000048449445CB3A555550448F45D23AABAA5844A745D83A000061449845DE3A555569448E45E43AABAA71449045EA3A00007A449645F03AAB2A8144A245F53A555585448C45FB3A00808944A545003BABAA8D44AF45053B55D59144B7450A3B00009644AF45103BAB2A9A44AF45143B55559E44BA45183B0080A244BD451C3BABAAA644A745213B55D5AA44BE45243B0000AF44C045283BAB2AB344C2452C3B5555B744BB452F3B0080BB44C845323BABAABF44D045353B55D5C344DA45383B0000C844D7453B3BAB2ACC44C1453D3B5555D044C445403B0080D444BA45423BABAAD844B445453B55D5DC44BD45473B0000E144C845483BAB2AE544D9454A3B5555E944DA454C3B0080ED44DA454D3BABAAF144DE454F3B55D5F544DF45503B0000FA44DA45513BAB2AFE44E545523BAB2A0145E745533B00400345F245533B55550545F745543BAB6A0745F345553B00800945F145553B55950B45F045553BABAA0D45ED45563B00C00F45ED45563B55D51145EE45563BABEA1345ED45563B00001645EF45563B55151845E445553BAB2A1A45C745553B00401C45B745543B55551E459E45543BAB6A2045C545533B00802245B645523B55952445B145513BABAA2645B045503B00C02845B9454F3B55D52A45C8455E3BABEA2C45CE456D3B00002F45E6457D3B55153145D1458C3BAB2A3345C0459B3B00403545E245AB3B55553745F845BB3BAB6A3945F845BB3B');
INSERT INTO "tracks" VALUES(15,'d548d168c6081b482664884f00593cbd6a1b7592804c5ffdc592fd07cccca466',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3333332E332C2D342E352C302E372C2D32362E315D2C5B3436362E372C3933332E332C2D342E312C302E362C2D32352E395D2C5B3933332E332C333030302E302C2D382E342C302E372C2D32362E335D5D2C5B5B3334302E302C302E36342C302E34352C22222C302C315D2C5B3930362E372C2D342E33322C302E33392C22222C312C325D5D2C5B5D2C5B302E3434362C302E3430362C302E3336355D2C22222C22225D0A0000000068C49B395555054263C49A395555854277C499390000C84280C49839555505438BC49739ABAA264392C49639000048438DC49439555569439AC4933955558543B0C4913900009643B5C48F39ABAAA643007E007E5555B743007E007E0000C843007E007EABAAD843007E007E5555E9431BC437390000FA431BC43739555505441BC43739ABAA0D441BC43739000016441BC4373955551E441EC42539ABAA26441FC4203900002F4420C419395555374415C41C39ABAA3F441EC41F390000484428C422395555504439C42539ABAA584447C427390000614407C42A39555569442BC82F39ABAA71442BC82F3900007A442BC82F39AB2A81442CC82A39555585441AC83539008089443BC83F39ABAA8D4433C8453955D591443DC84C39000096443AC85239AB2A9A4444C8583955559E4438C85D390080A24439C86339ABAAA6443BC8693955D5AA443BC86E390000AF443DC87339AB2AB3443CC878395555B74440C87D390080BB444CC88239ABAABF4442C8873955D5C3444CC88C390000C8444AC89039AB2ACC4446C894395555D0443AC898390080D44431C89C39ABAAD84436C8A03955D5DC4439C8A4390000E1443CC8A739AB2AE5443CC8AB395555E94442C8AE390080ED4444C8B139ABAAF14443C8B43955D5F5443CC8B7390000FA443AC8B939AB2AFE4442C8BC39AB2A01453EC8BE390040034537C8C1395555054535C8C339AB6A074532C8C5390080094539C8C73955950B4539C8C939ABAA0D453DC8D63900C00F4537C8E33955D5114531C8EF39ABEA13452BC8FC390000164527C8083A551518452AC8153AAB2A1A451EC8213A00401C4525C82D3A55551E451BC8383AAB6A20451FC8433A0080224523C84F3A5595244521C85A3AABAA264528C8663A00C0284528C8663A55D52A4523C87C3AABEA2C4529C8873A00002F4525C8923A551531452DC89D3AAB2A33452EC8A73A0040354536C8B13A5555374539C8BB3AAB6A394547C8C63A');
INSERT INTO "tracks" VALUES(16,'f7590eb1f596c4baf5eed445b6963affc5aa77581a9d1c4e89de9367f5c4844e',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3436362E372C2D352E322C302E392C2D32382E345D2C5B3436362E372C333030302E302C2D31362E372C302E392C2D32352E355D5D2C5B5B3434302E302C2D31312E35352C302E36352C22222C302C315D5D2C5B5D2C5B302E3434382C302E3430382C302E3336365D2C22222C22225D0A0000000064C5FD3A5555054251C5FF3A5555854239C5023B0000C8421BC5043B555505430FC5053BABAA264333C5083B0000484319C50B3B5555694327C50D3B5555854332C50F3B0000964340C5113BABAAA6432EC5123B5555B74329C5143B0000C84326C5163BABAAD84346C5173B5555E94303C9193B0000FA4334CCE43A5555054434CCE43AABAA0D4434CCE43A0000164435CCD93A55551E442CCCDE3AABAA26442CCCE33A00002F4430CCE93A555537442DCCEE3AABAA3F442ECCF23A000048442FCCF73A555550442ECCFC3AABAA584429CC013B0000614426CC053B5555694424CC093BABAA714426CC0D3B00007A4427CC113BAB2A81442CCC153B555585442FCC193B008089442ECC1D3BABAA8D442DCC203B55D591442CCC233B000096442CCC263BAB2A9A442ACC293B55559E442ACC2C3B0080A24429CC2F3BABAAA64427CC323B55D5AA4427CC353B0000AF442BCC373BAB2AB3442CCC3A3B5555B7442ECC3C3B0080BB4427CC3F3BABAABF4428CC413B55D5C34426CC443B0000C84423CC463BAB2ACC4421CC493B5555D04424CC553B0080D44423CC613BABAAD8441CCC6E3B55D5DC4422CC7B3B0000E14426CC873BAB2AE5442DCC933B5555E9442ECCA03B0080ED442CCCAC3BABAAF1442CCCB93B55D5F5442DCCC53B0000FA442ACCD13BAB2AFE442ECCDD3BAB2A014530CCE93B0040034532CCF53B5555054531CC013CAB6A07452ECC073C008009452DCC0D3C55950B4530CC123CABAA0D452DCC183C00C00F452ECC1E3C55D511452FCC243CABEA134532CC2A3C000016452DCC303C5515184536CC353CAB2A1A453BCC3A3C00401C4543CC3F3C55551E4547CC443CAB6A204542CC4A3C008022453FCC4F3C559524453ECC553CABAA264536CC5B3C00C0284536CC5B3C55D52A4536CC5B3CABEA2C4539CC6A3C00002F4536CC703C5515314536CC703CAB2A334536CC703C0040354532CC7E3C555537452FCC833CAB6A39452BCC873C');
INSERT INTO "tracks" VALUES(17,'4f2507313cc2b4c8117206e3899cb7d4e15cf84d89423fb91ae1bcd5d6ed1a51',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C313236362E372C2D342E352C312E302C2D32382E365D2C5B313236362E372C323130302E302C372E382C312E302C2D32392E335D2C5B323130302E302C333030302E302C2D342E352C312E312C2D32372E305D5D2C5B5B313234302E302C31322E34352C302E38332C22222C302C315D2C5B323037332E332C2D31322E33332C302E38322C22222C312C325D5D2C5B5D2C5B302E3435322C302E3430362C302E3336375D2C22222C22225D0A0000000057C41B3C5555054254C41C3C5555854253C41E3C0000C84254C41F3C555505434FC4213CABAA26434DC4223C000048436AC4233C555569436FC4253C5555854387C4263C0000964374C4273CABAAA6437DC4283C5555B74372C4293C0000C8436EC42A3CABAAD8436DC42B3C5555E94372C42C3C0000FA4378C42D3C5555054477C42E3CABAA0D446EC42F3C0000164479C42F3C55551E4481C4303CABAA264483C4313C00002F4481C4313C555537448AC4323CABAA3F4494C4323C000048448FC4323C5555504488C4333CABAA584489C4333C000061447EC4333C5555694460C4333CABAA714474C4333C00007A4488C4333CAB2A8144A7C4333C55558544A8C4333C00808944B0C4333CABAA8D44B1C4323C55D59144A7C4323C00009644A7C4323CAB2A9A44A7C4323C55559E44CC47903B0080A244CC47903BABAAA644CC47903B55D5AA44CC47903B0000AF44CC47873BAB2AB344CB477E3B5555B744C847863B0080BB44D9478E3BABAABF44CC47953B55D5C344D5479D3B0000C844CE47A43BAB2ACC44CB47AA3B5555D044B747B03B0080D444BA47B63BABAAD844BF47BC3B55D5DC44C247C23B0000E144CA47C73BAB2AE544D347CC3B5555E944CC47D13B0080ED44CC47D73BABAAF144C447DB3B55D5F544B847E03B0000FA44B347E63BAB2AFE44BF47EB3BAB2A0145D347EF3B00400345263F1A3C5555054589C4103CAB6A074589C4103C0080094589C4103C55950B4582C40C3CABAA0D457CC4133C00C00F4583C41B3C55D511457EC4223CABEA134581C4293C000016457FC4303C551518459BC4383CAB2A1A4589C43F3C00401C457EC4473C55551E4573C44E3CAB6A20457CC4563C008022457DC45D3C5595244588C4653CABAA264599C46D3C00C028457DC4733C55D52A458EC47C3CABEA2C4595C4833C00002F4580C48A3C551531459FC4923CAB2A334578C4993C004035458CC4A13C5555374572C4A83CAB6A394572C4A83C');
INSERT INTO "tracks" VALUES(18,'24c8f2a7aae4985c77b8b96f625036f6dbeb3a19fac11896925a19c6e1ed3cff',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3530302E302C2D352E312C302E392C2D32362E315D2C5B3530302E302C313233332E332C362E372C302E382C2D32362E305D2C5B313233332E332C333030302E302C2D342E362C312E302C2D32352E395D5D2C5B5B3437332E332C31312E37342C302E36372C22222C302C315D2C5B313230362E372C2D31312E35392C302E36332C22222C312C325D5D2C5B5D2C5B302E3534342C302E3431352C302E3432345D2C22222C22225D0A000000001EC5CE3A5555054206C5D03A555585422AC5D13A0000C8421BC5D33A5555054325C5D53AABAA264319C5D63A0000484324C5D73A5555694323C5D93A555585431CC5DA3A0000964321C5DB3AABAAA6431BC5DC3A5555B7431AC5DC3A0000C84318C5DD3AABAAD84313C5DE3A5555E94316C5DE3A0000FA431C44963A55550544A9465F3AABAA0D44A9465F3A00001644A746543A55551E44AA46593AABAA2644AB465E3A00002F44A946633A55553744AB46673AABAA3F44AB466C3A00004844AA46703A55555044AC46753AABAA5844AF46793A00006144B2467D3A55556944B246813AABAA7144B446853A00007A44B946893AAB2A8144BC468C3A55558544BA46903A00808944C446943AABAA8D44CC46973A55D59144DB469A3A00009644D7469E3AAB2A9A442636CE3A55559E44C3C4C63A0080A244C3C4C63AABAAA644C3C4C63A55D5AA44C1C4C13A0000AF44A4C4CD3AAB2AB344AEC4DA3A5555B744A6C4E73A0080BB44BDC4F53AABAABF44B0C4013B55D5C344B4C40E3B0000C844B9C41A3BAB2ACC44B9C4283B5555D044AEC4333B0080D444A4C43F3BABAAD8449DC44B3B55D5DC44A8C4573B0000E1449CC4633BAB2AE544A8C46F3B5555E944B0C47B3B0080ED44ADC4873BABAAF144AEC4933B55D5F5449FC49E3B0000FA44A4C4AA3BAB2AFE44ACC4B53BAB2A014599C4C13B0040034595C4CC3B5555054591C4D73BAB6A07459BC4E33B0080094588C4EE3B55950B458EC4F93BABAA0D4587C4023C00C00F4594C4083C55D5114579C40D3CABEA134578C4133C0000164570C4193C551518457DC41F3CAB2A1A4571C4253C00401C4557C42B3C55551E456BC4323CAB6A204553C4373C008022454FC43C3C5595244543C4413CABAA264536C4463C00C028455BC44C3C55D52A4557C4513CABEA2C4554C4563C00002F4561C45B3C551531456BC4603CAB2A33457AC4653C0040354575C46A3C555537457DC46F3CAB6A39457CC4733C');
INSERT INTO "tracks" VALUES(19,'38174cc7e62951beaeffdb381c1c6a46bb5c3836671ef184391ce2733dba06ac',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3833332E332C2D352E362C312E302C2D32382E345D2C5B3833332E332C313230302E302C372E342C302E392C2D32392E365D2C5B313333332E332C333030302E302C372E362C312E312C2D32372E345D5D2C5B5B3830362E372C31322E39352C302E38322C22222C302C315D2C5B313235362E372C302E342C302E35332C22222C312C325D5D2C5B5D2C5B302E3534372C302E3431352C302E3432375D2C22222C22225D0A00000000B3C5D53B55550542ADC5D73B555585429AC5D93B0000C8428EC5DC3B5555054388C5DE3BABAA26438EC5E03B0000484383C5E23B555569437FC5E43B5555854373C5E63B0000964387C5E83BABAAA6438AC5E93B5555B7438FC5EB3B0000C843A6C5EC3BABAAD84398C5EE3B5555E9438EC5EF3B0000FA4387C5F03B5555054488C5F13BABAA0D449AC5F23B00001644A0C5F33B55551E44ABC5F33BABAA2644CFC5F43B00002F44BBC5F53B55553744B9C5F53BABAA3F44A2C5F53B00004844A4C5F63B55555044653ACE3BABAA58445447413B000061445447413B555569445447413BABAA71444F472C3B00007A447847323BAB2A81447047383B5555854484473D3B008089447147423BABAA8D447A47473B55D5914452474C3B00009644007E007EAB2A9A44007E007E55559E44007E007E0080A244007E007EABAAA644A447943B55D5AA44A447943B0000AF44A447943BAB2AB344A447943B5555B744A447943B0080BB449D47993BABAABF449B479B3B55D5C34498479C3B0000C8449547AA3BAB2ACC44A247B83B5555D044A347C63B0080D4449147D53BABAAD8449647E23B55D5DC449F47F03B0000E144A847FD3BAB2AE544B347053C5555E9449C470D3C0080ED44A547143CABAAF14496471B3C55D5F5448E47223C0000FA449C47283CAB2AFE44A4472F3CAB2A0145B047353C00400345B3473B3C55550545AE47413CAB6A0745B247473C00800945AF474D3C55950B45AD47533CABAA0D45B247593C00C00F45A6475F3C55D51145A247653CABEA134598476B3C00001645A347713C551518459E47773CAB2A1A459E477D3C00401C459447833C55551E459D47893CAB6A204591478F3C008022458D47943C5595244585479A3CABAA264597479F3C00C02845A147A53C55D52A45B247AA3CABEA2C45BB47B03C00002F45BA47B53C55153145B747BA3CAB2A3345B847C03C00403545B147C53C55553745BB47CA3CAB6A3945B947D03C');
INSERT INTO "tracks" VALUES(20,'eb28564e3afcb3505d4d8c0302acbdaf33028fadf31b2eb2fdd32b702403c825',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C313136362E372C2D352E362C312E302C2D32372E365D2C5B313136362E372C333030302E302C352E342C312E312C2D32372E355D5D2C5B5B313134302E302C31302E392C302E36382C22222C302C315D5D2C5B5D2C5B302E3535322C302E3431362C302E34325D2C22222C22225D0A0000000094C5743B555505427CC5783B5555854296C57B3B0000C84299C57F3B55550543A0C5833BABAA26438BC5863B000048439AC58A3B555569439CC58D3B555585439EC5903B0000964391C5933BABAAA64395C5963B5555B7439EC5993B0000C843A0C59B3BABAAD8439AC59E3B5555E94398C5A03B0000FA439DC5A23B555505448FC5A53BABAA0D44A4C5A63B00001644ACC5A83B55551E44C2C5AA3BABAA2644D1C5AC3B00002F44D2C5AD3B55553744CBC5AF3BABAA3F44CAC5B03B00004844C9C5B23B55555044DFC5B33BABAA5844BFC5B43B00006144C7C5B63B55556944CAC5B73BABAA7144C0C5B83B00007A44A9C5B93BAB2A8144A9C5BA3B55558544B1C5BB3B00808944D7C5BC3BABAA8D44DDC5BC3B55D591440A45863B000096440A45863BAB2A9A440A45863B55559E440A45863B0080A2440945813BABAAA64409457C3B55D5AA4417458F3B0000AF442045A23BAB2AB3443645B23B5555B7444945C13B0080BB444345D03BABAABF444B45DE3B55D5C3444A45ED3B0000C8444445FB3BAB2ACC444B45043C5555D04457450A3C0080D4445F45113CABAAD8445945173C55D5DC4452451D3C0000E1445245233CAB2AE5444845293C5555E9444C452F3C0080ED444D45353CABAAF14461453A3C55D5F54463453F3C0000FA446C45453CAB2AFE4468454A3CAB2A014560454F3C004003455D45543C555505455F455A3CAB6A07457545603C008009455F45653C55950B455A456B3CABAA0D455545703C00C00F457145763C55D5114564457C3CABEA13456545823C000016456645873C551518457D458D3CAB2A1A457445933C00401C459745993C55551E4593459F3CAB6A20459745A53C008022459945AB3C559524459445B03CABAA26459445B63C00C028459045BC3C55D52A458945C23CABEA2C457D45C83C00002F458645CE3C551531457945D33CAB2A3345A245D83C004035458C45DE3C555537459145E33CAB6A39457B45E83C');
INSERT INTO "tracks" VALUES(21,'944bfb5146c42aa865fd059fad339e20bc57fd1f2b02bf7c00615d62558e59a5',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C313430302E302C2D342E372C302E392C2D32382E395D2C5B313430302E302C323430302E302C2D31362E362C302E392C2D32352E355D2C5B323430302E302C333030302E302C2D352E372C302E392C2D32392E355D5D2C5B5B313337332E332C2D31312E37382C302E36372C22222C302C315D2C5B323337332E332C31312E31322C302E36362C22222C312C325D5D2C5B5D2C5B302E3535312C302E3431342C302E3432335D2C22222C22225D0A00000000ABC40F3B55550542ABC4123B55558542ABC4153B0000C842AAC4183B55550543A9C41A3BABAA26439EC41D3B0000484397C41F3B5555694390C4223B5555854385C4243B0000964390C4263BABAAA64392C4293B5555B74395C42B3B0000C8439FC42D3BABAAD84398C42F3B5555E9439FC4313B0000FA439AC4333B555505449CC4343BABAA0D44A4C4363B00001644A8C4383B55551E44ABC4393BABAA2644B1C43B3B00002F44B7C43C3B55553744AFC43D3BABAA3F44B0C43E3B00004844A7C4403B55555044AEC4413BABAA5844B8C4423B00006144C2C4433B55556944C8C4433BABAA7144CCC4443B00007A44CFC4453BAB2A8144D9C4453B55558544DAC4463B00808944D9C4463BABAA8D44D5C4463B55D59144DEC4473B00009644D3C4473BAB2A9A44C6C4473B55559E44CDC4473B0080A244C7C4473BABAAA644C9C4473B55D5AA44C2C4463B0000AF4423CCD53AAB2AB34423CCD53A5555B74422CCD03A0080BB4422CCCB3AABAABF4426CCCF3A55D5C34426CCD33A0000C84428CCD73AAB2ACC4421CCDC3A5555D04422CCE03A0080D44420CCE43AABAAD8441CCCE83A55D5DC4422CCEB3A0000E14424CCEE3AAB2AE54428CCF23A5555E94428CCF53A0080ED4427CCF83AABAAF1442CCCFB3A55D5F5442CCCFE3A0000FA442CCC013BAB2AFE442ACC043BAB2A01452CCC063B004003452BCC093B555505452BCC0C3BAB6A074528CC0E3B008009452ECC103B55950B452FCC123BABAA0D4531CC153B00C00F452FCC163B55D511452ECC183BABEA13452ECC183B000016459DC50C3B551518459DC50C3BAB2A1A459DC50C3B00401C459CC5043B55551E45B3C5103BAB6A2045A2C51E3B00802245A8C52A3B55952445B9C5373BABAA2645B9C5433B00C02845B5C5503B55D52A45B5C55C3BABEA2C45BCC5683B00002F45C2C5743B55153145A3C5803BAB2A33459AC58C3B0040354587C5983B555537455EC5A53BAB6A394563C5B03B');
INSERT INTO "tracks" VALUES(22,'cdb0a8f6affb443816782483d1e981e3b553ea89e761fe7462457755fa455687',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3736362E372C2D342E342C302E382C2D32362E365D2C5B3736362E372C313533332E332C2D31352E352C302E382C2D32382E335D2C5B313533332E332C333030302E302C2D342E392C302E392C2D32352E395D5D2C5B5B3734302E302C2D31312E31322C302E362C22222C302C315D2C5B313530362E372C31302E36342C302E36312C22222C312C325D5D2C5B5D2C5B302E3434392C302E3430362C302E3336365D2C22222C22225D0A0000000073C4923A555505427CC4953A5555854255C4973A0000C84257C49A3A555505434EC49C3AABAA264355C49E3A0000484357C4A03A555569436BC4A23A5555854372C4A43A0000964365C4A53AABAAA6435DC4A73A5555B7434CC4A93A0000C8435DC4AA3AABAAD84357C4AC3A5555E94362C4AD3A0000FA4368C4AE3A555505447EC4AF3AABAA0D4469C4B03A0000164466C4B13A55551E445AC4B23AABAA264456C4B33A00002F4463C4B43A555537446DC4B43AABAA3F44C6CB703A00004844C6CB703A55555044C6CB703AABAA5844C6CB703A00006144C6CB6C3A55556944C6CB683AABAA7144C7CB6C3A00007A44BECB703AAB2A8144C1CB743A55558544BFCB783A00808944C2CB7B3AABAA8D44C9CB7E3A55D59144C9CB823A00009644D5CB853AAB2A9A44CBCB883A55559E44C9CB8B3A0080A244C2CB8E3AABAAA644BECB903A55D5AA44BCCB933A0000AF44BACB963AAB2AB344B7CB983A5555B744B9CB9B3A0080BB44C5CB9D3AABAABF4494C7B73A55D5C344E4C4A93A0000C844E4C4A93AAB2ACC44E4C4A93A5555D044E5C4A43A0080D444E5C4A43AABAAD844F7C4BB3A55D5DC44F7C4C63A0000E144FAC4D13AAB2AE544FCC4DC3A5555E944FCC4E73A0080ED44F7C4F23AABAAF144E9C4FD3A55D5F544DDC4083B0000FA44D2C4123BAB2AFE44CBC41D3BAB2A0145CBC4283B00400345C7C4323B55550545CDC43C3BAB6A0745DCC4473B00800945DBC4513B55950B45E4C45B3BABAA0D45E4C4663B00C00F45EEC4703B55D51145E6C47A3BABEA1345EFC4843B00001645E6C48F3B55151845EBC4983BAB2A1A45E4C4A23B00401C45E8C4AC3B55551E45E7C4B63BAB6A2045DEC4BF3B00802245E6C4C93B55952445E2C4D33BABAA2645E2C4DC3B00C02845E2C4E63B55D52A45F4C4F03BABEA2C4508C5FA3B00002F451CC5023C5515314512C5073CAB2A33451AC50B3C0040354507C5103C55553745FCC4153CAB6A3945FCC4153C');
INSERT INTO "tracks" VALUES(23,'2c2f5fdd09ec03b466db36061493e5c975a6e0821f5ea4f33ee03c96f41fa446',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3730302E302C2D352E332C302E392C2D32372E395D2C5B3833332E332C333030302E302C2D352E362C302E392C2D32352E395D5D2C5B5B3730362E372C2D302E30382C302E35352C22222C302C315D5D2C5B5D2C5B302E3534382C302E3431362C302E34325D2C22222C22225D0A0000000035C5F63A555505423EC5F73A5555854222C5F83A0000C84221C5F83A555505431FC5F93AABAA264339C5F93A0000484333C5F93A5555694345C5F93A5555854351C5F93A000096435BC5F83AABAAA64346C5F83A5555B7434FC5F73A0000C84347C5F63AABAAD8435BC5F53A5555E9434FC5F43A0000FA4348C5F23A5555054451C5F13AABAA0D4456C5EF3A000016445CC5ED3A55551E445EC5EB3AABAA264468C5E93A00002F44007E007E55553744007E007EABAA3F44007E007E00004844007E007E5555504476C58D3AABAA584476C58D3A0000614476C58D3A5555694476C58D3AABAA714476C58D3A00007A447CC57A3AAB2A81447EC5743A5555854481C56D3A008089445EC5743AABAA8D447BC57A3A55D5914465C5813A0000964478C5873AAB2A9A4468C58D3A55559E447BC5933A0080A24475C5983AABAAA6447EC59D3A55D5AA4471C5A33A0000AF448FC5A73AAB2AB3448AC5AC3A5555B74478C5B13A0080BB4489C5B63AABAABF448AC5BA3A55D5C3449AC5BE3A0000C8448BC5C33AAB2ACC4487C5C73A5555D0448DC5CB3A0080D4448BC5CF3AABAAD84478C5D33A55D5DC447EC5D73A0000E1448BC5DA3AAB2AE5449CC5DE3A5555E944A2C5E13A0080ED4499C5E43AABAAF144A2C5E73A55D5F544A3C5EA3A0000FA449DC5EC3AAB2AFE44A3C5EF3AAB2A0145B2C5F13A00400345BCC5F33A55550545BDC5F53AAB6A0745CFC5F73A00800945D9C5F93A55950B45E5C5FA3AABAA0D45D8C5FC3A00C00F45E5C5FD3A55D51145EDC5FD3AABEA134501C6FE3A0000164507C6FF3A55151845FDC5FF3AAB2A1A4501C6FF3A00401C4501C6FF3A55551E4503C6FF3AAB6A20450FC6FF3A0080224511C6FE3A5595244526C60D3BABAA26452CC61B3B00C028452CC61B3B55D52A4531C6363BABEA2C452BC6443B00002F4533C6513B5515314530C65E3BAB2A334530C66B3B0040354531C6783B5555374535C6853BAB6A39452CC6923B');
INSERT INTO "tracks" VALUES(24,'82c3cb879c1af31dc67657f49271eff1489faae1ce6d3ebd0359c0ffe81393c1',0.0,'largest',4120.0,'2','',X'5B302E302C333030302E302C333030302E302C5B5B302E302C3730302E302C2D342E352C302E382C2D32362E325D2C5B3730302E302C313630302E302C352E342C302E382C2D32362E375D2C5B313630302E302C333030302E302C2D342E342C302E392C2D32362E385D5D2C5B5B3637332E332C392E37352C302E362C22222C302C315D2C5B313537332E332C2D31302E30342C302E35392C22222C312C325D5D2C5B5D2C5B302E3434382C302E3430362C302E3336365D2C22222C22225D0A000000005BC4723A5555054251C4743A5555854268C4753A0000C84262C4763A5555054370C4773AABAA26435BC4783A0000484378C4793A555569436EC47A3A555585437DC47B3A000096436EC47B3AABAAA6437BC47C3A5555B74377C47C3A0000C84378C47C3AABAAD84378C47C3A5555E94377C47C3A0000FA4377C47C3A5555054473C47C3AABAA0D4468C47C3A0000164476C47C3A55551E447AC47B3AABAA264479C47B3A00002F442E403F3A555537444945003AABAA3F444945003A000048444945003A555550444845F139ABAA58444B45F639000061444C45FB39555569444F45003AABAA71445D45053A00007A4461450A3AAB2A814467450E3A555585446A45133A008089446845173AABAA8D446B451C3A55D591446A45203A000096446E45243AAB2A9A447C45283A55559E447B452C3A0080A24480452F3AABAAA6448445333A55D5AA448545363A0000AF4486453A3AAB2AB34486453D3A5555B7448645403A0080BB447945443AABAABF448045473A55D5C34477454A3A0000C84493C46E3AAB2ACC4493C46E3A5555D04493C46E3A0080D44493C46E3AABAAD84494C46A3A55D5DC4491C4763A0000E14496C4833AAB2AE54494C48E3A5555E9449EC49A3A0080ED448EC4A53AABAAF1448BC4B13A55D5F54484C4BE3A0000FA447BC4CA3AAB2AFE446FC4D73AAB2A014551C4E33A0040034542C4EF3A5555054524C4FA3AAB6A074549C4073B0080094548C4133B55950B456BC41F3BABAA0D457BC42A3B00C00F4574C4343B55D5114576C43F3BABEA13456DC4493B0000164570C4543B5515184572C45F3BAB2A1A4563C4693B00401C4560C4743B55551E4560C47F3BAB6A204560C48A3B0080224543C4943B559524453DC49E3BABAA26452BC4A93B00C0284536C4B33B55D52A453AC4BD3BABEA2C4546C4C73B00002F4549C4D13B5515314579C4DD3BAB2A33454EC4E73B004035457DC4F23B5555374582C4FC3BAB6A39459CC4033C');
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
INSERT INTO "trials" VALUES(7,'table','P02_calibration1.mp4',NULL,NULL,'P02','calibration','1',NULL,NULL,'left',0,'{}','trials.csv, row 8',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(8,'table','P02_calibration2.mp4',NULL,NULL,'P02','calibration','2',NULL,NULL,'right',0,'{}','trials.csv, row 9',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(9,'table','P02_TB.mp4',NULL,NULL,'P02','TB','1','left',NULL,NULL,1,'{}','trials.csv, row 10',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(10,'table','P02_FB.mp4',NULL,NULL,'P02','FB','1','left',NULL,NULL,1,'{}','trials.csv, row 11',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(11,'table','P02_IG.mp4',NULL,NULL,'P02','IG','1','right',NULL,NULL,1,'{}','trials.csv, row 12',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(12,'table','P02_CL.mp4',NULL,NULL,'P02','CL','1','left',NULL,NULL,1,'{}','trials.csv, row 13',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(13,'table','P03_calibration1.mp4',NULL,NULL,'P03','calibration','1',NULL,NULL,'left',0,'{}','trials.csv, row 14',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(14,'table','P03_calibration2.mp4',NULL,NULL,'P03','calibration','2',NULL,NULL,'right',0,'{}','trials.csv, row 15',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(15,'table','P03_TB.mp4',NULL,NULL,'P03','TB','1','left',NULL,NULL,1,'{}','trials.csv, row 16',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(16,'table','P03_FB.mp4',NULL,NULL,'P03','FB','1','left',NULL,NULL,1,'{}','trials.csv, row 17',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(17,'table','P03_IG.mp4',NULL,NULL,'P03','IG','1','right',NULL,NULL,1,'{}','trials.csv, row 18',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(18,'table','P03_CL.mp4',NULL,NULL,'P03','CL','1','right',NULL,NULL,1,'{}','trials.csv, row 19',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(19,'table','P04_calibration1.mp4',NULL,NULL,'P04','calibration','1',NULL,NULL,'left',0,'{}','trials.csv, row 20',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(20,'table','P04_calibration2.mp4',NULL,NULL,'P04','calibration','2',NULL,NULL,'right',0,'{}','trials.csv, row 21',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(21,'table','P04_TB.mp4',NULL,NULL,'P04','TB','1','left',NULL,NULL,1,'{}','trials.csv, row 22',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(22,'table','P04_FB.mp4',NULL,NULL,'P04','FB','1','left',NULL,NULL,1,'{}','trials.csv, row 23',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(23,'table','P04_IG.mp4',NULL,NULL,'P04','IG','1','left',NULL,NULL,1,'{}','trials.csv, row 24',NULL,'[]',NULL,0);
INSERT INTO "trials" VALUES(24,'table','P04_CL.mp4',NULL,NULL,'P04','CL','1','right',NULL,NULL,1,'{}','trials.csv, row 25',NULL,'[]',NULL,0);
CREATE TABLE uploads (
    id TEXT PRIMARY KEY,  -- a keyed digest of the fields and the content, by which a retry is known
    participant TEXT NOT NULL,
    clip TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE whole_pictures (
    segment INTEGER NOT NULL REFERENCES segments ON DELETE CASCADE,
    coder TEXT NOT NULL,
    PRIMARY KEY (segment, coder)
) WITHOUT ROWID;
CREATE TABLE withdrawn (digest TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "withdrawn" VALUES('051231bb672159679d4f9a85debf5f22e328fd682268502fd09dca82e8f9ba6f');
INSERT INTO "withdrawn" VALUES('05bd8f11346f802cc0a8dd979e18ac18c54fcdf1ba11e88771abf54404e3d9a5');
INSERT INTO "withdrawn" VALUES('3bd4262d6d8bd48397f5091a54b58efa31828df962106b1ee7d9e7093e3cbf55');
INSERT INTO "withdrawn" VALUES('46e4fdbcebe46e369bcac7e033d877e5b921a54bb246e266934c9b7bb1c7e000');
INSERT INTO "withdrawn" VALUES('62ff770e77a56713d0b28b7e3b63ddf0ffa94ef3b56a3999f679617421f4ba57');
INSERT INTO "withdrawn" VALUES('66ea3bb7e1410d2b3b2aeff60640d2cda6a09da50068cb7f344baf5997261091');
INSERT INTO "withdrawn" VALUES('6ae7a1747566d4b2d707264378bc385b31ec4878295733443fadbc7b45cef31e');
INSERT INTO "withdrawn" VALUES('8df6b8a7640fabacf0c5b353658686b34ae49a0607f970803aa5a5c37f2ec5bb');
INSERT INTO "withdrawn" VALUES('bf9b746a8f2b9f4fa2cd14e862096d76fcb4e413dc2bf71a4d1b9b1b0f05bf20');
INSERT INTO "withdrawn" VALUES('c31716b604dc350de32cd98c7835a9c3df3a324cad49ef1dc008f9c1bd77de57');
INSERT INTO "withdrawn" VALUES('cc840a229adfa43959c45f63cdbe679a9559a384cf7d48cff3ab6f42d148d1dd');
INSERT INTO "withdrawn" VALUES('df68fb60e234bbea78eebf9a950f4ad5817cc55d8bbefab77cfffe4437c04d66');
INSERT INTO "withdrawn" VALUES('e0d52a16c2394d84ce44ccd4e58bfecfb43f31ab73d0deafc42efde4909a9370');
INSERT INTO "withdrawn" VALUES('fb88baa3704bba724d83aba379788279721f5b53f4fb3e0a2e168ee269655fa4');
CREATE INDEX former_codes_by_segment ON former_codes (segment);
CREATE INDEX links_by_segment ON links (segment);
CREATE INDEX links_by_track ON links (track);
CREATE INDEX human_codes_by_segment ON human_codes (segment, coder);
CREATE INDEX trials_by_participant ON trials (participant);
CREATE INDEX trials_to_exclude ON trials (id) WHERE exclude;
CREATE UNIQUE INDEX choices_of_service ON choices (participant, task, trial)
WHERE origin = 'service';
CREATE INDEX choices_by_participant ON choices (participant);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('segments',24);
INSERT INTO "sqlite_sequence" VALUES('tracks',24);
INSERT INTO "sqlite_sequence" VALUES('human_codes',7);
INSERT INTO "sqlite_sequence" VALUES('runs',1);
COMMIT;

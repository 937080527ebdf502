import json
import zipfile
from itertools import pairwise

import pytest
from formats.lab_files import (
    WEBM,
    event,
    lookit_download,
    lookit_tables,
    read_csv,
    recorded,
    response,
    video_name,
    videos_of,
    write_csv,
    write_json,
    write_zip,
)

from samples.make import Look, Scene, write_clip


@pytest.fixture
def run(whichside, tmp_path):
    def run(*options, source="download", expect=0):
        result = whichside("import", tmp_path / source, "--out", tmp_path / "out", *options)
        assert result.exit_code == expect, result.stderr
        return result

    return run


@pytest.fixture
def imported(run, tmp_path):
    def imported(responses, *options, videos=None):
        lookit_download(tmp_path / "download", responses, videos)
        run(*options)
        return read_csv(tmp_path / "out/trials.csv")

    return imported


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def copies(tmp_path):
    return sorted(path.name for path in (tmp_path / "out/videos").glob("[!.]*"))


def reasons(tmp_path):
    return sorted(row["reason"] for row in read_csv(tmp_path / "out/skipped.csv"))


def session(uuid="r1", child="abcDEF", unit_ms=1, **flags):
    sides = [
        ("startCalibration", 100 + 2000 * n, {"location": side}) for n, side in enumerate(SIDES)
    ]
    frames = recorded("1-video-consent", uuid)
    frames |= recorded("2-calibration", uuid, *sides, unit_ms=unit_ms)
    frames |= recorded("3-FB", uuid, ("videoStarted", 500), unit_ms=unit_ms, side="left")
    frames |= recorded("10-FB", uuid, ("videoStarted", 750), unit_ms=unit_ms, side="right")
    return response(uuid, child, frames, **flags)


SIDES = ("center", "left", "right", "center")


@pytest.mark.parametrize("unit_ms", [1, 1000])
def test_trials_are_placed_by_stream_times_in_either_unit(imported, unit_ms):
    rows = imported([session(unit_ms=unit_ms)], "--column", "side=target_side")
    assert cells(rows, "task", "trial", "start_ms", "end_ms", "known_side", "target_side") == [
        ("calibration", "1", "2100", "4100", "left", ""),
        ("calibration", "2", "4100", "6100", "right", ""),
        ("FB", "1", "500", "", "", "left"),
        ("FB", "2", "750", "", "", "right"),
    ]
    assert {row["participant"] for row in rows} == {"abcDEF"}


def test_only_consented_real_trials_are_copied(imported, tmp_path):
    quit_late = session("r5", "e")
    quit_late["exp_data"]["11-exit-survey"] = {"withdrawal": True}
    others = [session("r2", "b", withdrawn=True), session("r3", "c", is_preview=True)]
    responses = [session(), *others, session("r4", "d", ruling="rejected"), quit_late]
    videos = videos_of([*responses, session("unknown")])
    videos[f"consent-{video_name('0-intro', 'r1')}.webm"] = WEBM
    rows = imported(responses, videos=videos)
    assert {row["session"] for row in rows} == {"r1"}
    assert copies(tmp_path) == sorted({row["clip"] for row in rows})
    assert reasons(tmp_path) == sorted(
        2 * ["consent clip"]
        + 4 * ["preview", "withdrawn", "withdrawn", "consent not accepted", "no response data"]
    )
    assert "Firstname" not in (tmp_path / "out/trials.csv").read_text()


def test_tables_and_unpacked_folders_give_the_same_as_json_and_zip(imported, run, tmp_path):
    responses = [session(unit_ms=1000), session("r2", "b", withdrawn=True)]
    expected = imported(responses, "--column", "child__age_rounded=age")
    assert expected[0]["age"] == "540"
    (tmp_path / "out").rename(tmp_path / "first")
    lookit_tables(tmp_path / "tables", responses)
    with zipfile.ZipFile(tmp_path / "download/videos.zip") as archive:
        archive.extractall(tmp_path / "tables/videos")
    run("--column", "child.age_rounded=age", source="tables")
    assert read_csv(tmp_path / "out/trials.csv") == expected


def test_a_repeated_trial_counts_once_by_its_last_attempt(imported, tmp_path):
    frames = recorded("2-test", "r1", ("videoStarted", 100), ("pauseStudy", 900))
    frames |= recorded("2-test-repeat-2", "r1", ("videoStarted", 200), ("pauseStudy", 900))
    frames |= recorded("2-test-repeat-10", "r1", ("videoStarted", 300), ("videoStarted", 5000))
    rows = imported([response("r1", "a", frames)])
    assert cells(rows, "task", "trial", "start_ms") == [("test", "1", "300")]
    assert copies(tmp_path) == [video_name("2-test-repeat-10", "r1") + ".webm"]
    assert reasons(tmp_path) == 2 * ["replaced by a later attempt"]


def test_a_frame_that_restarts_within_itself_uses_its_last_video(imported):
    frames = recorded("2-test", "r1", ("videoStarted", 100), ("pauseStudy", 900))
    frame, again = frames["2-test"], video_name("2-test", "r1", 1700000009000)
    frame["videoId"], frame["videoList"] = again, [frame["videoId"], again]
    frame["eventTimings"] += [event("startRecording", 9000, 0), event("videoStarted", 9400, 400)]
    assert cells(imported([response("r1", "a", frames)]), "clip", "start_ms") == [
        (f"{again}.webm", "400")
    ]


def test_lost_trials_keep_their_row_and_number_but_no_file(imported, tmp_path):
    frames = recorded("2-test", "r1", ("videoStarted", 100), ("leftFullscreen", 900))
    frames |= recorded("3-test", "r1", ("videoStarted", 100))
    frames |= recorded("4-test", "r1")
    frames["4-test"]["eventTimings"].insert(1, event("videoStarted", -600))
    frames |= recorded("5-test", "r1", ("videoStarted", 100), ("pauseStudy", 5000))
    responses = [response("r1", "a", frames)]
    videos = {name: data for name, data in videos_of(responses).items() if "3-test" not in name}
    rows = imported(responses, videos=videos)
    assert cells(rows, "trial", "import_note") == [
        ("1", "the trial was interrupted, and not run again"),
        ("2", "the video is not in the download"),
        ("3", "the recording began too late to show the first look"),
        ("4", ""),
    ]
    assert copies(tmp_path) == [rows[3]["clip"]]


def test_one_recording_of_several_frames_gives_a_window_each(imported):
    name = video_name("2-start-multiframe", "r1")
    frames = {"2-start": {"eventTimings": [event("startSessionRecording", 0, sessionVideoId=name)]}}
    for frame, at_ms, length_ms in (("3-a", 4000, 5000), ("4-b", 9500, 2000)):
        times = (("displayImages", at_ms), ("nextFrame", at_ms + length_ms))
        events = [event(kind, ms, sessionStreamTime=ms / 1000) for kind, ms in times]
        frames[frame] = {"eventTimings": events}
    rows = imported([response("r1", "a", frames)], videos={f"{name}.mp4": b"video"})
    assert cells(rows, "clip", "task", "start_ms", "end_ms") == [
        (f"{name}.mp4", "a", "4000", ""),
        (f"{name}.mp4", "b", "9500", "11500"),
    ]


@pytest.mark.parametrize("has_stream_times", [True, False])
def test_jspsych_trials_in_one_recording_end_when_they_did(imported, has_stream_times):
    name = video_name("1-start-record-plugin-multiframe", "r1") + ".webm"
    ends = {"intro": 9000, "start-record-plugin": 10_000, "FB": 10_500, "TB": 14_000}
    ends |= {"IG": 16_000, "stop-record-plugin": 16_500, "survey": 30_000}
    trials = [
        {"trial_index": at, "trial_type": kind, "time_elapsed": end_ms}
        for at, (kind, end_ms) in enumerate(ends.items())
    ]
    for before, trial in pairwise(trials[1:6]) if has_stream_times else ():
        start = {"trial_start_ms": before["time_elapsed"] - 10_000}
        trial["chs_recording"] = {"filename": name, "stream_time": start}
    rows = imported([response("r1", "a", trials, sequence=[])], videos={name: WEBM})
    assert cells(rows, "task", "start_ms", "end_ms", "trial_end_ms") == [
        ("FB", "0", "500", ""),
        ("TB", "500", "", "4000"),
        ("IG", "4000", "6000", ""),
    ]


@pytest.mark.parametrize("packed", [True, False])
def test_a_quotation_mark_does_not_block_the_psychds_download(run, tmp_path, packed):
    header = "response__uuid,response__withdrawn,response__parent_feedback,response__is_preview"
    files = {
        "data/overview/all-responses_data.csv": f'{header}\n"r1","False","A "b", c","False"',
        "data/raw/all_responses.json": json.dumps([session()]),
    }
    archive = write_zip(tmp_path / "download/psychds.zip", files | videos_of([session()]))
    if not packed:
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(tmp_path / "download/unpacked")
        archive.unlink()
    run()
    assert len(read_csv(tmp_path / "out/trials.csv")) == 4


def test_a_jspsych_study_on_lookit(imported):
    def trial(index, start_ms, source="event", consent=False):
        name = video_name(f"{index}-image", "r1") + ".webm"
        recording = {"filename": name, "is_consent": consent, "start_time_source": source}
        recording["stream_time"] = {"trial_start_ms": start_ms}
        return {"trial_index": index, "trial_type": "image", "chs_recording": recording}

    trials = [trial(0, 0, consent=True), trial(1, -40), trial(2, 800, "fallback"), trial(3, 800)]
    videos = {trial["chs_recording"]["filename"]: WEBM for trial in trials}
    rows = imported([response("r1", "a", trials, sequence=[])], videos=videos)
    assert cells(rows, "frame", "start_ms") == [
        ("1-image", "0"),
        ("2-image", ""),
        ("3-image", "800"),
    ]
    assert "40 ms late" in rows[0]["import_note"]
    assert rows[1]["clip"].startswith("missing/")


def test_a_design_picks_frames_and_gives_sides_and_windows(imported, tmp_path):
    design = [
        {"frame": "3-*", "task": "first", "target_side": "left", "start_ms": 1000, "end_ms": 3500},
        {"frame": "3-FB", "participant": "b", "target_side": "right"},
    ]
    options = ("--design", write_csv(tmp_path / "design.csv", design), "--delay-ms", 300)
    rows = imported([session("r1", "a"), session("r2", "b")], *options)
    assert cells(rows[2::3], "participant", "task", "target_side", "start_ms", "end_ms") == [
        ("a", "first", "left", "1800", "4300"),
        ("b", "FB", "right", "800", ""),
    ]
    assert rows[0]["start_ms"] == "2100"  # calibration is not delayed
    assert reasons(tmp_path).count("not in the design") == 2


def test_a_misspelt_frame_in_the_design_is_pointed_out(run, tmp_path):
    lookit_download(tmp_path / "download", [session()])
    design = write_csv(tmp_path / "design.csv", [{"frame": "3-FB"}, {"frame": "10-BF"}])
    assert "'10-BF'" in run("--design", design).stdout


def test_a_rerun_adds_what_is_new_and_keeps_the_labs_edits(imported, run, tmp_path):
    rows = imported([session()])
    assert "copied 0 videos" in run().stdout
    assert read_csv(tmp_path / "out/trials.csv") == rows
    rows[2] |= {"target_side": "right", "group": "young"}
    write_csv(tmp_path / "out/trials.csv", rows[:3], delimiter=";")
    later = session("r0", date_created="2024-01-01")
    rows = imported([session(), later], "--delay-ms", 100, videos=videos_of([later]))
    assert cells(rows[2:3], "target_side", "group", "start_ms") == [("right", "young", "600")]
    assert cells(rows, "session").count(("r1",)) == 3
    assert len(set(cells(rows, "task", "trial"))) == len(rows) == 7
    assert all((tmp_path / "out/videos" / row["clip"]).exists() for row in rows)


def test_a_later_withdrawal_takes_back_rows_and_copies(imported, run, tmp_path):
    imported([session(), session("r2", "b")])
    write_json(tmp_path / "download/newer.json", [session("r2", "b", withdrawn=True)])
    assert "whichside withdraw" in " ".join(run().stdout.split())
    assert not [name for name in copies(tmp_path) if "_r2_" in name]
    for name in ("trials.csv", ".imported.csv"):
        assert "r2" not in (tmp_path / "out" / name).read_text()
    (tmp_path / "download/newer.json").unlink()
    assert {row["session"] for row in imported([session(), session("r2", "b")])} == {"r1"}


def test_lookits_other_downloads_and_frames_that_only_show_the_camera_are_passed_over(
    imported, tmp_path
):
    write_csv(tmp_path / "download/demographics.csv", [{"response__uuid": "r1", "state": "MA"}])
    write_json(tmp_path / "download/demographics.json", [{"response": {"uuid": "r1"}}])
    name = video_name("2-test", "r1")
    timings = [event("recorderReady", 0, 0), event("videoStarted", 1500, 1.5)]
    frames = {"1-webcam": {"videoId": video_name("1-webcam", "r1")}}
    frames["2-test"] = {"videoId": name, "videoList": [name], "eventTimings": timings}
    assert cells(imported([response("r1", "a", frames)]), "task", "start_ms") == [("test", "1500")]


def test_videos_alone_are_refused(run, tmp_path):
    write_zip(tmp_path / "download/videos.zip", videos_of([session()]))
    assert "withdrawn" in run(expect=2).stderr
    assert list((tmp_path / "out").iterdir()) == []


def test_the_labs_own_trials_table_is_not_overwritten(run, tmp_path):
    lookit_download(tmp_path / "download", [session()])
    own = write_csv(tmp_path / "out/trials.csv", [{"clip": "a.mp4"}])
    assert "Move it away" in run(expect=2).stderr
    assert read_csv(own) == [{"clip": "a.mp4"}]


def test_names_in_an_archive_or_a_log_never_become_paths(imported, tmp_path):
    frames = recorded("2-=a b:c", "r1", ("videoStarted", 100))
    frames |= recorded("3-../../x", "r1", ("videoStarted", 100))
    responses = [response("r1", "=1+1", frames)]
    videos = {f"../../{name}": data for name, data in videos_of(responses).items()}
    rows = imported(responses, videos=videos)
    assert copies(tmp_path) == [rows[0]["clip"]]
    assert not set(rows[0]["clip"]) & set("= :/")
    assert rows[0]["participant"] == "'=1+1"
    assert imported(responses, videos={}) == rows
    assert sorted(path.name for path in tmp_path.iterdir()) == ["download", "out"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: write_zip(d / "big.zip", {"a.webm": bytes(30_000_000)}), "200 times its size"),
        (lambda d: (d / "cut.zip").write_bytes((d / "videos.zip").read_bytes()[:99]), "cut.zip"),
        (lambda d: (d / "deep.json").write_text("[" * 200_000), "nested too deeply"),
        (lambda d: (d / "cut.json").write_text('[{"a"'), "cut.json is not valid JSON"),
        (lambda d: write_json(d / "x.json", session() | {"exp_data": 3}), "x.json is not laid out"),
        (
            lambda d: write_csv(d / "o.csv", [{"response__withdrawn": "no"}]),
            "withdrawn or a preview",
        ),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(imported, run, tmp_path, damage, message):
    rows, before = imported([session()]), copies(tmp_path)
    damage(tmp_path / "download")
    assert message in run(expect=2).stderr
    assert (read_csv(tmp_path / "out/trials.csv"), copies(tmp_path)) == (rows, before)


def test_a_misspelt_field_is_answered_with_near_ones(run, tmp_path):
    lookit_download(tmp_path / "download", [session()])
    assert "'side'?" in run("--column", "sid=target_side", expect=2).stderr


def test_lookits_documented_response(imported, shared, tmp_path):
    rows = imported([json.loads((shared / "formats/samples/lookit_response.json").read_text())])
    assert cells(rows, "participant", "task", "start_ms") == [("ccNdL6", "pref-phys-videos", "")]
    assert reasons(tmp_path) == ["consent clip"]


def test_the_coder_takes_the_import_as_it_is(imported, whichside, tmp_path):
    looks = (Look(300, 12), Look(700, 0), Look(1590, -12))
    clip = write_clip(tmp_path / "clip.mp4", Scene(looks, length_ms=4200, size_px=(480, 360)))
    frames = recorded("2-FB", "r1", ("videoStarted", 1100), unit_ms=1000)
    frames |= recorded("3-TB", "r1", ("videoStarted", 1100), unit_ms=1000)
    videos = {video_name("2-FB", "r1") + ".mp4": clip.read_bytes()}
    imported([response("r1", "a", frames)], videos=videos)
    out = tmp_path / "out"
    words = ("--study", out / "study", "--trials", out / "trials.csv", "--jobs", 1)
    assert whichside("code", out / "videos", *words).exit_code == 0
    gaze = {row["task"]: row for row in read_csv(out / "study/gaze.csv")}
    assert (gaze["FB"]["look"], gaze["TB"]["status"]) == ("image_left", "unusable")
    assert float(gaze["FB"]["onset_ms"]) == pytest.approx(500, abs=70)

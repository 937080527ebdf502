"""Every format reduces to the same first look, in picture terms."""

import math
import shutil

import pytest
from formats.lab_files import coded_study, datavyu_text, eaf, read_csv, vcx, write_csv, write_zip
from hypothesis import given
from hypothesis import strategies as st

from whichside.errors import InputError
from whichside.formats.hand_codes import Conventions
from whichside.formats.hand_codes.spans import Record, Span
from whichside.looks.rules import RULES, Question
from whichside.study.hand_codes import read_hand_codes
from whichside.study.store import Study

# One session of three trials: a look to the left, no look, and a look to the right.
SESSION = [
    *((0, 1600, "center"), (1600, 1700, "off"), (1700, 4000, "left")),
    *((4000, 8500, "center"), (8500, 9000, "away")),
    *((9000, 9900, "center"), (9900, 12000, "right")),
]
ANSWERS = [(1000, "image_left", 600), (5000, "none", None), (9000, "image_right", 900)]
MIRRORED_ANSWERS = [(1000, "image_right", 600), (5000, "none", None), (9000, "image_left", 900)]


@pytest.fixture(scope="module")
def study(whichside, samples, tmp_path_factory):
    trials = [
        {"clip": "day 1/session.mp4", "participant": "101", "task": "T", "trial": n}
        | {"start_ms": start_ms, "mirrored": "no"}
        for n, start_ms in enumerate((1000, 5000, 9000), start=1)
    ]
    trials += [
        {"clip": "a.mp4", "participant": "007", "task": "FB", "trial": 1, "mirrored": "yes"},
        {"clip": "b.mp4", "participant": "007", "task": "TB", "trial": 1, "mirrored": "yes"},
        {"clip": "c.mp4", "participant": "unsettled", "task": "TB", "trial": 1},
    ]
    clips = {"a.mp4": samples / "videos/P01_TB.mp4"}
    return coded_study(whichside, tmp_path_factory.mktemp("hand"), trials, clips)


@pytest.fixture
def read(study):
    def read(path, **conventions):
        with Study.open(study) as opened:
            return read_hand_codes(path, opened, Conventions(**conventions))

    return read


def answers(result):
    return [(code.start_ms, code.look, code.onset_ms) for code in result.codes]


def text(path, content):
    path.write_text(content)
    return path


def label_at(time_ms):
    return next(label for start, end, label in SESSION if start <= time_ms < end)


def frames(start_ms):
    """A Peyecoder trial at 10 frames a second, with its critical onset 500 ms in."""
    return [(time_ms, label_at(start_ms + time_ms)) for time_ms in range(-500, 3000, 100)]


def as_elan(folder):
    tiers = {"gaze": SESSION, "target": [(0, 9000, "left")], "speech": [(0, 10, "hello")]}
    return eaf(folder / "anna.eaf", tiers, media="day%201/session.mp4")


def as_elan_with_origin(folder):
    spans = [(max(start - 500, 0), end - 500, label) for start, end, label in SESSION]
    return eaf(folder / "session.eaf", {"gaze": spans}, media="renamed.mov", origin_ms=500)


def as_opf(folder):
    spans = [(start + 250, end + 250, label) for start, end, label in SESSION]
    project = "!project\r\nviewerSettings:\r\n- !vs\r\n  classifier: datavyu.video\r\n"
    project += (
        "  feed: /Users/o'neil/cards, adults/day\r\n    1/session.mp4\r\n  settingsId: '1'\r\n"
    )
    files = {"project": project, "db": datavyu_text(spans), "1": "volume=1.0\noffset=250\n"}
    return write_zip(folder / "coding.opf", files)


def as_datavyu_text_with_open_cells(folder):
    return text(folder / "101.csv", datavyu_text([(a, 0, label) for a, _, label in SESSION]))


def as_datavyu_by_cell(folder):
    rows = [f"{n},{a},{b},{label},,,,," for n, (a, b, label) in enumerate(SESSION)]
    rows[0] = rows[0].removesuffix(",,,,") + "0,0,9000,r,"
    header = "look.ordinal,look.onset,look.offset,look.dir,"
    header += "trial.ordinal,trial.onset,trial.offset,trial.value,"
    return text(folder / "session.csv", "\n".join([header, *rows]))


def as_datavyu_by_frame(folder):
    rows = [
        {"nFrame": t // 50, "time": t, "look.onset": a, "look.offset": b, "look.value": label}
        for a, b, label in SESSION
        for t in range(a, b, 50)
    ]
    return write_csv(folder / "session.csv", rows)


def as_peyecoder_long(folder, inversion="", turn=str):
    rows = [
        {"Sub Num": 101, "Trial Number": n, "Time Centered": f"{t:.2f}", "Response": turn(label)}
        | ({"Inversion": inversion} if inversion else {})
        for n, start_ms in enumerate((1000, 5000, 9000), start=1)
        for t, label in frames(start_ms)
    ]
    return write_csv(folder / "long.csv", rows)


def as_peyecoder_wide(folder, inversion="", target="R"):
    accuracy = {"right": 1, "left": 0, "center": 0.5, "off": ".", "away": "-"}
    rows = [
        {"Sub Num": 101, "Tr Num": n, "Target Side": target, "Inversion": inversion}
        | {f"F{t}": accuracy[label] for t, label in frames(start_ms)}
        for n, start_ms in enumerate((1000, 5000, 9000), start=1)
    ]
    return write_csv(folder / "wide.csv", rows)


def as_plain(folder):
    rows = "Session;1000;L;600\nsession.mp4;5000,0;No look;\nsession.mp4;9000;Right;900"
    return text(folder / "codes.csv", f"Hand codes\n\nClip;Start ms;Look;Onset_ms\n{rows}")


SILENT = [
    *(as_plain, as_elan, as_elan_with_origin, as_opf, as_datavyu_text_with_open_cells),
    *(as_datavyu_by_cell, as_datavyu_by_frame, as_peyecoder_long, as_peyecoder_wide),
]


@pytest.mark.parametrize("write", SILENT)
def test_whose_left_is_declared_and_never_guessed(read, tmp_path, write):
    path = write(tmp_path)
    assert answers(read(path, left="picture")) == ANSWERS
    assert answers(read(path, left="screen")) == MIRRORED_ANSWERS
    with pytest.raises(InputError, match=r"--left picture.*--left screen"):
        read(path)


def test_peyecoder_exports_say_whose_left(read, tmp_path):
    def turn(label):
        return {"left": "right", "right": "left"}.get(label, label)

    assert answers(read(as_peyecoder_long(tmp_path, "Trial Order"), left="screen")) == ANSWERS
    assert answers(read(as_peyecoder_long(tmp_path, "Response", turn))) == ANSWERS
    assert answers(read(as_peyecoder_wide(tmp_path, "Trial Order", "R"))) == ANSWERS
    assert answers(read(as_peyecoder_wide(tmp_path, "Response", "L"))) == ANSWERS


def test_a_frames_heading_is_read_however_spaced_unless_it_lost_its_sign(read, tmp_path):
    path = as_peyecoder_wide(tmp_path, "Trial Order")
    clean = path.read_text(encoding="utf-8")
    expected = read(path).codes
    path.write_text(clean.replace(",F", ",F "), encoding="utf-8")
    assert read(path).codes == expected
    path.write_text(clean.replace(",F0,", ",F.33,F0,").replace(",F-", ",F."), encoding="utf-8")
    with pytest.raises(InputError, match="minus signs"):
        read(path)


def test_peyecoders_own_two_exports_of_one_trial_agree(read, shared):
    long, wide = (
        answers(read(shared / f"formats/samples/peyecoder_{layout}.csv"))[0]
        for layout in ("long", "wide")
    )
    assert long[:2] == wide[:2] == (1000, "image_right")
    assert long[2] == pytest.approx(wide[2], abs=1)


def test_a_vcx_is_timed_by_its_frames(read, tmp_path):
    events = [(1, start // 20, label) for start, _, label in SESSION] + [(1, 600, "right")]
    result = read(vcx(tmp_path / "x.vcx", events, Number="101", Coder="Ann", Framerate=50.0))
    assert answers(result) == ANSWERS
    assert {code.coder for code in result.codes} == {"Ann"}


def test_an_icoder_file_is_timed_from_each_trials_critical_onset(read, tmp_path):
    def clock(second, frame):
        return {"Hour": 1, "Minute": 2, "Second": second, "Frame": frame}

    events = [(4, clock(10, 0), "center"), (4, clock(11, 10), "left"), (4, clock(15, 0), "left")]
    order = [{"Trial Number": 4, "Condition": "TB", "Critical Onset": 1000}]
    path = vcx(tmp_path / "x.vcx", events, Number="007", **{"Trial Order": order})
    with pytest.raises(InputError, match="--fps"):
        read(path)
    (code,) = read(path, fps=25).codes
    assert (code.clip, code.look, code.onset_ms) == ("b.mp4", "image_left", 400)


LOOK = [(1, 0, "center"), (1, 19, "off"), (1, 20, "right"), (1, 89, "right")]


def test_a_frame_rate_of_1000_is_refused_and_fps_outranks_the_file(read, tmp_path):
    frames = [{"Time Centered": n - 100, "Response": "center"} for n in range(90)]
    rows = [{"Sub Num": "007", "Trial Number": 1, "Condition": "TB"} | frame for frame in frames]
    rows[22:] = [row | {"Response": "right"} for row in rows[22:]]
    for path in (
        vcx(tmp_path / "b.vcx", LOOK, Framerate=1000.0),
        write_csv(tmp_path / "l.csv", rows),
    ):
        with pytest.raises(InputError, match=r"claims 1000 frames a second.*--fps"):
            read(path, left="picture")
        assert answers(read(path, left="picture", fps=30)) == [(None, "image_right", 633.3)]


@pytest.mark.parametrize(
    ("dropping", "n_left"),
    [
        ({"Trial Order": [{"Trial Number": 2, "Used": "no"}]}, 2),
        ({"Pre-Screen Array 0": {"x": {"Trial": 2, "Eliminate": True}}}, 2),
        ({"Pre-Screen Array 0": {"x": {"Trial": 2, "Eliminate": False}}}, 3),
        ({"Pre-Screen Array 1": {"x": {"Trial": 2, "Eliminate": True}}}, 3),
    ],
)
def test_trials_that_peyecoder_would_not_export_are_left_out(read, tmp_path, dropping, n_left):
    events = [(n, 120 * n - 90 + frame, label) for n in (1, 2, 3) for _, frame, label in LOOK]
    subject = dropping | {"Pre-Screen Information": dropping, "Number": "101", "Framerate": 30.0}
    result = read(vcx(tmp_path / "x.vcx", events, **subject))
    assert len(result.codes) == n_left
    assert any("prescreener" in note and "trial 2" in note for note in result.notes) == (n_left < 3)


@pytest.mark.parametrize("label", ["trial 1=ignore", "Trial 1=", "trial*=ignore"])
def test_a_label_can_be_ignored(read, tmp_path, label):
    spans = [(0, 0, "center"), (300, 0, "trial 1"), (900, 0, "left")]
    path = text(tmp_path / "a.csv", datavyu_text(spans))
    with pytest.raises(InputError, match=r"(?s)or ignore.*'trial 1'"):
        read(path, left="picture")
    assert answers(read(path, left="picture", labels=[label])) == [(None, "image_left", 900)]


def responses(whichside, study):
    run = whichside("merge", study)
    assert run.exit_code == 0, run.stderr
    names = ("trial", "on_target", "onset_ms", "target_ms", "distractor_ms", "status")
    return [tuple(row[name] for name in names) for row in read_csv(study / "responses.csv")]


@pytest.mark.parametrize("write", [as_elan, as_opf, as_peyecoder_long])
def test_codes_are_stored_and_analysed_without_video(whichside, tmp_path, write):
    trial = {"clip": "session.mp4", "participant": "101", "task": "T", "target_side": "right"}
    trials = [trial | {"trial": n, "start_ms": 4000 * n - 3000} for n in (1, 2, 3)]
    words = ("--study", tmp_path / "s", "--left", "picture", "--not-mirrored")
    words += ("--trials", write_csv(tmp_path / "trials.csv", trials))
    for _ in range(2):
        run = whichside("import-codes", write(tmp_path), *words)
        assert "Stored 3 timelines and 0 first looks by lab" in run.stderr
    assert responses(whichside, tmp_path / "s") == [
        ("1", "1", "600", "2300", "0", "human"),
        ("2", "", "", "0", "0", "human"),
        ("3", "0", "900", "0", "2100", "human"),
    ]


def test_peyecoders_exports_bring_their_own_trials(whichside, tmp_path):
    for inversion, target in ("Trial Order", "R"), ("Response", "L"):
        codes, study = as_peyecoder_wide(tmp_path, inversion, target), tmp_path / target
        for _ in range(2):
            assert whichside("import-codes", codes, "--study", study).exit_code == 0
        assert [row[:5] for row in responses(whichside, study)] == [
            ("1", "0", "600", "0", "2300"),
            ("2", "", "", "0", "0"),
            ("3", "1", "900", "2100", "0"),
        ]


def test_stored_codes_outrank_the_machine_and_a_fault_stores_none(whichside, study, tmp_path):
    copy = shutil.copytree(study, tmp_path / "study")

    def row_of_a(rows):
        whichside("import-codes", text(tmp_path / "c.csv", f"clip,look\n{rows}"), "--study", copy)
        return next(
            (r["look"], r["status"]) for r in read_csv(copy / "gaze.csv") if r["clip"] == "a.mp4"
        )

    assert row_of_a("a,image_left\nsession,none") == ("image_right", "auto")
    assert row_of_a("a,image_left") == ("image_left", "human")


def test_a_sessions_trial_numbers_are_not_matched_to_numbers_within_tasks(read, tmp_path):
    row = {"Sub Num": "007", "Tr Num": 1, "Target Side": "L", "F0": 0.5, "F100": 1}
    with pytest.raises(InputError, match="no one trial"):
        read(write_csv(tmp_path / "wide.csv", [row]), left="picture")


def test_screen_sides_follow_each_clips_mirroring(read, tmp_path):
    (code,) = read(text(tmp_path / "c.csv", "clip,look\na,left"), left="screen", coder="Bo").codes
    assert (code.coder, code.clip, code.look) == ("Bo", "a.mp4", "image_left")
    with pytest.raises(InputError, match=r"c\.mp4 is mirrored is not settled"):
        read(text(tmp_path / "c.csv", "clip,look\nc,left"), left="screen")


def test_what_is_left_out_is_told(read, tmp_path):
    rows = "a.mp4,x,image_left\nb.mp4,x,\nz.mp4,x,none\nc.mp4,X,Can't tell\na.mp4,x,image_left"
    result = read(text(tmp_path / "c.csv", f"clip,coder,look\n{rows}"))
    assert [(c.coder, c.look) for c in result.codes] == [("x", "image_left"), ("x", "unusable")]
    assert "empty: c.csv, row 3" in result.notes[0]
    assert "no such clip: c.csv, row 4" in result.notes[1]


def test_faults_in_a_table_are_reported_together(read, tmp_path):
    path = text(tmp_path / "c.csv", "clip,look\na,image_left\na,none\nsession,none")
    with pytest.raises(InputError, match=r"(?s)row 2 and c.csv, row 3.*row 4.*give start_ms"):
        read(path)


def test_a_look_after_the_window_is_left_out_and_no_look_has_no_onset(read, tmp_path):
    rows = "clip,look,onset_ms\na,image_left,3500\nb,none,3000\nc,image_left,2900"
    found = read(text(tmp_path / "c.csv", rows))
    assert [(c.clip, c.onset_ms) for c in found.codes] == [("b.mp4", None), ("c.mp4", 2900)]
    assert found.notes == ["1 left out, as the look began after the window's end: c.csv, row 2."]


@pytest.mark.parametrize("onset", ["0.65", "-20", "9900"])
def test_onsets_in_seconds_or_from_another_zero_are_refused(read, tmp_path, onset):
    with pytest.raises(InputError, match="row 2: onset_ms"):
        read(text(tmp_path / "c.csv", f"clip,look,onset_ms\na,image_left,{onset}"))


def test_a_labs_own_labels_and_tiers(read, tmp_path):
    tiers = {"one": [(0, 500, "0"), (500, 900, "-1")], "two": [(0, 500, "0"), (500, 900, "1")]}
    path, labels = eaf(tmp_path / "a.eaf", tiers), ("0=centre", "-1=L", "1=right")
    with pytest.raises(InputError, match=r"--tier.*'one', 'two'"):
        read(path, left="picture", labels=labels)
    with pytest.raises(InputError, match=r"(?s)--label.*'-1'.*'0'"):
        read(path, left="picture", tier="one")
    assert read(path, left="picture", labels=labels, tier="one").codes[0].look == "image_left"
    eaf(path, tiers, annotators={"one": "Ann", "two": "Bo"})
    codes = read(path, left="picture", labels=labels).codes
    assert {c.coder: c.look for c in codes} == {"Ann": "image_left", "Bo": "image_right"}


def test_a_folder_of_files_through_the_command(whichside, study, tmp_path):
    eaf(tmp_path / "a.eaf", {"look": [(620, 1500, "R")]})
    eaf(tmp_path / "more/elsewhere.eaf", {"look": [(620, 1500, "R")]})
    run = whichside("agreement", study, "--codes", tmp_path, "--left", "picture", "--json")
    assert [(pair["n"], pair["agreement"]) for pair in run.json["pairs"]] == [(1, 1)]
    assert "elsewhere.eaf" in run.stderr


@pytest.mark.parametrize(
    ("name", "tier", "labels"),
    [
        ("elan.eaf", "Person1 (Language)", ["en=left", "jp=left"]),
        ("datavyu.opf", "testColumn3", []),
    ],
)
def test_files_written_by_the_real_tools(read, shared, tmp_path, name, tier, labels):
    path = tmp_path / f"a.{name.partition('.')[2]}"
    path.write_bytes((shared / "formats/samples" / name).read_bytes())
    result = read(path, left="picture", tier=tier, labels=[*labels, "cellC=none"])
    expected = ("image_left", 1040) if labels else ("none", None)
    assert answers(result) == [(None, *expected)]


@pytest.mark.parametrize("suffix", [".eaf", ".opf", ".vcx", ".csv"])
@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00<", b"<a/>", b"<plist><dict/></plist>", b"#4\n?"]
)
def test_a_damaged_file_is_refused_by_name(read, tmp_path, suffix, content):
    (tmp_path / f"a{suffix}").write_bytes(content)
    with pytest.raises(InputError, match=f"a{suffix}"):
        read(tmp_path / f"a{suffix}")


def first_look(spans, rule="lages-2016"):
    sides = {"left": "image_left", "right": "image_right"}
    found = Record(Span(*span) for span in spans).answer(Question(rule, 0, 3000), sides)
    return found and (found.look.removeprefix("image_"), found.onset_ms)


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(-50, 700, "left"), (750, 3000, "centre")], ("right", 700)),  # a return is a movement
        ([(20, 700, "left"), (750, 3000, "right")], ("right", 700)),
        ([(-900, 3000, "left")], ("none", None)),
        ([(0, 3000, "left")], ("unusable", None)),
        ([(800, 1200, "left")], ("left", 800)),
        ([(0, 900, "centre"), (900, 1100, "away"), (1100, 3000, "centre")], ("none", None)),
        ([(0, 900, "centre"), (900, 2000, "away"), (2000, 3000, "centre")], ("unusable", None)),
        ([(0, 900, "centre"), (900, 2000, "away"), (2000, 3000, "left")], ("left", 2000)),
        ([(0, 1000, "centre")], ("unusable", None)),
        ([(0, 2950, "centre"), (3050, 4000, "left")], ("left", 2950)),
        ([(0, 3100, "centre"), (3100, 4000, "left")], ("none", None)),
        ([(3500, 4000, "left")], None),
    ],
)
def test_the_first_movement(spans, expected):
    assert first_look(spans) == expected


def test_the_first_fixation_must_begin_in_the_window_and_last():
    spans = [(100, 600, "left"), (700, 800, "right"), (850, 1000, "centre"), (1100, 1400, "right")]
    assert first_look(spans, "mb2-first-look") == ("right", 1100)


@given(
    st.lists(st.tuples(st.integers(2, 1500), st.sampled_from(["left", "right", "centre", "away"]))),
    st.sampled_from(list(RULES)),
)
def test_mirroring_turns_the_answer_and_cutting_spans_changes_nothing(pieces, rule):
    spans, now = [], -300
    for length, label in pieces:
        spans.append((now, now + length, label))
        now += length
    turn = {"left": "right", "right": "left"}
    found = first_look(spans, rule)
    turned = first_look([(a, b, turn.get(label, label)) for a, b, label in spans], rule)
    assert turned == (found and (turn.get(found[0], found[0]), found[1]))
    halves = [
        h for a, b, x in spans for m in [math.ceil((a + b) / 2)] for h in ((a, m, x), (m, b, x))
    ]
    assert first_look(halves[::-1], rule) == found

"""`whichside report`, on studies and tables of several designs."""

import hashlib
import html
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from folders import copy_clips, planted_looks, read_rows

import whichside as front_door
from whichside.errors import InputError
from whichside.scoring.verdicts import Answer
from whichside.study.games import store_games
from whichside.study.looks import current_looks
from whichside.study.store import Study
from whichside.study.store.human_codes import add_code

HOSTILE = "<script>$x^$</script>"


def text_of(folder, part=r"<body>.*</body>"):
    page = re.search(part, (folder / "report.html").read_text(), re.S)[0]
    page = re.sub(r"</?(i|code|span[^>]*)>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", page)).split())


def opening_of(folder):
    return text_of(folder, r'<header.*?id="chapter-1"')


def chapters_of(folder):
    return re.findall(r'<a href="#chapter-\d+">(.*?)</a>', text_between(folder, "nav"))


def text_between(folder, tag):
    return re.search(rf"<{tag}.*</{tag}>", (folder / "report.html").read_text(), re.S)[0]


def fingerprints_of(folder):
    found = re.findall(r"([0-9a-f]{64})  ([\w.-]+)", (folder / "report.html").read_text())
    return {name: digest for digest, name in found}


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def assert_cites_what_it_lists(folder):
    text = text_of(folder)
    methods = text[text.index("Data were processed") : text.rindex("How to repeat this")]
    others = r"(?:'s| et al\.| (?:&|and) \w+| whichside contributors)?"
    cited = set(re.findall(rf"([A-Z]\w+){others},? \(?(\d{{4}})[);]", methods))
    page = (folder / "report.html").read_text()
    assert cited == set(re.findall(r'<p class="work">(\w+).*?\((\d{4})\)', page))


def succeed(whichside, *words):
    run = whichside(*words)
    assert run.exit_code == 0, run.stderr
    return run


# A study of looking alone, with conditions of its own


@pytest.fixture(scope="module")
def coded(whichside, samples, tmp_path_factory):
    folder, source = tmp_path_factory.mktemp("looking"), samples / "anticipation"
    trials = pd.read_csv(source / "trials.csv", dtype=str).query("participant <= 'S10'")
    trials["age"] = trials["participant"].str[1:].astype(int) + 16
    trials.to_csv(folder / "trials.csv", index=False)
    videos = copy_clips(source, folder / "videos", trials["clip"].unique().tolist())
    study, declared = folder / "study", ("--trials", folder / "trials.csv", "--not-mirrored")
    succeed(whichside, "code", videos, "--study", study, *declared)
    return study


@pytest.fixture
def looking(coded, tmp_path):
    return shutil.copytree(coded, tmp_path / "study")


def test_a_study_of_gaze_alone_goes_from_its_folder_to_its_own_report(whichside, looking):
    plan = looking / "analysis.toml"
    edited = plan.read_text().replace('"knows"', '"informed actor"')
    plan.write_text(edited := edited.replace('"misled"', '"deceived actor"'))
    run = succeed(whichside, "report", looking)
    assert plan.read_text() == edited
    assert chapters_of(looking)[:4] == [
        "First looks",
        "Looking time",
        "Latency",
        "Looking over time",
    ]
    opening, text = opening_of(looking), text_of(looking)
    assert opening.startswith(
        "study Does the share of first looks to the target depend on the condition?"
    )
    assert re.search(r"higher in informed actor \(\d+%\) than in deceived actor", opening)
    assert "longer in deceived actor" in opening
    assert text_between(looking, "header").count("<figure>") == 1
    assert "informed actor" in run.stdout
    assert "first sideways saccade, within each trial's own window" in text
    assert not re.search("choice|mcnemar|mixing|not possible|failed", text, re.I)
    assert fingerprints_of(looking) == {
        name: sha256(looking / name) for name in ("analysis.toml", "responses.csv")
    }
    assert_cites_what_it_lists(looking)


def test_the_plan_sets_the_outcomes_formulas_windows_and_exclusions(whichside, looking):
    (looking / "analysis.toml").write_text("""
        title = "Slow surprise"
        question = "Are misled looks slower?"
        [looking]
        window_ms = [1000, 1500]
        [exclusions]
        keep = ["age >= 19"]
        [outcomes.latency]
        formula = "log(onset_ms) ~ task + age + (1 | participant)"
        [outcomes.time_course]
        window_ms = [400, 1600]
        bin_ms = 200
    """)
    report = front_door.write_report(looking)
    assert report.path == looking / "report.html"
    assert chapters_of(looking)[:3] == ["Latency", "Looking over time", "The data"]
    text = text_of(looking)
    assert text.startswith("Slow surprise Are misled looks slower?")
    assert "keep only age >= 19 S01 and S02 16" in text
    assert re.search(r"BF10 / wide prior knows 8 .* misled 8 ", text)
    assert "Over 400 to 1,600 ms" in text
    assert "in bins of 200 ms" in text
    rows = pd.read_csv(looking / "responses.csv")
    assert (rows["target_ms"] + rows["distractor_ms"]).max() == pytest.approx(500, abs=0.2)
    fit = front_door.fit_lmm("log(onset_ms) ~ task + age + (1 | participant)", rows[rows.age >= 19])
    assert f"{-2 * fit['logLik']:.1f}" in text


def test_only_files_that_whichside_wrote_are_replaced_or_deleted(whichside, looking):
    page, figures = looking / "report.html", looking / "figures"
    (looking / "analysis.toml").write_text("[outcomes.latency]")
    page.write_text("the lab's own")
    run = whichside("report", looking)
    assert (run.exit_code, "report.html is in the way" in run.stderr) == (2, True)
    assert page.read_text() == "the lab's own"
    succeed(whichside, "report", looking, "--overwrite")
    (figures / "latency_means.png").write_text("touched up")
    (figures / "poster.svg").write_text("the lab's own")
    assert "latency_means.png is in the way" in whichside("report", looking).stderr
    (looking / "analysis.toml").write_text("[outcomes.time_course]")
    succeed(whichside, "report", looking)
    kept = {"latency_means.png", "poster.svg", "time_course.svg", "time_course.png"}
    assert {path.name for path in figures.glob("[!.]*")} == kept


def test_a_labs_own_copy_of_the_responses_is_neither_analysed_nor_replaced(whichside, looking):
    (looking / "analysis.toml").write_text("[outcomes.time_course]")
    (looking / "responses.csv").write_text("edited")
    succeed(whichside, "report", looking)
    assert "responses.csv is not what was analysed" in opening_of(looking)
    assert (looking / "responses.csv").read_text() == "edited"


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("[outcomes.latensy]", "[outcomes.latensy] is neither a column of the data nor one of"),
        ('[exclusions]\nkeep = ["agee > 3"]', "the data have no column agee"),
        ('[exclusions]\nkeep = ["age > 300"]', "leave no trial"),
        ('[exclusions]\nkeep = ["adults"]', "is no comparison"),
        ('[conditions]\nknows = "misled"', "would share a name"),
        ("[looking]\nmax_unseen = 2", "write a share from 0 to 1"),
    ],
)
def test_a_plan_that_does_not_fit_the_study_is_refused(whichside, looking, plan, message):
    (looking / "analysis.toml").write_text(plan)
    run = whichside("report", looking)
    assert (run.exit_code, message in run.stderr) == (2, True)
    assert not (looking / "report.html").exists()


def test_a_plan_and_a_study_that_differ_on_choices_are_pointed_out(whichside, samples, looking):
    (looking / "analysis.toml").write_text("[outcomes.gaze_and_choice]")
    assert "that takes both" in " ".join(succeed(whichside, "report", looking).stdout.split())
    (looking / "analysis.toml").write_text("[outcomes.time_course]")
    choices = pd.read_csv(samples / "anticipation/choices.csv").query("participant <= 'S10'")
    front_door.merge_choices(looking, choices)
    assert "The choices are not analysed" in succeed(whichside, "report", looking).stdout


# Games


@pytest.fixture(scope="module")
def games():
    from whichside.modelling.tom import simulate_study

    return simulate_study(participants=2, trials=10)


def test_excluding_the_only_player_leaves_the_rest_of_the_report(whichside, looking, games):
    (looking / "analysis.toml").write_text("[outcomes.latency]")
    pilot = games[games["participant"] == games["participant"][0]].assign(participant="pilot")
    with Study.open(looking) as study:
        store_games(study, pilot)
    succeed(whichside, "exclude", looking, "pilot", "--reason", "the lab's own trial run")
    succeed(whichside, "report", looking)
    assert chapters_of(looking)[:2] == ["Latency", "The data"]
    assert "Every game of hide-and-seek is excluded" in text_of(looking)
    assert "the lab's own trial run" in text_of(looking)


def test_a_report_of_games_alone_gives_its_exclusions(whichside, tmp_path, games):
    with Study.open(tmp_path, create=True) as study:
        store_games(study, games)
    succeed(whichside, "exclude", tmp_path, games["participant"][0], "--reason", "fell asleep")
    succeed(whichside, "report", tmp_path)
    assert "The games of 1 player were analysed. The study has 1 exclusion" in opening_of(tmp_path)
    assert "fell asleep" in text_of(tmp_path)
    assert fingerprints_of(tmp_path) == {"games.csv": sha256(tmp_path / "games.csv")}


def test_an_empty_study_is_refused(whichside, tmp_path):
    Study.open(tmp_path, create=True).close()
    run = whichside("report", tmp_path)
    assert (run.exit_code, "no clips and no games" in run.stderr) == (2, True)
    assert not (tmp_path / "report.html").exists()


# Plain tables


def test_the_card_game_keeps_its_results_and_spells_out_its_conditions(
    whichside, samples, tmp_path
):
    table = samples / "belief_tracking_reconstructed.csv"
    succeed(whichside, "report", table, "--out", tmp_path)
    opening = opening_of(tmp_path)
    assert "Reconstructed sample" in opening
    assert not re.search(r"\b(TB|FB|IG|CL)\b", opening)
    assert chapters_of(tmp_path)[:3] == [
        *("First looks and choices", "Rates and classical tests", "Log-odds mixing models")
    ]
    tests = whichside("stats", "tests", table, "--json").json
    assert all(f"{test['chisq']:.2f}" in text_of(tmp_path) for test in tests["mcnemar"])
    interaction = whichside("stats", "glmm", table, "--json").json["anova"][1]
    assert f"χ²(3) = {interaction['chisq']:.2f}" in opening
    assert fingerprints_of(tmp_path) == {
        "analysis.toml": sha256(tmp_path / "analysis.toml"),
        table.name: sha256(table),
    }
    assert_cites_what_it_lists(tmp_path)


def test_a_table_is_reported_under_its_own_names_and_plan(whichside, tmp_path):
    rng = np.random.default_rng(1)
    rows = [
        (f"c{child}", group, trial, round(rng.normal(mean, 5), 1))
        for child, (group, mean) in enumerate([("mono", 50), ("bi", 70)] * 8)
        for trial in range(1, 5 - 3 * (child == 3))
    ]
    table = pd.DataFrame(rows, columns=["Subject", "Group", "trial", "pupil"])
    table.assign(onset_ms=500).to_csv(path := tmp_path / "babies.csv", sep=";", index=False)
    (tmp_path / "analysis.toml").write_text("""
        [conditions]
        mono = "one language"
        bi = "two languages"
        tri = "three languages"
        [exclusions]
        min_trials = 2
        [outcomes.pupil]
        name = "pupil size"
    """)
    names = ("--column", "Subject=participant", "--column", "Group=task")
    succeed(whichside, "report", path, *names)
    text = text_of(tmp_path / "babies-report")
    assert "Does the pupil size depend on the condition?" in text
    assert "two languages" in opening_of(tmp_path / "babies-report")
    assert "The plan names conditions that no trial has: tri." in text
    assert "at least 2 usable gaze trials c3 1" in text
    assert f"whichside report babies.csv {' '.join(names)} --seed 2016" in text


def test_a_table_of_frames_gets_a_time_course_under_the_plans_exclusions(looking, tmp_path):
    frames = front_door.frames(looking).query("participant != 'S01' or trial == '3'")
    (plan := tmp_path / "plan.toml").write_text("[exclusions]\nmin_trials = 2")
    front_door.write_report(frames, plan=plan, out=tmp_path)
    assert chapters_of(tmp_path)[:2] == ["Looking over time", "The data"]
    assert "at least 2 usable gaze trials S01 1" in text_of(tmp_path)
    assert re.search(r"BF10 / wide prior knows 9 .* misled 9 ", text_of(tmp_path))


def test_a_table_with_a_bad_value_gets_no_report(whichside, tmp_path):
    (table := tmp_path / "looks.csv").write_text("participant,task,on_target\np1,a,1\np2,a,maybe")
    run = whichside("report", table)
    assert (run.exit_code, "row 3: on_target is 'maybe'" in run.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == [table]


def test_conditions_that_look_like_a_slip_of_the_pen_are_pointed_out(tmp_path):
    table = pd.DataFrame(
        {"participant": ["a", "b"], "task": ["near by", "near-by"], "on_target": 1}
    )
    front_door.write_report(table, out=tmp_path)
    assert "counted as different conditions: 'near by' and 'near-by'" in opening_of(tmp_path)


def test_looks_outside_the_planned_latencies_count_as_missing(tmp_path):
    onsets = [40, 300, 500, 2500]
    rows = [(f"p{who}", int(100 < ms < 2000), ms + who) for who in range(8) for ms in onsets]
    table = pd.DataFrame(rows, columns=["participant", "on_target", "onset_ms"])
    (plan := tmp_path / "plan.toml").write_text("[exclusions]\nlatency_ms = [100, 2000]")
    front_door.write_report(table.assign(task="cue"), plan=plan, out=tmp_path)
    assert "first looks count from 100 to 2,000 ms nobody 16" in text_of(tmp_path)
    assert "100%" in opening_of(tmp_path)
    front_door.write_report(table.drop(columns="on_target"), plan=plan, out=tmp_path)
    assert "first looks count from 100 to 2,000 ms nobody 16" in text_of(tmp_path)
    assert "latency of the first look (ms) was 404 " in opening_of(tmp_path)


def report_under(plan, table, folder):
    (folder / "plan.toml").write_text(plan)
    front_door.write_report(table, plan=folder / "plan.toml", out=folder, jobs=1)
    return text_of(folder)


def test_a_rule_on_the_gaze_row_takes_the_whole_trial_and_holds_one_comparison(tmp_path):
    rows = [
        (f"p{who}", "cue", measure, who % 2, status)
        for who in range(8)
        for measure, status in (("gaze", "human" if who < 3 else "auto"), ("choice", ""))
    ]
    table = pd.DataFrame(rows, columns=["participant", "task", "measure", "on_target", "status"])
    plan = '[outcomes.first_look]\n[exclusions]\nkeep = ["status != {}"]'
    assert "rules then left out 3 trials" in report_under(plan.format("human"), table, tmp_path)
    with pytest.raises(InputError, match="more than one comparison"):
        report_under(plan.format("human, review"), table, tmp_path)


def test_excluded_trials_stay_out_of_a_formula_on_the_labs_own_column(tmp_path):
    rows = [(f"p{n // 3}", "cue", n % 2, "", 3 + n // 3 + n % 3) for n in range(24)]
    rows += [("pilot", "cue", None, "excluded", 900)] * 3
    table = pd.DataFrame(rows, columns=["participant", "task", "on_target", "reason", "pupil"])
    plan = '[outcomes.looking]\nformula = "pupil ~ 1 + (1 | participant)"'
    assert "24 rows used" in report_under(plan, table, tmp_path)
    assert "The mean pupil was 7.5 (95% interval 5.5 to 9.5)." in opening_of(tmp_path)


@pytest.mark.parametrize(("reason", "n_rows"), [({}, 24), ({"reason": ""}, 16)])
def test_latency_takes_the_rows_of_stats_lmm(tmp_path, reason, n_rows):
    """Only a study's table, which has `reason`, holds onsets of looks that were no response."""
    rows = [(f"p{n // 3}", 1 if n % 3 else None, 300 + 9 * n + n % 5) for n in range(24)]
    table = pd.DataFrame(rows, columns=["participant", "on_target", "onset_ms"]).assign(**reason)
    assert f"{n_rows} rows used" in report_under("[outcomes.latency]", table, tmp_path)
    assert len(front_door.fit_lmm(data=table, outcome="onset_ms").design.rows) == n_rows


# One task, named with markup, and a doubtful clip


@pytest.fixture
def study(whichside, samples, tmp_path):
    clips = [clip for clip in planted_looks(samples) if clip.endswith("_IG.mp4")]
    (tmp_path / "trials.csv").write_text(
        "clip,participant,task,target_side\n"
        + "".join(f"{clip},{clip[:3]},{HOSTILE},left\n" for clip in clips)
    )
    videos = copy_clips(samples, tmp_path / "videos", clips)
    whichside("code", videos, "--study", tmp_path / "study", "--trials", tmp_path / "trials.csv")
    (tmp_path / "study/analysis.toml").write_text("[outcomes.first_look]")
    return tmp_path / "study"


def test_statistics_wait_for_mirroring_and_then_follow_an_audit(whichside, samples, study):
    assert "No statistics on gaze or choices" in succeed(whichside, "report", study).stdout
    assert "--not-mirrored" in opening_of(study)
    assert "chance" not in text_of(study)

    succeed(whichside, "merge", study, "--not-mirrored")
    truth = planted_looks(samples)
    with Study.open(study) as opened:
        opened.settings.review = type(opened.settings.review)(audit_percent=100)
        sure = [row for row in current_looks(opened) if row.status == "auto"]
        for row in sure:
            look = "none" if row.participant == "P01" else truth[row.clip]
            add_code(opened, row.segment, "coder", Answer(look))
    succeed(whichside, "report", study, "--seed", 7, "--jobs", 1)
    page, text = (study / "report.html").read_text(), text_of(study)
    doubtful = sum(row["status"] == "review" for row in read_rows(study / "gaze.csv"))
    assert "<script" not in page
    assert f"gaze against chance in {HOSTILE}" in text
    assert "No test of first looks gave a reliable result" in text
    assert f"the {doubtful} doubtful trial" in text
    assert f"people coded {len(sure)}" in text
    assert "whichside report DIR --seed 7" in text
    assert str(study) not in page
    assert "so these results are provisional" in opening_of(study)
    assert "`" not in text
    assert_cites_what_it_lists(study)

"""`stats timecourse`."""

import json

import numpy as np
import pandas as pd
import pytest
from glmm.glmm_data import saved, words
from looks.planted_tracks import planted_track
from review.review_studies import plant_tracks
from scipy import stats

from benchmarks.calibration import Truth, tally
from benchmarks.calibration._people import SPARSE_TASK
from benchmarks.calibration.timecourse import judge, simulate
from whichside.api.looking import analyse_timecourse
from whichside.errors import InputError


def study(people=14, trials=4, effect=1.5, seed=0, **others):
    return simulate(Truth(people, trials, 0.5, 0.3, effect, **others), np.random.default_rng(seed))


def assert_holds(ours, theirs, path=""):
    """Every figure of the reference is ours too. Rows may come in any order."""
    if isinstance(theirs, dict):
        for key in theirs.keys() - {"note", "eyetrackingR"}:
            assert_holds(ours[key], theirs[key], f"{path}.{key}")
    elif isinstance(theirs, list) and isinstance(theirs[0], dict):
        names = [n for n in ("participant", "trial", "task", "start", "time_ms") if n in theirs[0]]
        rows = (
            sorted(r, key=lambda row: [str(row[n]).removesuffix(".0") for n in names])
            for r in (ours, theirs)
        )
        for own, other in zip(*rows, strict=True):
            assert_holds(own, other, path)
    elif theirs is None or isinstance(theirs, str | bool):
        assert ours == theirs, path
    else:
        assert ours == pytest.approx(theirs, rel=1e-6, abs=1e-6), path


def assert_same_test(ours, theirs):
    keys = ("statistic", "n_participants", "threshold", "bins")
    assert_holds(ours, {key: theirs[key] for key in keys})
    for own, other in zip(ours["clusters"], theirs["clusters"], strict=True):
        assert_holds(own, {key: other[key] for key in ("start_ms", "end_ms", "sum")})
        error = np.hypot(own["p_mcse"], other["p_mcse"])
        assert 0 < own["p"] == pytest.approx(other["p"], abs=4 * error + 1e-4)


def test_every_figure_matches_eyetrackingr(whichside, shared):
    reference = json.loads(
        (shared / "stats/reference/timecourse/word_recognition.json").read_text()
    )
    path = shared / "stats" / reference["data"]
    windows = ["--window", "0:5500", "--window", "367:2000"]
    found = whichside("stats", "timecourse", path, "--column", "place=aoi", *windows, "--json").json
    assert_holds(
        found, {key: reference[key] for key in ("trackloss", "windows", "bins", "switches")}
    )
    tests = reference["cluster_tests"]
    for name in ("against_chance", "between_tasks"):
        assert_same_test(found["cluster_tests"][name], tests[name])

    data = pd.read_csv(path).merge(pd.read_csv(path.with_name("word_recognition_trials.csv")))
    swapped = data["place"].replace({"target": "distractor", "distractor": "target"})
    data["aoi"] = swapped.where(data["task"] == "inanimate", data["place"])
    animate = analyse_timecourse(data, covariate="vocabulary").to_dict()["cluster_tests"]
    assert_same_test(animate["between_tasks"], tests["vignette_within"])
    assert_same_test(animate["covariate"], tests["vignette_between"])


def test_a_small_table_gives_what_counting_by_hand_does():
    places = {"t": "target", "d": "distractor", "o": "other", "m": "missing"}
    trials = {1: "ddmttttt", 2: "ttttttdd", 3: "mmmttttt", 4: "otdddddd"}
    rows = [
        ("A", n, 200 * at, places[c]) for n, text in trials.items() for at, c in enumerate(text)
    ]
    table = pd.DataFrame(rows, columns=["participant", "trial", "time_ms", "aoi"])
    found = analyse_timecourse(table, bin_ms=400).to_dict()
    assert [trial["excluded"] for trial in found["trackloss"]["trials"]] == [
        False,
        False,
        True,
        False,
    ]
    (person,) = found["windows"][0]["participants"]
    assert (person["target"], person["n"]) == (12, 22)
    assert person["mean_of_trials"] == pytest.approx((5 / 7 + 6 / 8 + 1 / 7) / 3)
    assert [row["mean"] for row in found["bins"]] == pytest.approx([3 / 5, 3 / 5, 4 / 6, 2 / 6])
    switches = [(t["start"], t["leave_ms"], t["switch_ms"]) for t in found["switches"]["trials"]]
    assert switches == [("distractor", 400, 600), ("target", 1200, 1200), (None, None, None)]
    assert found["switches"]["reaction_time"]["means"][0]["mean_ms"] == 600


@pytest.mark.filterwarnings("ignore:Precision loss")  # SciPy's, where a group is all alike
@pytest.mark.parametrize("is_between", [False, True])
def test_exact_p_values_are_scipys(is_between):
    data = study(12 if is_between else 9, trials=12, unequal_groups=is_between)
    data["aoi"] = data["aoi"].replace("missing", "target")
    test = analyse_timecourse(data).pairs["0", "1"]
    shares = (data["aoi"] == "target").groupby(
        [data[n] for n in ("task", "participant", "time_ms")]
    )
    a, b = (shares.mean()[task].unstack().to_numpy() for task in (0, 1))
    values = np.vstack([a, b]) if is_between else a - b

    def largest_mass(first, second=None):
        if is_between:
            t = stats.ttest_ind(values[first.astype(int)], values[second.astype(int)]).statistic
        else:
            t = stats.ttest_1samp(first[:, None] * values, 0).statistic
        signs = np.sign(t) * (np.abs(t) > test.threshold)
        runs = np.cumsum(np.diff(signs, prepend=0) != 0)
        return np.abs(np.bincount(runs, t * (signs != 0))).max()

    given = (np.arange(8), np.arange(8, 12)) if is_between else (np.ones(9),)
    kind = "independent" if is_between else "samples"
    expected = stats.permutation_test(
        given, largest_mass, permutation_type=kind, alternative="greater", n_resamples=np.inf
    )
    best = max(test.clusters, key=lambda cluster: abs(cluster.sum))
    assert test.exact
    assert (abs(best.sum), best.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_the_words_find_the_effect_and_never_date_it(whichside, tmp_path):
    run = whichside("stats", "timecourse", saved(study(), tmp_path), "--figures", tmp_path)
    findings = words(run.stdout.split("Share of looking")[0])
    assert (
        "Over 0 to 2,000 ms, looking at the target was lower in task 0 than in task 1" in findings
    )
    assert findings.count(" ms") == 1
    assert "not when it began" in words(run.stdout)
    assert (tmp_path / "time_course.png").exists()


def test_the_order_of_rows_and_a_baseline_change_nothing():
    data = study(people=20)
    before = data.assign(time_ms=data["time_ms"] - 2000, aoi="missing")
    shuffled = pd.concat([data, before]).sample(frac=1, random_state=1)
    assert analyse_timecourse(shuffled).to_dict() == analyse_timecourse(data).to_dict()


def test_a_study_and_its_exported_frames_keep_slow_looks_and_agree(tmp_path, whichside):
    onsets_ms = {"quick": 300, "slow": 1500, "calibration": 400}
    tracks = {
        f"P{who}_{task}.mp4": planted_track([(onset_ms + 34 * who, 12)])
        for who in range(3)
        for task, onset_ms in onsets_ms.items()
    }
    folder = plant_tracks(tmp_path, tracks)
    trials = [(clip, *clip.removesuffix(".mp4").split("_")) for clip in tracks]
    plan = pd.DataFrame(trials, columns=["clip", "participant", "task"]).assign(mirrored=True)
    plan["analyse"] = plan["task"] != "calibration"
    plan["target_side"] = np.where(plan["analyse"], "right", "")
    whichside("merge", folder, "--trials", saved(plan, tmp_path))
    whichside("export", folder, "--format", "frames", "--out", tmp_path / "out")
    course = analyse_timecourse(folder)
    assert (course.tasks, course.trackloss.n_trials) == (["quick", "slow"], 6)
    assert course.trackloss.n_excluded == 0
    assert analyse_timecourse(tmp_path / "out" / "frames.csv").to_dict() == course.to_dict()
    assert analyse_timecourse(folder, max_trackloss=0.25).trackloss.n_excluded == 3

    planned = "[looking]\nmax_unseen = 0.3\n[outcomes.time_course]\nwindow_ms = [0, 1800]\n"
    (folder / "analysis.toml").write_text(planned + "bin_ms = 200")
    printed = whichside("stats", "timecourse", folder, "--json").json
    assert (printed["window_ms"], printed["bin_ms"]) == ([0, 1800], 200)
    assert printed["trackloss"]["max_unseen"] == 0.3
    (folder / "analysis.toml").write_text(planned + "max_trackloss = 0.25")
    assert analyse_timecourse(folder).trackloss.n_excluded == 3
    given = analyse_timecourse(folder, [(0, 2000)], bin_ms=50, max_trackloss=1)
    assert (given.window_ms, given.bin_ms, given.trackloss.n_excluded) == ((0, 2000), 50, 0)


def test_a_slip_in_spelling_makes_no_further_task_or_trial():
    clean = study().astype({"trial": str}).assign(task=lambda d: np.where(d["task"], "a", "b"))
    typed = clean.copy()
    typed.loc[typed.index[:2], "task"] += "."
    typed.loc[typed.index[2], "trial"] += ".0"
    typed["task"] = typed["task"].mask(
        typed["time_ms"] == 500, typed["task"].replace("a", "\uff41")
    )
    assert analyse_timecourse(typed).to_dict() == analyse_timecourse(clean).to_dict()


def test_one_straggling_trial_does_not_drown_the_effect():
    data = study(people=20)
    late = data[data["participant"] < 2].assign(time_ms=data["time_ms"] + 2000)
    late["aoi"] = np.where(late["task"] == 1, "target", "distractor")
    test = analyse_timecourse(pd.concat([data, late])).pairs["0", "1"]
    assert min(cluster.p for cluster in test.clusters) < 0.01
    assert max(cluster.end_ms for cluster in test.clusters) <= 2000


def test_too_few_people_are_not_testable(whichside, tmp_path):
    text = words(whichside("stats", "timecourse", saved(study(5, 30, 4), tmp_path)).stdout)
    assert "not testable in task 0 against task 1" in text
    assert "no evidence against an effect" in text


def test_three_tasks_are_compared_in_pairs_with_a_correction():
    data = pd.concat([study(), study(seed=1).query("task == 1").assign(task=2)])
    tests = analyse_timecourse(data).to_dict()["cluster_tests"]
    assert [pair["difference"] for pair in tests["pairs"]] == ["0 - 1", "0 - 2", "1 - 2"]
    raw = [cluster["p"] for pair in tests["pairs"] for cluster in pair["clusters"]]
    assert [c["p"] for c in tests["between_tasks"]["clusters"]] == [min(1, 3 * p) for p in raw]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda d: d.assign(time_ms=d["time_ms"] / 1000), {}, "look like seconds"),
        (lambda d: d.drop(columns="trial"), {}, "ITS_NAME=trial"),
        (lambda d: d.assign(participant=np.where(d["task"], "p1", "P1")), {}, "letter case"),
        (lambda d: d.assign(aoi="left"), {}, "'target' or 'distractor'"),
        (lambda d: d.assign(aoi="other"), {}, "neither picture"),
        (lambda d: d.assign(time_ms=d["time_ms"] + 1e6 * d["trial"]), {}, "each trial's start"),
        (lambda d: d, {"windows": [(5000, 6000)]}, "Times run from 0 to 1900"),
        (lambda d: d, {"windows": [(0.3, 2)]}, "in milliseconds"),
        (lambda d: d, {"max_trackloss": 25}, "share from 0 to 1"),
        (lambda d: d.assign(age=d["trial"]), {"covariate": "age"}, "varies within"),
        (lambda d: d.assign(age=18), {"covariate": "age"}, "differ between participants"),
    ],
)
def test_a_slip_is_refused_with_its_cause(change, options, cause):
    with pytest.raises(InputError, match=cause):
        analyse_timecourse(change(study()), **options)


@pytest.mark.parametrize(
    ("rate", "between"), [(0.5, True), (0.9, True), (0.9, False), (0.97, True), (0.97, False)]
)
def test_a_task_with_few_trials_does_not_differ_for_being_noisy(rate, between):
    truth = Truth(40, 16, rate, 0.4, unequal_groups=between, variant=SPARSE_TASK)
    found = {cell.sentence: cell.share for cell in tally(judge, [truth], studies=150)}
    for sentence in ("Cluster between tasks", "Window between tasks", "Cluster on a covariate"):
        assert found[sentence] <= 0.08


@pytest.mark.parametrize("between", [False, True])
def test_an_effect_is_still_found_where_one_task_has_few_trials(whichside, tmp_path, between):
    truth = Truth(40, 16, 0.6, 0.3, effect=2, unequal_groups=between, variant=SPARSE_TASK)
    data = simulate(truth, np.random.default_rng(0))
    assert analyse_timecourse(data).pairs["0", "1"].checked
    data["age"] = data["participant"].where(data["participant"] > 2)
    text = words(
        whichside("stats", "timecourse", saved(data, tmp_path), "--covariate", "age").stdout
    )
    assert "the larger p was taken" in text and "test of age rests on the 37 participants" in text
    assert "was lower in task 0" in text


@pytest.mark.parametrize(
    ("size", "verdict"), [(1, "not testable"), (3, "not testable"), (4, "lower")]
)
def test_a_group_of_under_four_is_not_compared(whichside, tmp_path, size, verdict):
    looks = [(who, "few" if who < size else "many", ms) for who in range(30) for ms in (0, 100)]
    data = pd.DataFrame(looks, columns=["participant", "task", "time_ms"])
    data["aoi"] = np.where(data["task"] == "few", "distractor", "target")
    text = words(whichside("stats", "timecourse", saved(data, tmp_path)).stdout)
    assert f"ms, looking at the target was {verdict} in few" in text


@pytest.mark.parametrize("unit", [1 / 12, 30.4, 2.6e9])
def test_a_covariates_unit_changes_no_p_value(unit):
    """The older give more trials and look at the target more, so the second test is made."""
    rng = np.random.default_rng(0)
    rows = [
        (age, trial, 100 * step, "target" if rng.random() < 0.45 + age / 70 else "distractor")
        for age in range(12, 37)
        for trial in range(age // 2 - 3)
        for step in range(10)
    ]
    data = pd.DataFrame(rows, columns=["participant", "trial", "time_ms", "aoi"])
    months, other = (
        analyse_timecourse(data.assign(age=data["participant"] * k), covariate="age").covariate[1]
        for k in (1, unit)
    )
    assert other.checked
    assert [c.p for c in other.clusters] == [c.p for c in months.clusters]
    assert min(c.p for c in other.clusters) < 0.001


def test_a_few_early_lookers_who_agree_drown_no_large_effect():
    """Only three have left the centre in the first bin. A quarter of all flips make them agree."""
    first = ["target", "distractor", "target", *["other"] * 9]
    rows = [
        (who, trial, 100 * step, "distractor" if trial == (who + step) % 8 else "target")
        for who in range(12)
        for trial in range(4)
        for step in range(1, 20)
    ] + [(who, 0, 0, aoi) for who, aoi in enumerate(first)]
    data = pd.DataFrame(rows, columns=["participant", "trial", "time_ms", "aoi"])
    assert [cluster.p for cluster in analyse_timecourse(data).against_chance.clusters] == [0.5**11]
    alike = analyse_timecourse(data.assign(aoi="target")).against_chance
    assert [row["t"] for row in alike.bins] == pytest.approx([12] * 20)

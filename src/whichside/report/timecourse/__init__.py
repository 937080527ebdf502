"""Looking over time, in words, tables and figures. No sentence says when an effect began."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from whichside.defaults import ALPHA
from whichside.modelling.timecourse import TimeCourse
from whichside.modelling.timecourse.analysis import adjusted
from whichside.modelling.timecourse.clusters import FEWEST_IN_GROUP, Cluster, ClusterTest
from whichside.modelling.timecourse.proportions import WindowProportions
from whichside.report import apa
from whichside.report.document import Block, Caution, Finding, Folded, Plot, Section, Table
from whichside.report.evidence import (
    ABOVE,
    AGAINST_CHANCE,
    BELOW,
    BETWEEN,
    UNDECIDED,
    UNTESTABLE,
    WIDENED,
    Tested,
    Verdict,
    both_factors,
    fewest_to_flip,
    task_name,
    verdict_sentence,
)
from whichside.report.timecourse.figures import draw_curves, draw_switches
from whichside.wording import listed

MANY_DROPPED = 1 / 3
_CHECK = (
    "Where conditions differed in their numbers of trials or in noise, clusters were also tested "
    "with the variance pooled over time, and the larger p was taken."
)
NOT_WHEN = (
    "A cluster test shows that there is a difference, not when it began or ended: a cluster's "
    "edges are not tested (Sassenhagen & Draschkow, 2019)."
)
MARIS = (
    "Maris, E., & Oostenveld, R. (2007). Nonparametric statistical testing of EEG- and MEG-data. "
    "Journal of Neuroscience Methods, 164(1), 177–190."
)
SASSENHAGEN = (
    "Sassenhagen, J., & Draschkow, D. (2019). Cluster-based permutation tests of MEG/EEG data do "
    "not establish significance of effect latency or location. Psychophysiology, 56(6), e13335."
)


def timecourse_section(course: TimeCourse) -> Section:
    details = [
        _trackloss(course),
        *map(_window_table, course.windows[1:]),
        *(_pair_table(window) for window in course.windows if window.pairs),
        *_cluster_blocks(course),
        *_switch_blocks(course),
    ]
    blocks: list[Block] = [
        *_findings(course),
        *cautions(course),
        *_notes(course),
        Plot(
            "time_course",
            "Looking at the target as a share of looking at either side: participants' mean with "
            f"its 95% interval, in bins of {course.bin_ms:g} ms. The thin line is chance.",
            partial(draw_curves, course),
        ),
        _window_table(course.windows[0]),
        Folded("Clusters, switches and lost trials", details),
    ]
    return Section("Looking over time", blocks, _methods(course), [MARIS, SASSENHAGEN])


def cautions(course: TimeCourse) -> Iterator[Caution]:
    if any(not _can_tell(test, len(f)) for f in _families(course) for test in f.values()):
        yield Caution(
            "A test that is not testable had too few participants to show an effect, whatever they "
            f"did, and is no evidence against an effect. One test needs {fewest_to_flip()} "
            f"participants, or {FEWEST_IN_GROUP} in each of two groups, and several need more."
        )
    loss = course.trackloss
    if loss.n_excluded > MANY_DROPPED * loss.n_trials:
        advice = (
            "Time courses that await review are coded with 'whichside review --time-course'."
            if loss.max_trackloss is None
            else "Time at the centre counts as lost, so late looks are dropped first. Check that "
            "the window and the limit are those that you planned."
        )
        yield Caution(f"{_trackloss(course)} {advice}")


def _notes(course: TimeCourse) -> Iterator[str]:
    if any(test.checked for test in _tests(course)):
        yield _CHECK
    name, test = course.covariate or ("", None)
    if (
        test
        and course.against_chance
        and test.n_participants < course.against_chance.n_participants
    ):
        yield f"The test of {name} rests on the {test.n_participants} participants with a value."


def _families(course: TimeCourse) -> list[Mapping[Any, ClusterTest | None]]:
    return [course.pairs, course.by_task, dict([course.covariate] if course.covariate else [])]


def _tests(course: TimeCourse) -> list[ClusterTest]:
    return [test for family in _families(course) for test in family.values() if test]


def _findings(course: TimeCourse) -> Iterator[Finding]:
    subject = f"Over {_span(course.window_ms)}, looking at the target"
    if course.pairs:
        yield Finding(verdict_sentence(subject, BETWEEN, _verdicts(course.pairs)))
        subject = "Looking at the target"
    yield Finding(verdict_sentence(subject, AGAINST_CHANCE, _verdicts(course.by_task)))
    if course.covariate:
        verdicts = _verdicts({f"greater {course.covariate[0]}": course.covariate[1]})
        yield Finding(verdict_sentence("It", BETWEEN, verdicts, "with"))


def _verdicts[T: Tested](tests: Mapping[T, ClusterTest | None]) -> Iterator[Verdict]:
    """A test's side is that of its significant clusters. It may have both."""
    n_tests = sum(map(bool, tests.values()))
    for name, test in tests.items():
        if test is None or not _can_tell(test, n_tests):
            yield Verdict(name, UNTESTABLE)
            continue
        ranked = sorted(test.clusters, key=lambda cluster: abs(cluster.sum))
        reliable = {
            BELOW if c.sum < 0 else ABOVE: c for c in ranked if adjusted(c.p, n_tests) < ALPHA
        }
        for side, cluster in reliable.items():
            when = "for part of the time " * (len(reliable) > 1)
            yield Verdict(name, side, f"{when}({_figures(cluster, n_tests)})")
        if not reliable:
            figures = _figures(ranked[-1], n_tests) if ranked else "no cluster"
            yield Verdict(name, UNDECIDED, f"({figures})")


def _can_tell(test: ClusterTest | None, n_tests: int) -> bool:
    return test is not None and adjusted(test.p_floor, n_tests) < ALPHA


def _figures(cluster: Cluster, n_tests: int) -> str:
    return f"cluster mass {cluster.sum:,.1f}, {apa.p_value(adjusted(cluster.p, n_tests))}"


def _span(span_ms: tuple[float, float]) -> str:
    return f"{span_ms[0]:,.0f} to {span_ms[1]:,.0f} ms"


def _trackloss(course: TimeCourse) -> str:
    loss = course.trackloss
    if loss.max_trackloss == 1 and not loss.n_excluded:
        return "No trial was dropped for time on neither side."
    why = (
        f"unseen for over {loss.max_unseen:.0%} of the window, or awaited review"
        if loss.max_trackloss is None
        else f"on neither side for over {loss.max_trackloss:.0%} of the window"
    )
    return (
        f"{loss.n_excluded:,} of {apa.count(loss.n_trials, 'trial')} were dropped because the eyes "
        f"were {why}, which left {apa.count(loss.n_participants_kept, 'participant')}."
    )


def _test_cells(row: Mapping[str, Any]) -> list[str]:
    limits = apa.interval(row["low"], row["high"], unit=True)
    estimate = f"{apa.bounded(row['estimate'])} {limits}"
    t = apa.ABSENT if math.isnan(row["t"]) else f"{row['t']:z.2f} ({round(row['df'], 1):g})"
    factors = " / ".join(both_factors(row["bayes_factor"]))
    return [f"{row['participants']:,}", estimate, t, apa.p_cell(row["p_holm"]), factors]


def _test_table(first: str, rows: list[list[str]], caption: str) -> Table:
    header = [first, "People", "Mean [95% CI]", "t (df)", "p", "BF10 / wide prior"]
    return Table(header, rows, caption + " P-values are Holm-adjusted." * (len(rows) > 1))


def _window_table(window: WindowProportions) -> Table:
    rows = [[row["task"], *_test_cells(row)] for row in window.chance]
    caption = (
        f"Share of looking at the target from {_span(window.window_ms)}, against chance (.50)."
    )
    return _test_table("Task", rows, caption)


def _pair_table(window: WindowProportions) -> Table:
    rows = [
        [f"{row['first']} − {row['second']} ({row['design']})", *_test_cells(row)]
        for row in window.pairs
    ]
    return _test_table("Tasks", rows, f"Differences in that share from {_span(window.window_ms)}.")


def _cluster_blocks(course: TimeCourse) -> Iterator[Block]:
    families: list[Mapping[str, ClusterTest | None]] = [
        {f"{a} − {b}": test for (a, b), test in course.pairs.items()},
        {f"{task} − chance": test for task, test in course.by_task.items()},
        {"all tasks − chance": course.against_chance} if course.pairs else {},
        dict([course.covariate] if course.covariate else []),
    ]
    rows = [
        [
            name,
            _span((cluster.start_ms, cluster.end_ms)),
            apa.number(cluster.sum, 1),
            apa.p_cell(adjusted(cluster.p, sum(map(bool, family.values())))),
        ]
        for family in families
        for name, test in family.items()
        for cluster in (test.clusters if test else [])
    ]
    if rows:
        allowing = ", with Bonferroni's correction for the tasks or pairs" * bool(course.pairs)
        yield Table(["Test", "Bins", "Mass", "p"], rows, f"Every cluster{allowing}. {NOT_WHEN}", 2)


def _switch_blocks(course: TimeCourse) -> Iterator[Block]:
    switches = course.switches
    if switches.means.empty:
        yield "No trial began with the eyes on a side, so there are no switch times."
        return
    rows = [
        [task, start, f"{trials:,}", f"{switched:,}", apa.number(mean_ms, 0)]
        for task, start, trials, switched, mean_ms in switches.means.to_numpy()
    ]
    yield Table(
        ["Task", "Began on", "Trials", "Switched", "Mean (ms)"],
        rows,
        f"Time from {switches.onset_ms:g} ms until the eyes first landed on the other side.",
        label_columns=2,
    )
    means = [
        f"{mean_ms:,.0f} ms in {task_name(task)} ({apa.count(trials, 'trial')})"
        for task, trials, mean_ms in switches.reaction_time["means"].to_numpy()
    ]
    if means:
        yield (
            "Reaction time, which is the time to land on the target from the distractor where that "
            f"was {_span(switches.reaction_time['window_ms'])}, averaged {listed(means)}."
        )
    yield Plot(
        "switches",
        "The share of trials in which the eyes had switched sides, by where they began.",
        partial(draw_switches, course),
        (6.5, 3.0),
    )


def _methods(course: TimeCourse) -> str:
    tests = _tests(course)
    drawn = max((test.permutations for test in tests if not test.exact), default=0)
    statistics = " or ".join(dict.fromkeys(test.statistic for test in tests)) or "t"
    return (
        f"Looking was analysed from {_span(course.window_ms)}. {_trackloss(course)} Each "
        "participant's proportion was the samples on the target over those on either side, pooled "
        f"across trials, in the whole window and in bins of {course.bin_ms:g} ms. Adjacent bins "
        f"whose {statistics} passed the two-sided .05 threshold formed clusters; bins with under a "
        "quarter of the participants were left out. A cluster's summed t was compared with the "
        f"largest in {f'{drawn:,}' if drawn else 'all'} permutations of whole participants "
        "(Maris & Oostenveld, 2007)"
        + (", with Bonferroni's correction for the tasks or pairs. " if course.pairs else ". ")
        + f"{_CHECK} " * any(test.checked for test in tests)
        + f"{WIDENED} " * any(row["widened"] for one in course.windows for row in one.pairs)
        + NOT_WHEN
    )

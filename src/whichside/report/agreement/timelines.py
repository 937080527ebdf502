"""Agreement on where the eyes were throughout each trial."""

from collections.abc import Iterator

from whichside.looks.timeline import LONGEST_TRANSIT_MS
from whichside.modelling.agreement import ONSET_TOLERANCE_MS
from whichside.modelling.timelines import FRAMES_PER_S, SAME_SWITCH_MS, TimelineAgreement
from whichside.report import apa
from whichside.report.agreement import phrases
from whichside.report.agreement.phrases import Coders, cells, names
from whichside.report.document import Block, Finding, Folded, Section, Table
from whichside.study.review.agreement import StudyAgreement
from whichside.study.store.human_codes import MACHINE

PLACE_NAMES = ("picture left", "centre", "picture right", "away", "unseen")

_ICC = (
    "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in assessing rater "
    "reliability. Psychological Bulletin, 86(2), 420-428."
)


def timelines_section(result: StudyAgreement) -> Section:
    pairs, effort = result.timeline_pairs, result.timeline_effort
    paragraphs = list(_paragraphs(result))
    blocks: list[Block] = [
        *map(Finding, paragraphs),
        *phrases.unfinished_audit(result.timeline_audit.n_waiting if effort.n_answers else 0),
        *(block for c, pair in pairs.items() for block in phrases.opposite_sides(c, pair.sides)),
        *phrases.adjudications(effort),
        _summary_table(pairs),
        Folded("Each pair's time courses", [_pair_section(*item) for item in pairs.items()]),
    ]
    return Section("Time courses", blocks, " ".join([*_methods(result), *paragraphs]), [_ICC])


def _paragraphs(result: StudyAgreement) -> Iterator[str]:
    """Write of the two people who share the most trials, and of the machine.

    A finished audit speaks for the machine; failing that, whoever has coded the most.
    """
    pairs = sorted(result.timeline_pairs.items(), key=lambda item: -item[1].n_trials)
    for coders, pair in [item for item in pairs if MACHINE not in item[0]][:1]:
        yield _paragraph(phrases.subject(coders), pair)
    audit = result.timeline_audit
    if audit.agreement and not audit.n_waiting:
        who = "In a random audit of the timelines that it was sure of, the machine and people"
        yield _paragraph(who, audit.agreement)
        return
    for coders, pair in [item for item in pairs if MACHINE in item[0]][:1]:
        yield _paragraph(phrases.subject(coders), pair)


def _paragraph(who: str, pair: TimelineAgreement) -> str:
    frames, switches, proportions = pair.frames, pair.switches, pair.proportions
    sentences = [
        f"{who} agreed on where the eyes were in {apa.percent(frames.agreement, 1)} of "
        f"{apa.count(frames.n, 'frame')} from {apa.count(pair.n_trials, 'trial')}"
        f"{phrases.kappa_clause(frames)}."
    ]
    if switches.agreement is not None:
        sentence = f"Of their switches of gaze, {apa.percent(switches.agreement, 1)} matched"
        if switches.onsets:
            close = apa.percent(switches.onsets.share_within_tolerance, 1)
            sentence += f", and {close} of these lay within one frame"
        sentences.append(f"{sentence}.")
    if proportions:
        points = apa.number(100 * proportions.mean_absolute_difference, 1)
        icc = "" if proportions.icc is None else f" (ICC = {apa.bounded(proportions.icc)})"
        sentences.append(
            f"On average, a trial's proportion of looking differed by {points} percentage "
            f"points{icc}."
        )
    return " ".join(sentences)


def _summary_table(pairs: dict[Coders, TimelineAgreement]) -> Table:
    rows = [
        [names(coders), f"{p.n_trials:,}", *cells(p.frames), apa.percent(p.switches.agreement, 1)]
        for coders, p in pairs.items()
    ]
    header = ["Coders", "Trials", "Frames [95% CI]", "Kappa [95% CI]", "Switches"]
    return Table(header, rows, "Agreement on time courses, as they were before any adjudication")


def _pair_section(coders: Coders, pair: TimelineAgreement) -> Section:
    blocks: list[Block] = [phrases.confusion_table(coders, PLACE_NAMES, pair.confusion, "Frames")]
    if sides := pair.sides:
        blocks.append(
            f"Side: where both saw the eyes on a side ({apa.count(sides.n, 'frame')}), they gave "
            f"the same one in {apa.percent(sides.agreement, 1)}."
        )
    switches = pair.switches
    blocks.append(
        f"Switches: {coders[0]} marked {switches.n_first:,} and {coders[1]} {switches.n_second:,}, "
        f"of which {switches.n_matched:,} matched. They had the same places in the same order in "
        f"{apa.percent(switches.comparable_trials)} of trials."
    )
    if switches.onsets:
        blocks.append(f"Timing: in matching switches, {phrases.timing(coders, switches.onsets)}")
    return Section(names(coders), blocks)


def _methods(result: StudyAgreement) -> Iterator[str]:
    if result.timeline_effort.n_answers:
        yield (
            "Coders marked each change of place. A key pressed during play was put back to the "
            "sharpest change in the picture of the eyes just before it, and could be adjusted."
        )
    yield (
        f"Time courses were compared before adjudication, at {FRAMES_PER_S} frames a second, in "
        "five categories (left, centre, right, away and unseen), with intervals widened for "
        "clustering by trial and participant, and for one more trial of complete disagreement. "
        f"Eyes unseen for up to {LONGEST_TRANSIT_MS:.0f} ms, as in a blink, counted as on the "
        "place where they were next seen. "
        "Two switches matched if they reached the same place "
        f"within {SAME_SWITCH_MS:.0f} ms, and lay within one frame if at most {ONSET_TOLERANCE_MS} "
        "ms apart. The intraclass correlation (ICC) is that for absolute agreement of single "
        "coders (Shrout & Fleiss, 1979) on the proportion of looking to the target."
    )

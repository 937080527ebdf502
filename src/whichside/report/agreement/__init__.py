"""Agreement between coders, and the audits of the machine, in words and tables."""

from whichside.report import apa
from whichside.report.agreement.looks import looks_section
from whichside.report.agreement.timelines import timelines_section
from whichside.report.document import Block, Section
from whichside.study.review.agreement import StudyAgreement

TITLE = "Agreement between coders"

_CITATIONS = (
    "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and "
    "Psychological Measurement, 20(1), 37-46.",
    "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. "
    "Journal of the American Statistical Association, 22(158), 209-212.",
)


def agreement_section(result: StudyAgreement) -> Section:
    """Write up agreement; for a study that nobody has coded by eye, a sentence saying so."""
    parts = [looks_section(result)] if result.pairs else []
    parts += [timelines_section(result)] if result.timeline_pairs else []
    if not parts:
        return Section(TITLE, ["No clip has codes from two coders, the machine included."])
    blocks: list[Block] = [Section(part.title, part.blocks) for part in parts]
    if result.n_hand_codes_left_out:
        left_out = apa.count(result.n_hand_codes_left_out, "hand code")
        blocks.append(f"Left out, because the trial is excluded: {left_out}.")
    methods = " ".join([*_blindness(result), *(part.methods for part in parts)])
    citations = [*_CITATIONS, *(text for part in parts for text in part.citations)]
    return Section(TITLE, blocks, methods, citations)


def _blindness(result: StudyAgreement) -> list[str]:
    efforts = result.effort, result.timeline_effort
    if not (n_answers := sum(effort.n_answers for effort in efforts)):
        return []
    return [
        "In coder mode, people saw clips in random order, without file name, participant, task, "
        "target or anyone else's answer. They saw the whole picture for "
        f"{sum(effort.n_saw_whole for effort in efforts):,} of {apa.count(n_answers, 'answer')}, "
        "and otherwise only the eyes."
    ]

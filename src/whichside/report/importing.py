"""What an import found, in words."""

from collections import Counter
from collections.abc import Iterator

from whichside.formats.importing import Imported
from whichside.formats.importing.trial_rows import MISSING_FOLDER
from whichside.report.apa import count
from whichside.report.document import Block, Caution, Section, Table
from whichside.tables.spellings import FLAGS
from whichside.wording import shortlist


def import_section(imported: Imported) -> Section:
    trials = imported.trials
    participants = {row["participant"] for row in trials}
    summary = (
        f"The table has {count(len(trials), 'trial')} of {count(len(participants), 'participant')}."
        f" This run copied {count(imported.copied, 'video')}."
    )
    return Section("Import", [summary, *_tables(imported), *_cautions(imported)])


def _tables(imported: Imported) -> Iterator[Block]:
    lost = Counter(
        (row["task"], row.get("import_note", ""))
        for row in imported.trials
        if row["clip"].startswith(f"{MISSING_FOLDER}/")
    )
    if lost:
        rows = [(*key, f"{n:,}") for key, n in sorted(lost.items())]
        yield Table(("Task", "Reason", "Trials"), rows, "Trials that cannot be coded", 2)
    if skipped := Counter(item.reason for item in imported.skipped):
        files = [(reason, f"{n:,}") for reason, n in skipped.most_common()]
        yield Table(("Reason", "Files"), files, "Files left out")


def _cautions(imported: Imported) -> Iterator[Block]:
    if untargeted := sum(
        not row.get("target_side") and FLAGS.get(row.get("analyse", "").casefold(), True)
        for row in imported.trials
    ):
        yield (
            f"target_side is empty for {count(untargeted, 'trial')}. Merging needs it: fill it in, "
            "or import again with --design FILE or --column FIELD=target_side."
        )
    if idle := imported.idle_frames:
        yield Caution(
            f"No trial took {count(len(idle), 'frame')} of the design: "
            f"{shortlist(list(map(repr, idle)), 10)}. Check their spelling and order."
        )
    if imported.from_lookit:
        yield (
            "Lookit's video stimuli appear 150 to 450 ms after their logged start. "
            "--delay-ms moves the windows."
        )
    if imported.undeleted:
        yield Caution(
            f"{shortlist(imported.undeleted)} in {imported.videos} should go, but whichside did "
            "not write them, or someone has changed them. Delete them yourself."
        )
    for session, participant in imported.retracted.items():
        yield Caution(
            f"Session {session} of {participant} may no longer be used "
            f"({imported.refusals[session]}). Its trials and imported videos have been removed. "
            "Delete them from earlier downloads too, and clear any study that has coded them with "
            "whichside withdraw."
        )

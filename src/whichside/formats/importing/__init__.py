"""Turn Lookit and jsPsych downloads into a folder of videos and a trials table."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from whichside import files
from whichside.errors import InputError
from whichside.formats.importing.download import Download, source_members
from whichside.formats.importing.ledger import SKIPPED_FILE, TRIALS_FILE, VIDEOS_FOLDER, Ledger
from whichside.formats.importing.lookit import lookit_sessions
from whichside.formats.importing.lookit_names import parse_name
from whichside.formats.importing.sessions import Session, Skipped, safe_name
from whichside.formats.importing.trial_rows import Row, RowMaker
from whichside.formats.members import Member, folder_members
from whichside.tables.mapping import as_typed
from whichside.tables.writing import columns_of, write_table

__all__ = ["SKIPPED_FILE", "Imported", "import_recordings"]


@dataclass
class Imported:
    videos: Path
    trials_file: Path
    trials: list[Row] = field(default_factory=list)  # the whole table, earlier imports included
    skipped: list[Skipped] = field(default_factory=list)
    copied: int = 0
    refusals: dict[str, str] = field(default_factory=dict)  # why, by session
    retracted: dict[str, str] = field(default_factory=dict)  # of those once imported: whose
    undeleted: list[str] = field(default_factory=list)  # videos that are the lab's own
    idle_frames: list[str] = field(default_factory=list)  # of the design
    from_lookit: bool = False


def import_recordings(
    sources: Path | str | Sequence[Path | str],
    out: Path | str,
    *,
    design: Path | str | None = None,
    columns: str | Sequence[str] | Mapping[str, str] | None = None,
    event: str | None = None,
    delay_ms: float = 0.0,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Imported:
    """Turn Lookit, jsPsych or JATOS downloads into `out`/videos and `out`/trials.csv.

    The arguments are the options of `whichside import`. Sources are only read, and nothing in `out`
    changes until all of their data have been understood. What earlier imports left there stays.
    """
    paths = [Path(sources)] if isinstance(sources, Path | str) else list(map(Path, sources))
    out = Path(out)
    result = Imported(out / VIDEOS_FOLDER, out / TRIALS_FILE)
    maker, ledger = RowMaker(as_typed(columns), design, delay_ms), Ledger(out)
    files.check_free([out / SKIPPED_FILE], overwrite=overwrite)
    out.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix=".import-", dir=out)))
        download = Download(source_members(paths, out, stack), scratch, ledger.withdrawn)
        sessions = _sessions(download, result, event)
        rows, videos = _make_rows(sessions, maker, result)
        ours = [*ledger.imported, *(row for row in ledger.trials if row["session"])]
        result.retracted = {
            row["session"]: row["participant"] for row in ours if row["session"] in result.refusals
        }
        if not rows and not result.retracted and not ledger.trials:
            raise _nothing_found(result.skipped)
        if rows:
            maker.check_fields()
        ledger.update(rows, {session.id for session in sessions}, result.refusals)
        wanted = {row["clip"] for row in ledger.trials}
        copies = {result.videos / clip: video for clip, video in videos.items() if clip in wanted}
        result.copied = _copy(copies, ledger, progress, overwrite)
        unwanted = _unwanted(ours, wanted, download, result)
    for path in (removable := ledger.copies_among(unwanted)):
        path.unlink()
    result.undeleted = [path.name for path in unwanted if path not in removable]
    ledger.write()
    write_table(
        out / SKIPPED_FILE, columns_of(Skipped._fields, result.skipped), overwrite=overwrite
    )
    result.trials = ledger.trials
    return result


def _sessions(download: Download, result: Imported, event: str | None) -> list[Session]:
    described = any(response.fields for response in download.responses.values())
    if download.videos and not described:
        raise InputError(
            "These are Lookit's videos without its response data, which alone tell previews and "
            "withdrawn sessions apart. Add the download of all responses: the JSON file, or the "
            "overview CSV with the frame data."
        )
    earlier = folder_members(result.videos)
    sessions = list(lookit_sessions(download.responses, download.videos, earlier, event))
    result.from_lookit = described
    result.refusals = {session.id: session.refusal for session in sessions if session.refusal}
    result.skipped = [*download.skipped, *(item for each in sessions for item in each.skipped)]
    return [*sessions, *download.runs.values()]


def _make_rows(
    sessions: Iterable[Session], maker: RowMaker, result: Imported
) -> tuple[list[Row], dict[str, Member]]:
    rows, videos, unused = [], {}, {}
    for session in sessions:
        for take, row in maker.rows(session):
            if row:
                rows.append(row)
            if take.video and row and row["clip"] == take.clip:
                videos[take.clip] = take.video
            elif take.video:
                reason = row["import_note"] if row else "not in the design"
                unused[take.clip] = Skipped(take.video.name, reason)
    result.skipped += [item for clip, item in unused.items() if clip not in videos]
    result.idle_frames = list(maker.idle_frames)
    return rows, videos


def _copy(
    videos: dict[Path, Member],
    ledger: Ledger,
    progress: Callable[[int, int], None] | None,
    overwrite: bool,
) -> int:
    new = {
        path: v for path, v in videos.items() if not path.exists() or path.stat().st_size < v.size
    }
    files.check_free(sorted(new.keys() - ledger.copies_among(new)), overwrite=overwrite)
    (folder := ledger.folder / VIDEOS_FOLDER).mkdir(exist_ok=True)
    needed, free = sum(video.size for video in new.values()), shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"The videos need {needed / 1e6:,.0f} MB, and {folder} has {free / 1e6:,.0f} MB free."
        )
    for done, (path, video) in enumerate(new.items(), start=1):
        with files.scratch_for(path) as scratch:  # the ledger is its receipt
            video.copy_to(scratch)
            ledger.claim(scratch)
            scratch.replace(path)
        if progress:
            progress(done, len(new))
    return len(new)


def _unwanted(ours: list[Row], used: set[str], download: Download, result: Imported) -> list[Path]:
    """Return videos that may not be kept, and unused ones that the sources still hold."""
    in_sources = {safe_name(video.stem) + video.suffix for video in download.videos}
    in_sources |= {take.clip for run in download.runs.values() for take in run.takes if take.video}
    gone = {row["clip"] for row in ours if row["clip"] in in_sources} - used
    gone |= {row["clip"] for row in ours if row["session"] in result.refusals}
    return [
        result.videos / copy.name
        for copy in folder_members(result.videos)
        if copy.name in gone or ((n := parse_name(copy.stem)) and n.response in result.refusals)
    ]


def _nothing_found(skipped: Sequence[Skipped]) -> InputError:
    reasons = Counter(item.reason for item in skipped)
    return InputError.listing(
        "No filmed trial was found. Give Lookit's videos with its responses, or jsPsych data "
        "from the record-video extension. PsychoPy and Pavlovia need no import: give their data "
        "files to whichside code --trials.",
        [f"{n:,} skipped: {reason}" for reason, n in reasons.most_common()],
    )

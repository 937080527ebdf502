"""The videos that a study knows: where they are, and which have come or gone."""

import os
from dataclasses import replace
from pathlib import Path

from whichside.errors import InputError
from whichside.gaze.codes import VIDEO_SUFFIXES
from whichside.gaze.folders import content_of, path_of, size_in, stamp_of, videos_in
from whichside.parallel import Workers, parallel_map
from whichside.study.store import Study, footage
from whichside.study.store.footage import File
from whichside.study.store.withdrawn import Withdrawn

RECORDINGS = "recordings"  # where, inside the study, the service keeps what it records
PARALLEL_HASH_BYTES = 200_000_000  # below this, starting workers costs more than it saves


def video_folder(study: Study) -> Path | None:
    """Return the lab's video folder, whether the study moved with it or without it."""
    if (places := study.settings.video_folder) is None:
        return None
    candidates = [study.folder.resolve() / places["from_study"], Path(places["absolute"])]
    known = footage.some_clips(study)
    found = max(candidates, key=lambda folder: sum((folder / clip).exists() for clip in known))
    return Path(os.path.normpath(found))


def video_paths(study: Study) -> dict[str, Path]:
    """Return where each clip should be. A file may have gone since it was last seen."""
    folders = (video_folder(study) or study.folder, study.folder / RECORDINGS)
    files = footage.stored_files(study).items()
    return {clip: path_of(folders[file.recorded], clip) for clip, file in files}


def video_of(study: Study, segment: int) -> Path | None:
    """Return a file that still holds a segment's video, if there is one."""
    for clip in footage.clips_of(study, segment):
        if (file := footage.stored_file(study, clip)) and file.content:
            folder = study.folder / RECORDINGS if file.recorded else video_folder(study)
            path = path_of(folder or study.folder, clip)
            if stamp_of(path) == file.stamp or content_of(path) == file.content:
                return path
    return None


def list_videos(study: Study, folder: Path) -> dict[str, Path]:
    """Return the videos in and below a folder, by clip name. They may all have been deleted."""
    own_recordings, before = study.folder / RECORDINGS, video_folder(study)
    is_known = folder.resolve() in (own_recordings.resolve(), before and before.resolve())
    if not folder.is_dir() and (folder.exists() or not is_known):
        advice = " Give the folder that holds it." if folder.exists() else ""
        raise InputError(f"{folder} is not a folder of videos.{advice}")
    videos = videos_in(folder, own_recordings) if folder.exists() else {}
    are_deleted = before and not any((before / clip).exists() for clip in footage.some_clips(study))
    if not (videos or is_known or are_deleted):
        raise InputError(f"{folder} holds no videos ({', '.join(sorted(VIDEO_SUFFIXES))}).")
    return videos


def fingerprint(study: Study, videos: dict[str, Path], workers: Workers) -> dict[str, File]:
    """Return each clip's stamp and content, reading only files whose stamp is new."""
    known = {(clip, f.stamp): f.content for clip, f in footage.stored_files(study).items()}
    stamps = {clip: stamp_of(path) for clip, path in videos.items()}
    fresh = [key for key in stamps.items() if not known.get(key)]
    size = sum(size_in(stamp) for _, stamp in fresh)
    readers = replace(workers, scheduler=None) if size > PARALLEL_HASH_BYTES else Workers(jobs=1)
    contents = parallel_map(content_of, [videos[clip] for clip, _ in fresh], readers)
    known.update(zip(fresh, contents, strict=True))
    return {clip: File(False, stamp, known[clip, stamp]) for clip, stamp in stamps.items()}


def take_in(study: Study, folder: Path, files: dict[str, File]) -> None:
    """Make `files` the contents of the lab's video folder, less any that were withdrawn.

    A coded video that is gone or emptied stays in the study, unless it was renamed or converted.
    """
    folder, home, withdrawn = folder.resolve(), study.folder.resolve(), Withdrawn(study)
    if folder == home / RECORDINGS:
        return
    stored = footage.stored_files(study)
    known = {clip: file for clip, file in stored.items() if not file.recorded}
    empty = [clip for clip in known.keys() & files if not size_in(files[clip].stamp)]
    files |= {c: File(False, "0", None) for c in empty if files[c].content != known[c].content}
    _refuse_another_folder(study, folder, known, files)
    from_study = Path(os.path.relpath(folder, home) if folder.drive == home.drive else folder)
    study.settings.video_folder = {"from_study": from_study.as_posix(), "absolute": str(folder)}
    now = {
        clip: file
        for clip, file in files.items()
        if ("content", file.content) not in withdrawn and (clip in known or clip not in stored)
    }
    new = {c: f for c, f in now.items() if c not in known or known[c].content != f.content}
    if gone := _left_behind(known, now, new):
        coded = footage.coded_contents(study)
        now |= {clip: f._replace(stamp="") for clip, f in gone.items() if f.content in coded}
    changed = {clip: file for clip, file in now.items() if known.get(clip) != file}
    footage.store_files(study, changed, known.keys() - now.keys())


def add_recording(study: Study, clip: str) -> None:
    """Take in a file that now lies in the study's own folder of recordings."""
    path = study.folder / RECORDINGS / clip
    footage.store_files(study, {clip: File(True, stamp_of(path), content_of(path))})


def _left_behind(
    known: dict[str, File], now: dict[str, File], new: dict[str, File]
) -> dict[str, File]:
    """Return the known files that cannot be read `now`, nor are `new` by another name or suffix."""
    contents = {file.content for file in new.values()}
    stems = {clip.rpartition(".")[0] for clip, file in new.items() if file.content}
    return {
        clip: file
        for clip, file in known.items()
        if not (clip in now and now[clip].content)
        and file.content not in contents
        and clip.rpartition(".")[0] not in stems
    }


def _refuse_another_folder(
    study: Study, folder: Path, known: dict[str, File], files: dict[str, File]
) -> None:
    """The videos may move or be converted. A folder that leaves most of them behind is a slip."""
    before = video_folder(study)
    if before is None or before.resolve() == folder:
        return
    n_left = sum((before / clip).exists() for clip in _left_behind(known, files, files))
    if n_left > len(known) / 2:
        raise InputError(
            f"The study's videos are in {before}, and {folder} lacks {n_left:,} of those "
            f"{len(known):,}. A study has one video folder: to add videos, put them in it or give "
            "a folder that holds both."
        )

"""Leave a participant, a task of theirs or one trial out of the analysis, reversibly."""

from collections.abc import Iterator

from whichside.errors import InputError
from whichside.scoring.exclusions import Exclusion, check_still_covers, distinct_trials, heirs_of
from whichside.study.store import Study, footage
from whichside.study.store.choices import stored_choices
from whichside.study.store.exclusions import IN_THE_TABLE, Exclusions, store_exclusions
from whichside.study.store.footage import Placement
from whichside.study.store.games import conditions_played
from whichside.study.store.runs import all_runs
from whichside.study.store.trials import participants, planned_trials
from whichside.tables.keys import Key, NearMatches, key_of, natural_order
from whichside.wording import shortlist

MAX_NAMED_TRIALS = 30


def add_exclusion(study: Study, exclusion: Exclusion) -> int:
    """Store an exclusion, and return how many trials it covers."""
    if not exclusion.reason:
        raise InputError("Give a reason for the exclusion.")
    if exclusion.trial and not exclusion.task:
        raise InputError("A trial is counted within its task: give the task too.")
    with study.transaction():
        if _is_idle(study, exclusion):
            raise InputError(_no_such_trial(study, exclusion))
        same = [old for old in Exclusions(study).all if old.key == exclusion.key]
        store_exclusions(study, [exclusion], same)
        return sum(exclusion.covers(key) for key in _trials_of(study, exclusion.participant))


def remove_exclusion(study: Study, wanted: Exclusion) -> list[Exclusion]:
    """Undo the exclusion that has these very names, and return the participant's others."""
    with study.transaction():
        standing = Exclusions(study).all
        theirs = [old for old in standing if old.participant == wanted.participant]
        same = [old for old in theirs if old.key == wanted.key and old.reason != IN_THE_TABLE]
        if not same:
            listed = [f"{old}: {old.reason}" for old in theirs or standing]
            ending = " These stand:" if listed else ""
            raise InputError.listing(f"There is no exclusion of {wanted} to undo.{ending}", listed)
        store_exclusions(study, [], same)
    return [old for old in theirs if old not in same]


def idle_exclusions(study: Study) -> list[Exclusion]:
    """Return the exclusions that cover nothing, as when the trials table has lost their rows."""
    made = (each for each in Exclusions(study).all if each.reason != IN_THE_TABLE)
    return [exclusion for exclusion in made if _is_idle(study, exclusion)]


def excluded_footage(study: Study) -> set[Placement]:
    exclusions = Exclusions(study)
    placements = footage.placements_now(study) if exclusions.all else []
    return {placed for placed in placements if exclusions.reason(*placed[2:])}


def follow_renamings(study: Study, before: set[Placement]) -> Iterator[str]:
    """Carry each exclusion whose names are gone over to its footage's new names, and say so.

    `before` is the `excluded_footage` before the renaming.
    """
    exclusions = Exclusions(study)
    made = [each for each in exclusions.all if each.reason != IN_THE_TABLE]
    orphans = [
        old
        for old in made
        if not any(old.covers(key_of(*t[-3:])) for t in planned_trials(study, old.participant))
    ]
    if not orphans and before <= excluded_footage(study):
        return
    segments = footage.stored_segments(study)
    then, now, ever = (
        [(p[2:], segments[p.segment]) for p in rows if p.segment in segments and p.participant]
        for rows in (before, footage.placements_now(study), footage.placements_ever(study))
    )
    for old in made:
        if old not in orphans:
            check_still_covers(old, now, then, exclusions.all)
        elif heirs := heirs_of(old, now, ever):
            store_exclusions(study, heirs, [] if all_runs(study, old.participant) else [old])
            yield f"The exclusion of {old} now holds for {shortlist(sorted(map(str, heirs)))}."


def unknown_participant(study: Study, participant: str) -> str:
    """Say that the study has no such participant, and who might be meant."""
    hint = NearMatches(participants(study)).hint(participant)
    return f"The study has no participant {participant!r}{hint or '.'}"


def _is_idle(study: Study, exclusion: Exclusion) -> bool:
    """Someone who has only a link to an experiment can be excluded too."""
    if not exclusion.task and all_runs(study, exclusion.participant):
        return False
    return not any(map(exclusion.covers, _trials_of(study, exclusion.participant)))


def _trials_of(study: Study, participant: str) -> list[Key]:
    """The participant's planned trials, their choices that have none, and their game trials."""
    if not participant:
        return []
    planned = [key_of(*trial[-3:]) for trial in planned_trials(study, participant)]
    chosen = (key_of(*choice[:3]) for choice in stored_choices(study, None, participant))
    played = [key_of(participant, name, "") for name in conditions_played(study, participant)]
    return distinct_trials(planned, chosen) + played


def _no_such_trial(study: Study, exclusion: Exclusion) -> str:
    if exclusion.participant not in participants(study):
        return unknown_participant(study, exclusion.participant)
    names = [f"{t.task} {t.trial}".strip() for t in planned_trials(study, exclusion.participant)]
    names = natural_order([*names, *conditions_played(study, exclusion.participant)])
    theirs = shortlist(names, MAX_NAMED_TRIALS) or "none yet"
    return f"The study has no trial of {exclusion}. Their tasks and trials are: {theirs}."

"""Where a study stands, in words."""

from whichside.report import apa
from whichside.report.coding import coding_section
from whichside.report.document import Block, Caution, Section, Table
from whichside.report.flow import exclusion_blocks, flow_section
from whichside.study.status import Status


def status_section(status: Status) -> Section:
    merged = status.merged
    blocks: list[Block] = [Table(("Study", str(status.folder)), _facts(status), label_columns=2)]
    if status.notice:
        blocks.append(Caution(status.notice))
    if merged.looks:
        blocks.append(coding_section(merged.looks))
    blocks += [flow_section(merged)] if merged.joined.pairs else exclusion_blocks(merged)
    return Section("Status", blocks)


def _facts(status: Status) -> list[tuple[str, str]]:
    found = status.videos is None or status.videos.is_dir()
    mirroring = [f"{state}: {n:,}" for state, n in status.merged.mirroring_counts().items()]
    facts = [
        ("Videos", f"{status.videos or ''}{'' if found else ' (not there now)'}"),
        ("Participants", f"{status.n_participants:,}"),
        ("Mirroring", ", ".join(mirroring)),
        ("Choices", f"{status.n_choices:,}" if status.n_choices else "none yet"),
        ("Hide-and-seek", apa.count(status.n_players, "player") if status.n_players else ""),
        ("Withdrawn", apa.count(status.n_withdrawn, "participant") if status.n_withdrawn else ""),
        *(("" if at else "Remembered", option) for at, option in enumerate(status.options)),
    ]
    return [fact for fact in facts if fact[1]]

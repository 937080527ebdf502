"""Lookit's response data, from its JSON or from its overview and frame-data tables."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from whichside.errors import InputError
from whichside.formats.importing.sessions import flatten, records
from whichside.tables.cells import Cells
from whichside.tables.spellings import FLAGS

OVERVIEW = ("response__uuid", "response__withdrawn", "response__is_preview")
OVERVIEW_EXTRAS = ("consent__ruling", "child__hashed_id", "response__date_created")
# The reader takes the frame data's response_uuid for the same name as response__uuid.
FRAME_DATA = ("response__uuid", "frame_id", "event_number", "key", "value")
RULINGS = ("accepted", "rejected", "pending")
WITHDRAWN = "withdrawn"

type Event = dict[str, str]


@dataclass
class Frame:
    fields: dict[str, str] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)


@dataclass
class Response:
    """One session. `fields` are named as in the JSON: response.uuid, child.hashed_id."""

    fields: dict[str, str] = field(default_factory=dict)
    frames: dict[str, Frame] = field(default_factory=dict)
    refusal: str = ""


class Responses(defaultdict[str, Response]):
    """Responses by their uuid. Of several downloads, a refusal in any one stands."""

    def __init__(self, withdrawn: Collection[str]) -> None:
        super().__init__(Response)
        self._withdrawn = withdrawn  # as earlier downloads said

    def add_json(self, data: Mapping[str, Any], source: str) -> None:
        described = dict(flatten({key: data[key] for key in data if key != "exp_data"}))
        response = self._describe(described, source)
        logged = data.get("exp_data") or {}
        if isinstance(logged, list):  # a jsPsych study
            logged = {f"{trial['trial_index']}-{trial['trial_type']}": trial for trial in logged}
        for name, frame in logged.items():
            if isinstance(frame, Mapping):
                fields = flatten({key: frame[key] for key in frame if key != "eventTimings"})
                events = [dict(flatten(event)) for event in frame.get("eventTimings") or ()]
                response.frames[name] = Frame(dict(fields), events)

    def add_overview(self, table: Cells) -> None:
        for row in records(table):
            fields = {name.replace("__", "."): cell for name, cell in row.items() if cell}
            self._describe(fields, table.source)

    def add_frame_data(self, table: Cells) -> None:
        frames: dict[tuple[str, str], dict[str, Event]] = defaultdict(lambda: defaultdict(dict))
        columns = (table.columns[name] for name in FRAME_DATA)
        for uuid, name, event, key, value in zip(*columns, strict=True):
            if value and name != "global":
                frames[uuid, name][event][key] = value
        for (uuid, name), groups in frames.items():
            fields = groups.pop("", {})
            in_order = sorted(groups, key=lambda number: (len(number), number))
            self[uuid].frames.setdefault(name, Frame(fields, [groups[n] for n in in_order]))

    def _describe(self, fields: dict[str, str], source: str) -> Response:
        withdrawn, preview = (
            FLAGS.get(fields.get(f"response.{name}", "").casefold())
            for name in ("withdrawn", "is_preview")
        )
        if withdrawn is None or preview is None or "response.uuid" not in fields:
            raise InputError(
                f"{source} does not say of every response whether it was withdrawn or a preview. "
                "Download the responses from Lookit again, and leave their columns as they are."
            )
        if (ruling := fields.get("consent.ruling", "accepted").casefold()) not in RULINGS:
            raise InputError(
                f"{source}: the consent ruling {ruling[:60]!r} is not one of {', '.join(RULINGS)}."
            )
        response = self[fields["response.uuid"]]
        response.fields |= fields
        if withdrawn or fields["response.uuid"] in self._withdrawn:
            response.refusal = WITHDRAWN
        elif preview:
            response.refusal = response.refusal or "preview"
        elif ruling != "accepted":
            response.refusal = response.refusal or "consent not accepted"
        return response

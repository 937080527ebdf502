"""The unit of a session, and what a participant may answer to each kind."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from whichside.errors import InputError
from whichside.sides import ScreenSide

type Fields = dict[str, Any]

MAX_REPLY_CHARACTERS = 2000

# A day: far above any real duration, yet it keeps infinities out of the tables.
Milliseconds = Annotated[float, Field(ge=0, le=86_400_000)]
Pixels = Annotated[int, Field(ge=0, le=100_000)]


@dataclass(frozen=True)
class Step:
    """One screen, or one timed run of screens, that ends in an answer.

    ``shown`` goes to the page once the step is the current one. ``hidden`` never does.
    """

    kind: str
    shown: Fields = field(default_factory=dict)
    hidden: Fields = field(default_factory=dict)


class Strict(BaseModel):
    """Checked input in which a misspelt name is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Visit(Strict):
    """One loading of the page. Its name tells a repeated request from another window's."""

    visit: str = Field(default="", max_length=64)


class Page(Visit):
    """How a step was shown: how often it was begun again, and in how large a window."""

    pauses: int = Field(default=0, ge=0, le=100_000)
    width_px: Pixels | None = None
    height_px: Pixels | None = None


class Answer(Strict):
    page: Page = Page()


class Consent(Answer):
    agreed: Literal[True]


class Camera(Answer):
    width_px: Pixels
    height_px: Pixels
    fps: float = Field(ge=0, le=1000)


class Recording(Strict):
    """Where the coded window opens in a clip, counted from the clip's first frame."""

    start_ms: Milliseconds
    clock: Literal["capture", "arrival"]
    format: Literal["webm", "mp4"]


class Watched(Answer):
    """How long each phase really stayed on the screen."""

    shown_ms: dict[Annotated[str, Field(max_length=20)], Milliseconds] = Field(max_length=10)
    recording: Recording | None = None


class Verdict(Answer):
    again: bool = False


class Prediction(Answer):
    side: ScreenSide
    certainty: int = Field(ge=0, le=4)
    rt_ms: Milliseconds


class Move(Answer):
    choice: Literal[0, 1] | None
    rt_ms: Milliseconds | None = None

    @model_validator(mode="after")
    def _is_timed(self) -> Self:
        if self.choice is not None and self.rt_ms is None:
            raise ValueError("a choice needs its rt_ms")
        return self


class Replies(Answer):
    replies: dict[str, Annotated[str, Field(max_length=MAX_REPLY_CHARACTERS)]]


_ANSWERS: dict[str, type[Answer]] = {
    "consent": Consent,
    "camera": Camera,
    "look": Watched,
    "verdict": Verdict,
    "round": Watched,
    "predict": Prediction,
    "trial": Move,
    "questions": Replies,
}


def check_answer(step: Step, answer: Fields) -> Fields:
    """The answer with its defaults filled in; a step that only informs takes an empty one."""
    answer = checked(_ANSWERS.get(step.kind, Answer), answer, "The answer").model_dump()
    # A reply's name becomes a column of the lab's table.
    if step.kind == "questions" and answer["replies"].keys() - step.shown["questions"].keys():
        raise InputError("The answer replies to a question that was not asked.")
    return answer


def checked[Model: BaseModel](model: type[Model], values: Fields, source: str) -> Model:
    """``values`` as a ``model``, or an error that lists every fault, counting items from 1."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = []
        for fault in error.errors():
            place = ".".join(str(at + 1 if isinstance(at, int) else at) for at in fault["loc"])
            unknown = fault["type"] == "extra_forbidden"
            message = "no such name" if unknown else fault["msg"].removeprefix("Value error, ")
            problems.append(f"{place}: {message}" if place else message)
        raise InputError.listing(f"{source} cannot be used", problems) from None

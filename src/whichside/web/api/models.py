"""What the API takes and gives. The descriptions here are its reference."""

from typing import Literal, Self

from fastapi import UploadFile
from pydantic import BaseModel, Field, model_validator

from whichside.sides import Look, Place, ScreenSide
from whichside.tasks.steps import Strict


class PostedClip(Strict):
    video: UploadFile = Field(description="The recording, in any common format.")
    participant: str = Field(max_length=64, description="Who was recorded.")
    task: str = Field(pattern=r"^\S(.{0,62}\S)?$", description="The task or condition.")
    trial: str = Field("", max_length=64, description="Tells apart repeated trials of one task.")
    target_side: ScreenSide | None = Field(
        None, description="The target's side of the participant's screen; needed for analysis."
    )
    start_ms: float | None = Field(
        None, ge=0, description="Where the coded window opens, from the first frame. Default: 0."
    )
    end_ms: float | None = Field(
        None, gt=0, description="Where it ends. Default: the length of the study's rule later."
    )
    mirrored: bool | None = Field(
        None,
        description="Whether the recording is flipped like a mirror. It is never assumed: "
        "without it or known_side clips, screen_side stays null.",
    )
    known_side: ScreenSide | None = Field(
        None,
        description="The side that the participant was told to look to. Agreeing looks to both "
        "sides settle mirroring.",
    )
    analyse: bool | None = Field(
        None, description="False for filler trials. Default: true, unless known_side is given."
    )
    choice: ScreenSide | None = Field(
        None, description="The side that the participant chose, if asked."
    )
    certainty: float | None = Field(
        None,
        ge=0,
        le=100,
        description="How certain that choice was, on your scale within 0 to 100.",
    )
    replaces: str | None = Field(
        None,
        max_length=64,
        description="The id of a clip that was posted with a fault. This trial takes its place, "
        "so send every field again.",
    )

    @model_validator(mode="after")
    def _is_about_a_choice(self) -> Self:
        if self.certainty is not None and self.choice is None:
            raise ValueError("certainty needs a choice; leave both out if none was made")
        return self


class CodedClip(BaseModel):
    id: str = Field(description="Names the clip in later requests.")
    participant: str
    task: str
    trial: str
    status: Literal["pending", "auto", "review", "human", "unusable"] = Field(
        description="pending: not coded yet. auto: the machine is sure. review: look is only its "
        "guess, and a person must decide. human: a person has. unusable: see reason."
    )
    look: Look | None = Field(
        None, description="The first sideways movement, in the picture as a player shows it."
    )
    screen_side: ScreenSide | None = Field(
        None, description="The same on the participant's screen; null while mirroring is unsettled."
    )
    onset_ms: float | None = Field(None, description="From the window's start.")
    confidence: float | None = Field(None, description="The chance that the code is right.")
    start: Place | None = Field(None, description="Where the eyes were before the look.")
    landing: Place | None = Field(None, description="Where they landed.")
    reason: str = Field(description="Why the status is not auto or human.")
    no_response: str = Field(
        "",
        description="Why the look is no choice of a side, such as a return to the centre. Count "
        "screen_side as a choice only if this is empty.",
    )


class WantedLink(Strict):
    experiment: Literal["cards", "hide-and-seek"] = Field(description="What they will play.")
    participant: str = Field("", description="Their name in the study. Default: P001, P002, …")


class Link(BaseModel):
    participant: str
    experiment: str
    link: str = Field(description="Opens this participant's session, and nothing else.")


class Fault(BaseModel):
    status: int
    message: str


class Refusal(BaseModel):
    error: Fault

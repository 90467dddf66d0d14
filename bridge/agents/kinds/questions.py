"""The questions that an agent asks. All of them write them much alike."""

from collections.abc import Mapping
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from bridge.api.values import ANSWER, Ask, Choice, Option, Question
from bridge.gates import rules

DECLINE = Choice(id="deny", label="Decline", past="Declined", tone="stop")


class _Option(BaseModel):
    label: str
    description: str = ""


class _Question(BaseModel):
    text: str = Field(validation_alias=AliasChoices("question", "title"))
    type: str = "choice"  # Gemini also has "text" and "yesno"
    multiSelect: bool = Field(default=False, validation_alias=AliasChoices("multiSelect", "multiple"))
    options: list[_Option | str] | None = None

    def plain(self) -> Question:
        given = {"yesno": ["Yes", "No"], "text": []}.get(self.type, self.options or [])
        options = (
            Option(label=option)
            if isinstance(option, str)
            else Option(label=option.label, about=option.description)
            for option in given
        )
        return Question(
            text=self.text, options=tuple(options), many=self.multiSelect, free=self.type != "yesno"
        )


class _Input(BaseModel):
    questions: list[_Question] = Field(min_length=1)


def read(speaker: str, tool_input: Mapping[str, Any]) -> Ask:
    questions = tuple(question.plain() for question in _Input.model_validate(tool_input).questions)
    fingerprint = rules.fingerprint(tool_input)
    return Ask(
        title=f"{speaker} asks",
        questions=questions,
        choices=(ANSWER, DECLINE),
        fingerprint=fingerprint,
    )

"""An MCP server's form as questions, and their answers as its content."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from bridge.agents.drivers.terminal.menus import ALLOW, DENY
from bridge.agents.kinds.questions import DECLINE
from bridge.api.errors import Problem
from bridge.api.values import ANSWER, Answer, Ask, Decision, Option, Question
from bridge.gates import rules

Json = dict[str, Any]

SKIP = Option(label="Leave it out")
_TYPES = {"string": str, "integer": int, "number": float}
_LIMITS = {"minimum": "ge", "maximum": "le", "minLength": "min_length", "maxLength": "max_length"}


class _Field(NamedTuple):
    name: str
    schema: Json
    question: Question
    values: list[object]  # of its options, less the one that leaves it out


class Form(NamedTuple):
    fields: list[_Field]

    @property
    def questions(self) -> tuple[Question, ...]:
        return tuple(field.question for field in self.fields)

    def content(self, answers: Sequence[Answer]) -> Json:
        content: Json = {}
        for field, answer in zip(self.fields, answers, strict=True):
            picked = [field.values[place] for place in answer.picked if place < len(field.values)]
            if answer.text:
                content[field.name] = _typed(field, answer.text)
            elif picked:
                content[field.name] = picked if field.question.many else picked[0]
        return content


class Elicitation(NamedTuple):
    ask: Ask
    form: Form | None

    def response(self, decision: Decision) -> Json:
        if self.form is None or decision.choice == DENY.id:
            return {"action": "decline"}
        return {"action": "accept", "content": self.form.content(decision.answers)}


def elicitation(asker: str, message: str, schema: Json | None, url: str) -> Elicitation:
    """With no schema, the server wants the user to open a page."""
    ask = Ask(title=f"{asker} asks", text=message, fingerprint=rules.fingerprint(asker, message, schema, url))
    form = None if schema is None else _read(schema)
    if form is None:
        ask = rules.without_approval(
            ask.but(code=url, choices=(DECLINE,)), "It takes more than a card can carry"
        )
    elif form.questions:
        ask = ask.but(questions=form.questions, choices=(ANSWER, DECLINE))
    else:
        ask = ask.but(choices=(ALLOW, DENY))
    return Elicitation(ask, form)


def _read(schema: Json) -> Form | None:
    """None if a field is of a kind that no question can fill."""
    fields = []
    for name, field in (schema.get("properties") or {}).items():
        choices = _choices(field.get("items") or field)
        if not choices and field.get("type") not in _TYPES:
            return None
        options = [Option(label=label) for label, _ in choices]
        if name not in (schema.get("required") or ()):
            options.append(SKIP)
        text = "\n".join(filter(None, [field.get("title") or name, field.get("description")]))
        question = Question(
            text=text, options=tuple(options), many=field.get("type") == "array", free=not choices
        )
        fields.append(_Field(name, field, question, [value for _, value in choices]))
    return Form(fields)


def _choices(schema: Json) -> list[tuple[str, object]]:
    if schema.get("type") == "boolean":
        return [("Yes", True), ("No", False)]
    if titled := schema.get("oneOf") or schema.get("anyOf"):
        return [(option.get("title") or str(option["const"]), option["const"]) for option in titled]
    values = schema.get("enum") or []
    return list(zip(schema.get("enumNames") or map(str, values), values, strict=True))


def _typed(field: _Field, text: str) -> object:
    limits = {
        ours: field.schema[theirs] for theirs, ours in _LIMITS.items() if field.schema.get(theirs) is not None
    }
    wanted: Any = Annotated[_TYPES[field.schema["type"]], Field(**limits)]
    try:
        return TypeAdapter(wanted).validate_python(text)
    except ValidationError as error:
        name = field.schema.get("title") or field.name
        raise Problem(f"{name}: {error.errors()[0]['msg']}. Go back and answer that again.") from error

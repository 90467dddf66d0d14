"""Picks the secrets out of an environment or a `.env` file, and makes them known."""

import io
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from urllib.parse import unquote

from bridge.secrets import appearance, finding, known, names
from bridge.secrets.names import Strength

SHORTEST, LONGEST = 6, 8000
MOST_SECRETS = 1000  # from one source
_USUAL = re.compile(
    r"""(?ix) postgres(ql)? | mysql | mariadb | mongo(db)? | redis | rabbitmq | minio(admin)? | elastic
      | keycloak | supabase | wordpress | localstack | localhost | database | admin | docker | same-origin
      | dev | develop(ment)? | production | staging | test(ing)? | local | sandbox | default
      | dummy | insecure | (pass(word)?|secret|token|key)s? | \d+(ms|[smhd]) | \d+[.:][\d.:]+
      | [\w./-]+\.(json|pem|key|txt|ya?ml|p12)"""
)
_PUBLIC_NAME = re.compile(r"(?i)^(\w+_)?public_")

logging.getLogger("dotenv").setLevel(logging.ERROR)  # a line that it cannot read is no news here


def from_variables(variables: Mapping[str, str | None], also: Iterable[str] = ()) -> None:
    found: list[str] = []
    everyday: set[str] = set()
    for name, value in variables.items():
        value = (value or "").strip()[:LONGEST]
        secrets = [] if _PUBLIC_NAME.match(name) else list(_secrets_in(name, value))
        found += secrets
        for secret in secrets:
            value = value.replace(secret, " ", 1)
        everyday.update(re.findall(r"[\w-]+", value))
    for secret in islice([*found, *also], MOST_SECRETS):
        # A password that is also the name of the database or its user is an everyday word in that project.
        is_everyday = secret in everyday and re.fullmatch(r"[a-z_-]+", secret)
        if len(secret) >= SHORTEST and not (is_everyday or _is_usual(secret)):
            known.remember(secret)


def from_env_file(text: str) -> None:
    """The rules see more than the parser does: a line that is commented out, doubled or not quite right."""
    from dotenv import dotenv_values

    variables = dotenv_values(stream=io.StringIO(text), interpolate=False)
    private = "\n".join(line for line in text.split("\n") if not _PUBLIC_NAME.match(line))
    from_variables(variables, _by_rules(re.sub(r"(?m)^[#\s]+|\\(?=[$!])", "", private)))


def _by_rules(text: str) -> Iterator[str]:
    for start, end in finding.by_rules(text):
        if not text.startswith(("-----", "{"), start):
            yield from dict.fromkeys((text[start:end], unquote(text[start:end])))


def _secrets_in(name: str, value: str) -> Iterator[str]:
    value = value.replace("\\n", "\n") if "-----" in value else value
    if re.search(r"[:=\s]", value):  # an address, a connection string, a header, JSON or a key
        yield from _by_rules(value)
    strength = Strength.SURE if re.search(r"(?i)^password_|_sk$", name) else names.strength(name.upper())
    if not strength or value.startswith(("{", "-----")) or (strength is not Strength.SURE and "://" in value):
        return
    if names.strength(name.upper()) is Strength.NONE and name.upper().startswith("PASSWORD_"):
        return  # such as PASSWORD_FILE
    is_odd = appearance.is_random if strength is Strength.WEAK else appearance.is_like_a_password
    if strength is Strength.SURE or is_odd(value):
        yield value
    yield from (part for part in re.split(r"[\s,:]+", value) if appearance.is_random(part, 8))


def _is_usual(value: str) -> bool:
    is_short_word = len(value) < 8 and value.isalpha() and value.islower() and appearance.is_words(value)
    return is_short_word or bool(_USUAL.fullmatch(value)) or appearance.stands_in(value)

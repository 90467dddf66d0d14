"""A secret's name, some sign, then its value: in settings, code, options, headers and markup."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bridge.secrets import appearance, names
from bridge.secrets.appearance import Span
from bridge.secrets.names import Strength

_SIGN = r"""
    (?P<paired>
        ["']? ,? \s{1,40}+ (?:[+-]\s+)? ["']? (?:parameter)?value ["']? \ ?[:=]\ ?    # name: X, then value: …
      | </key> \s{0,40}+ <string> | ["']\ \{ [^{}]{0,200}? default\ +=\ )
  | (?P<markup> (?:["']|\ [\w="\ ]{1,60})? > (?:\s{1,40}+(?=\S+\s*</))? )
  | (?P<argument> ["'] ,\s{0,20}+ (?=[bru]?["']) | \( (?=["']) )
  | (?P<otherwise> ["'\])]{0,2}+ \ ? (?:\|\||\?\?|\?:|or\b|[=!]==?) \ ? (?=["']) | :- )
  | (?P<assigned>
        ["'`*\]]{0,3}+ (?:\[\d*\])? (?:\ \d|\ \([\w\ ]{1,30}\))? [ \t]{0,40}+
        (?: :\ ?&?[\w'\ |\[\]]{1,24}\ =(?![=>]) | (?:as\ )?string\ = | <-
          | := | => | \?= | =(?![=~]) | :(?![:/]/|:) )
        (?:\*\*(?=\ ))? [ \t]{0,40}+ )
  | (?P<spaced> [ \t]{1,40}+ )
"""
_SETTING = re.compile(rf"(?:{names.HINT})[\w.-]{{0,40}}+(?={_SIGN})", re.ASCII | re.VERBOSE)
_NAME_START = re.compile(r"[\w.-]{0,60}")  # matched backwards
_VALUE = re.compile(
    r"""(?:\[|\*\*(?=\S+\*\*)|[A-Z][\w.]+\((?=["']))?
        (?: (?:[bruL@]|rb)? (?P<quote>["'`]) (?:base64:)?
            (?P<quoted>(?:(?!(?P=quote))[^\n]){1,4000}+) (?P=quote)
          | ["'`]? (?:base64:)? (?P<bare>[^\s"'`]{1,4000}+) )""",
    re.VERBOSE,
)
_SCHEME = re.compile(r"(?i:bearer|basic|token|bot|apikey)\s+(?=\S{8})")
# Where a value without quotes stops: at the next setting, or at the punctuation round it.
_BARE_END = re.compile(r"[&;,][\w.-]+=(?!=|$)|</|\*\*$|[,;)\]}\\]+$|(?<!\.)\.[,;)]*$|;(?=[A-Z][a-z]+$)")
_NEXT_LINE = re.compile(r"[|>][-+]?\r?\n[ \t+-]+|\(?\r?\n[ \t+-]+(?=[\"'][^\n:]+$)", re.MULTILINE)
_CODE = re.compile(r"[!&*@]?[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_$#][\w$]*+)*+(?P<more>!?[(\[<]|!?$)")
_LINE_START = re.compile(r"[\s\d+*•|>:-]*(?:(?:export|#|//) +)?[\"'`*]*")
_CHANGES_TO = re.compile(r"""["']? (?:->|=>|→) ["']?([^\s"']{6,})""")
_IN_GROUPS = re.compile(r"[a-z]{4}( [a-z]{4}){3}$", re.MULTILINE)  # as mail services show an app password
_AFTER_AN_APOSTROPHE = re.compile(r"'\w[^\s\"']*(?=\s|$)")
_LINE_END = re.compile(r"[ \t|]*(?:\r?$|#)", re.MULTILINE)
_NAMES_A_STORE = re.compile(r"(?<![tp][_-])(?<!client)(?<!jwt)Secret$|^SET_|^(?:-+|.*[._])secret$")
_ABOUT_ONE = re.compile(
    r"(?i)(show|hide|weak|forgot|confirm|reset|change|enter|invalid|wrong|error|err|label|msg)[_A-Z.-]"
)
_SETS_A_NAME = re.compile(
    r"(?:^|\s)(?:ENV|ARG|set|setx|setenv|SetEnv|#define|-[gxU]+|fastcgi_param|config) +$"
)


class _Setting(NamedTuple):
    name: str
    sign: str  # the name of its group in the pattern
    sign_text: str
    before: str  # the line, up to the name
    value: str
    is_quoted: bool
    ends_line: bool

    @property
    def is_whole_line(self) -> bool:
        return self.ends_line and bool(_LINE_START.fullmatch(self.before))


def find(text: str, lower: str) -> Iterator[Span]:
    read_up_to = 0
    for found in _SETTING.finditer(lower):
        if found.end() < read_up_to:
            continue
        sign = found.lastgroup or ""
        line = text[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
        start = _NAME_START.match(line[::-1])
        before = line[: len(line) - start.end()] if start else line
        name = line[len(before) :] + text[found.start() : found.end()]
        strength = _strength(name, before, sign)
        if strength and (read := _value(text, found.end(sign), before + name + found[sign])):
            (start_at, end_at), is_quoted = read
            if end_at - start_at > 500:  # or a long run of names would be read again from each
                read_up_to = end_at
            ends_line = bool(_LINE_END.match(text, end_at + is_quoted))
            setting = _Setting(name, sign, found[sign], before, text[start_at:end_at], is_quoted, ends_line)
            if _is_secret(setting, strength):
                yield start_at, end_at
                if changed := _CHANGES_TO.match(text, end_at):
                    yield changed.span(1)


def _strength(name: str, before: str, sign: str) -> Strength:
    """A label may have several words, as "API key" and "Public key" have."""
    if name.lower() in ("key", "token", "id") and sign in ("assigned", "spaced"):
        name = " ".join([*re.findall(r"(\w+) $", before), name])
    if re.search(r"checksum/$|\w:$|from $", before) and name in (
        "secret",
        "token",
        "key",
    ):  # a part of some other name
        return Strength.NONE
    is_in_a_request = re.search(r"[?&]$|(?:-H|--header) [\"']$", before)
    if is_in_a_request and name.lower().endswith(("token", "authorization")) and names.strength(name):
        return Strength.SURE
    return names.strength(name)


def _value(text: str, position: int, line: str) -> tuple[Span, bool] | None:
    """`line` is what stands before it. Also says whether it is in quotes."""
    if wrapped := _NEXT_LINE.match(text, position):
        position = wrapped.end()
    if not (found := _VALUE.match(text, position)):
        return None
    if found["quote"] and line.count(found["quote"]) % 2 and found["quoted"][0] in " ),+;.":
        return None  # this quote ends the string that holds the name, as in input("Password: ")
    start, end = found.span("quoted" if found["quote"] else "bare")
    if scheme := _SCHEME.match(text, start):
        return _value(text, scheme.end(), "")
    if found["quote"]:
        return (start, end), True
    if re.search(r"[?&][\w.-]+=$", line):  # in an address
        end = start + len(found["bare"].partition("&")[0])
    if groups := _IN_GROUPS.match(text, start):
        return groups.span(), False
    if "'" not in line and (rest := _AFTER_AN_APOSTROPHE.match(text, end)):
        end = rest.end()
    stop = _BARE_END.search(text, start, end)
    return (start, stop.start() if stop else end), False


def _is_secret(setting: _Setting, strength: Strength) -> bool:
    value = setting.value
    if len(value) < 3 or appearance.stands_in(value) or _is_code(setting) or _repeats_the_name(setting):
        return False
    if value.startswith("Bearer") or not _is_a_value(setting) or appearance.is_translated(value):
        return False
    if (pair := re.fullmatch(r"\w+[:/](.+)", value)) and appearance.is_plainly_a_password(pair[1]):
        return True  # a user and their password
    if strength is Strength.WEAK:
        return appearance.is_random(value) and not re.search(
            r"\.[a-z]{2,4}$|^[a-z_]+[:=]|^[a-z]+/[a-z]", value
        )
    if re.fullmatch(r"[a-z]+([/-][a-zA-Z]+|-v\d+)+", value) and _NAMES_A_STORE.search(setting.name):
        return False
    if appearance.is_like_a_password(value):
        return (
            strength is Strength.SURE
            or not appearance.is_words(value)
            or appearance.is_plainly_a_password(value)
        )
    if value.isdigit():
        return strength is Strength.SURE and len(value) >= 4 and (setting.is_quoted or setting.ends_line)
    return strength is Strength.SURE and _is_surely_data(setting)


def _is_a_value(setting: _Setting) -> bool:
    """Whether what follows the name belongs to it. Prose has rules of its own."""
    if setting.sign == "argument":  # and not the next name in a list
        is_called = setting.sign_text == "(" or re.search(r"[( ][\"'][#.]?$", setting.before)
        is_option = setting.name.startswith("--")
        return bool(
            is_option or (is_called and not appearance.is_words(setting.value)) or _is_defined(setting)
        )
    if setting.sign == "markup":
        return bool(re.search(r"<[\w:]*$|name=[\"']$", setting.before))
    if setting.sign == "spaced":
        is_directive = _LINE_START.fullmatch(setting.before) and (setting.ends_line or setting.is_quoted)
        is_sure = names.strength(setting.name) is Strength.SURE and not setting.before.endswith("-e ")
        if "=" in setting.value.rstrip("="):
            return False
        return bool(_is_set_by_a_command(setting) or is_directive or (is_sure and _is_odd(setting.value)))
    return True


def _is_odd(value: str) -> bool:
    return appearance.is_like_a_password(value) and not re.fullmatch(r"[a-z\d._/-]{1,15}", value)


def _is_defined(setting: _Setting) -> bool:
    """As in define("DB_PASSWORD", "…") or getenv("SECRET", "…")."""
    is_first = re.search(r"\w\( ?[\"'][#.]?$", setting.before)
    return bool(is_first and (setting.name.isupper() or appearance.is_like_a_password(setting.value)))


def _is_set_by_a_command(setting: _Setting) -> bool:
    return setting.name.startswith("-") or bool(_SETS_A_NAME.search(setting.before))


def _is_code(setting: _Setting) -> bool:
    """A call, an index or a path through objects."""
    code = None if setting.is_quoted else _CODE.match(setting.value)
    if code is None or not appearance.is_words(code[0]) or appearance.is_generated(setting.value):
        return False
    return bool(code["more"].strip("!") or re.search(r"\.|::|->", code[0]))


def _repeats_the_name(setting: _Setting) -> bool:
    """As a constant or a label does: ACCESS_TOKEN = "access_token"."""
    name, value = (re.sub(r"[\W_]+", "", text.lower()) for text in (setting.name, setting.value))
    return value in name or (value.isalpha() and name in value and not setting.name.isupper())


def _is_surely_data(setting: _Setting) -> bool:
    """For a value of plain words, which might also be a variable, a type or a sentence."""
    value = setting.value
    is_a_label = not setting.name.isupper() and re.fullmatch(r"([A-Z]+-)?[A-Z][a-z]+:?|[A-Z]+-[a-z]+", value)
    if is_a_label or _ABOUT_ONE.match(setting.name):
        return False
    if setting.is_quoted:
        is_sentence = re.match(r"[A-Z][a-z]*\W? ", value) or (
            " " in value and not re.fullmatch(r"[a-z]+( [a-z]+){2,}", value)
        )
        is_about_one = " " in value and re.search(
            r"(?i)pass|secret|token|key|\b(is|be|the|not|must)\b", value
        )
        return not (is_sentence or is_about_one)
    is_tight = setting.sign_text == "="
    is_an_argument = "(" in setting.before or setting.before.isspace() or setting.before.endswith(", ")
    if is_tight and not is_an_argument and not appearance.names_a_variable(value):
        return True
    if re.search(r"(?:-H|--header) [\"']$", setting.before):
        return True
    if setting.name.isupper() and (is_tight or setting.sign in ("paired", "otherwise")):
        return True
    if setting.sign in ("markup", "paired") or (is_tight and setting.before.endswith(("?", "&", ";", "="))):
        return True
    if setting.sign == "spaced":
        is_directive = setting.is_whole_line and re.fullmatch(
            r"requirepass|masterauth|\w+pw|[A-Z]+_\w+", setting.name
        )
        return bool(is_directive or _is_set_by_a_command(setting)) and not re.fullmatch(
            r"[a-z]{1,7}|[A-Z]+", value
        )
    if setting.name.startswith("-"):
        return not value.isupper()
    if appearance.names_a_variable(value) or not setting.is_whole_line:
        return False
    is_indented_code = "=" in setting.sign_text and setting.before.startswith(("  ", "\t"))
    return not (is_indented_code or "_" in value)

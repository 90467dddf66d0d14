"""What a value looks like: words, a random string, or a stand-in for a secret that is kept elsewhere."""

import re
from functools import lru_cache
from itertools import pairwise, starmap

Span = tuple[int, int]

_SEGMENT = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# For each letter, those that often follow it in English words and in the names in programs.
_FOLLOWERS = """
    a:bcdgiklmnprstuvwxyz b:aceijlorsuy c:acehiklmorstu d:abdeilorstu e:abcdefgiklmnopqrstvwxy
    f:aefilorstu g:aehilnorsu h:aeiort i:abcdefglmnoprstvxz j:aou k:aeils l:acdeilopstuy
    m:abdeimopstu n:acdefgiklnopstuv o:abcdfgijklmnoprstuvw p:adeiloprstuwy q:u
    r:acdefgiklmnoprstuvy s:aceghiklmnopstuy t:acdefhilmnoprstuwy u:abcefgilmnoprst v:aeio
    w:aehinors x:ceipt y:aeinpst z:ei
"""
_USUAL_PAIRS = frozenset(row[0] + letter for row in _FOLLOWERS.split() for letter in row[2:])
_HEXADECIMAL = re.compile(r"(?i)(?:0x)?(?=.*\d)[\da-f]{12,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_WORDS_THEN_DIGITS = re.compile(r"[A-Za-z]{6,}(?:\d{1,4}[!@#$%*?]*|[!@#$%*?]+\d{1,4})")
_AN_ID = re.compile(
    r"[a-z]{1,8}_[A-Za-z\d_]+|[a-z]+(?:-[a-z\d]+)+-\w+|AAAA.*|age1.*|sha\d+-.*|.*/[a-z]{3,}\b.*"
)
_CHOSEN = re.compile(
    r"(?=.*[A-Za-z]{3})(?:.*[A-Za-z_!@#.-]\d{1,6}[!@#$%*?]*|.*\w[!@#%^*&$]+\w.*|.*\d[a-z]{3}.*)"
)
_TECHNICAL = re.compile(
    r"(?i)(.*[^a-z])?(sha|base|u?int|float|aes|[ehpr]s|utf|md|oauth|argon|pbkdf|x|ed|v|rsa|i|l|ipv|tls|pkcs)"
    r"-?\d+[a-z]{0,3}([^a-z\d].*)?"
)
_NAMES_A_STANDARD = re.compile(
    r"(?i)(sha|base|int|float|aes|rsa|utf|oauth|argon|pbkdf|pkcs|(?-i:[EHR]S|V|X)|md|http|sqlite|python)\d+$"
)
_ADDRESS_OR_TIME = re.compile(r"[\w.+-]+@[a-z\d-]+(\.[a-z]+)+|[\w./-]+\.[a-z]{1,5}(:\d+)*|[\d.:TZ+-]+")
_REFERENCE = re.compile(
    r"""\$[({] | .*(?:\$\{|\$\(|\{\{|\#\{|%\(\w+\)|%\w+%$|<[\w -]+>|\{[\w.\[\]]*\})
      | %[sdvq]$ | \$\d$ | \$\$?\w+$(?<!\d\d)
      | [\^~v]?\d+\.\d+\.[\dx]+$ | [\w+.-]+:// | arn: | ENC\[ | \[masked\] | [<{\[(] [A-Za-z"'{\s]""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""(?ix) [\W_]* | (.*[\W_])?
        (x{3,}|your|redacted|placeholder|example|here|todo|replace\w*|hidden|sensitive|filtered) ([\W_].*)?
      | your.* | .*(\*{3}|•{3}|\.{3}|…|x{6}).* | change[_-]?(me|this|it)"""
)
# Words that say something about a secret, or name its type.
_PLAIN_WORDS = frozenset(
    """
    true false yes no on off none null nil undefined empty unset set default required optional always never
    auto enabled disabled inherit include omit read write ok valid invalid expired missing present unknown n/a
    prompt ask str string text bytes int integer number bool boolean any object dict list varchar char uuid
    nullable secret password token key value env environment file bearer basic plain encrypted hashed masked
    generated rotated stdin same unchanged
    """.split()  # noqa: SIM905
)
_CODE_WORDS = re.compile(
    r"pass(w(or)?d)?|pwd|secrets?|tokens?|keys?|cred\w*|str(ing)?|type|field|optional|value|hash\w*"
    r"|config|args|data|auth|user|client|session"
)


def is_words(value: str) -> bool:
    """In words and names, few characters are a surprise after the one before. In a key, most are."""
    return not _HEXADECIMAL.fullmatch(value) and _surprise(value[:200]) < 0.42


@lru_cache(maxsize=4096)
def _surprise(value: str) -> float:
    words = re.findall(r"[A-Z]?[a-z]{3,}(?<=[A-Za-z]{4})", value)
    if sum(len(word) for word in words if all(starmap(_is_usual, pairwise(word)))) >= len(value) * 0.55:
        return 0  # the rest is abbreviations, as in validCIDR
    surprises, pairs = 0, 1
    for chunk in re.findall(r"[A-Za-z0-9]{2,}", value):
        pairs += len(chunk) - 1
        if _HEXADECIMAL.fullmatch(chunk):
            surprises += len(chunk) - 1
            continue
        if chunk.isupper():
            chunk = chunk.lower()
        surprises += sum(not _is_usual(first, second) for first, second in pairwise(chunk))
    return surprises / pairs


def _is_usual(first: str, second: str) -> bool:
    return (first + second).isdigit() or first.lower() + second in _USUAL_PAIRS


def is_generated(value: str) -> bool:
    """As a password manager makes them. Its brackets and signs then mean nothing."""
    is_mixed = (
        re.search(r"[a-z]", value) and re.search(r"[A-Z]", value) and not re.search(r"\s|\$\{|\{\{", value)
    )
    if (
        not is_mixed
        or not 8 <= len(value) <= 200
        or re.search(r"\w{3}\([\"']|\\[a-zA-Z]|[a-z]-[a-z]\]|\w{4}\.\w{4}", value)
    ):
        return False
    letters = re.sub(r"[^A-Za-z0-9]", "", value)
    return len(letters) >= 7 and _surprise(letters) >= 0.5 and _surprise(value) > 0.3


def is_random(value: str, shortest: int = 16) -> bool:
    return (
        len(value) >= shortest and not re.search(r"[\s(\[{]|abcdefgh|ABCDEFGH", value) and not is_words(value)
    )


def is_like_a_password(value: str) -> bool:
    """Random, or as people choose them: words with digits or signs."""
    value = value[:200]
    if re.search(r"[(\[{<]", value) and is_generated(value):
        return True
    if len(value) < 7 or re.search(r"[\s(\[{]", value) or _ADDRESS_OR_TIME.fullmatch(value):
        return False
    if is_translated(value):
        return False
    if is_random(value, 8) and not names_a_variable(value):
        return True
    return "/" not in value and bool(_CHOSEN.fullmatch(value)) and not _TECHNICAL.fullmatch(value)


def is_plainly_a_password(value: str) -> bool:
    """Unlike a hash, an id or a name in a program, so that it needs no name of its own."""
    if value.islower() and value.isalpha():  # most words end here
        return False
    if _WORDS_THEN_DIGITS.fullmatch(value):
        is_a_name = _has_code_word(value) or _NAMES_A_STANDARD.search(value) or value.isupper()
        return not value.isalnum() or (not is_a_name and (len(value) >= 10 or not is_words(value)))
    if (
        not is_like_a_password(value)
        or _HEXADECIMAL.fullmatch(value)
        or _AN_ID.fullmatch(value)
        or stands_in(value)
    ):
        return False
    if re.search(r"[\[\]{}|]|\.[a-z]{2}|^-|=[^=]|^_Z|SHA\d|(?i:pbkdf|hmac)", value) or value.isupper():
        return False
    if value.islower():
        return value.isalnum() and is_random(value)
    has_signs = bool(re.search(r"[!@#%^&*]", value[1:]))
    return _surprise(value) >= 0.45 and (len(value) >= 10 or has_signs) and not names_a_variable(value)


def is_translated(value: str) -> bool:
    return not value.isascii() and not re.search(r"\d", value)


def stands_in(value: str) -> bool:
    """A reference, a path, a placeholder, or a word such as "required"."""
    value = value[:300]
    if (
        not value.startswith(("$(", "http"))
        and not re.fullmatch(r"\$\w+|[\w./-]+", value)
        and is_generated(value)
    ):
        return False
    if value.lower() in _PLAIN_WORDS or _REFERENCE.match(value):
        return not (value.startswith("$") and value[1:].isalnum() and is_random(value, 8))
    is_marked = re.match(
        r"(~|\.\.?)?/|[A-Z]:\\|[!*&@$:\\]\w+[\w./:-]*$|--?[a-z]|[A-Z][A-Z\d]*(_[A-Z\d]+)+$", value
    )
    return bool(_PLACEHOLDER.fullmatch(value) or (is_marked and is_words(value)))


def names_a_variable(value: str) -> bool:
    """As `new_password` or `SecretStr` does."""
    return bool(re.fullmatch(r"[A-Za-z_]+\d?", value)) and _has_code_word(value)


def _has_code_word(value: str) -> bool:
    return any(_CODE_WORDS.fullmatch(segment.lower()) for segment in _SEGMENT.findall(value))

"""How surely a name says that its value is a secret."""

import re
from enum import IntEnum
from functools import lru_cache

# Every such name holds one of these, which makes them quick to find in lower-case text.
HINT = (
    r"pass|pw|psk|secret|token|key|auth|cred|sig|sess|cookie|salt|appid|pat\b|pin\b|mnemonic|jwt|pepper|sid\b"
)


class Strength(IntEnum):
    NONE = 0
    WEAK = 1  # only a long random value is a secret
    LIKELY = 2  # so is one that looks like a password
    SURE = 3  # so is any value


def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})$", re.VERBOSE)


_PUBLIC = _ending(
    r"""\b(?: pub | public | publishable | site | host | idempotency | cache | primary | foreign | partition
            | sort | object | s3 | restore | gpg | user\ signing | rsa | eddsa | ecdsa | list | recv | dedupe?
            | from | project | issue | row ) \ ?keys?
      | \b(?: next | page | pagination | continuation | cursor | sync | lock | idempotency
            | eos | bos | pad | unk | sep | cls | mask ) \ tokens?
      | (?<!secret\ ) (?<!session\ ) (?<!app\ ) \bids?
      | \b(?: hash | digest | sha | names? | path | file | dir | url | uri | type | ttl | length | len | size
            | arn | ref | prefix | header | field | label | policy | regex | pattern | endpoint | version
            | fingerprint | thumbprint | at | in | count | algorithm | alias | method | mode | user | username
            | email | sock | domain | issuer | audience | host | provider | error | message | hint
            | placeholder | title | text )"""
)
_PUBLIC_BEFORE = _ending(
    r"""(?i: (?:[\W_]|(?-i:(?<=[a-z])(?=I)))ids? | pub(?:lic|lishable)?[ _-]?key\w* | sha\d* | hash | digest
           | checksum | alias | cursor | cert(?:ificate)?[\w-]* | algorithm | fingerprint | integrity | nonce
           | state | etag | kid | "[xyne]" | h1 | commit | challenge | version | name | user | request | trace
           | serial | class | recipient | peer | site.?key )
        ["'`*\]]* (?::\ &?\w+)? \ * (?:=>|[:=]|is|\ )? \ * (?:"\S+"\ ->\ )? ["'`]?"""
)
_TRAILING = re.compile(
    r"( (\d+|base|value|b 64|base 64|hex|prod|production|dev|staging|old|new|confirmation|plain))+$"
)
_SURE = _ending(
    r"""pass\ ?(?:w(?:or)?d|phrase|code) | secret | \bpsk | mnemonic | pepper
      | \b(?:db|admin|root|user|smtp|mail|ftp|ssh|sudo|become|default|auth|redis|mysql|wifi|vpn|proxy)
          \ ?(?:pass|pwd?)
      | (?:store|key|require|bind\ ?)(?:pass|pwd?) | ^pwd
      | (?:api|access|secret|private|auth|encryption|signing|master|licen[sc]e|account|shared|subscription)
          \ ?key
      | (?:api|access|auth|refresh|bearer|bot|session|secret|private|admin|root)\ ?token | masterauth"""
)
_LIKELY = _ending(
    r"(?<!by)(?<!com)pass | \bpwd? | pwd | tokens? | secrets | passwords | credentials? | creds | \bpin"
)
_WITHIN = re.compile(r"\b(?:password|passwd|secret|token|api ?key)\b")
_WEAK = re.compile(
    r"keys?\b|\b(?:auth|authorization|sig|signature|pat|jwt|salt|appid|cookie)$"
    r"|sess(?:ion)? ?(?:id)?$|connect sid$"
)


@lru_cache(maxsize=4096)
def strength(name: str) -> Strength:
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)).lower()
    words = _TRAILING.sub("", words.replace("s 3", "s3"))
    if _PUBLIC.search(words) or name in ("PWD", "OLDPWD") or re.search(r"checksum|public key", words):
        return Strength.NONE
    if _SURE.search(words):
        return Strength.SURE
    if _LIKELY.search(words):
        # In code, `token` and `pass` mean many things. In an environment variable they mean one.
        return (
            Strength.SURE if name.isupper() and not words.endswith(("tokens", "secrets")) else Strength.LIKELY
        )
    if _WITHIN.search(words) or (
        name.isupper() and words.endswith((" key", " auth", " salt", " pat", " cookie"))
    ):
        return Strength.LIKELY
    return Strength.WEAK if _WEAK.search(words) else Strength.NONE


def introduces_something_public(text: str, position: int) -> bool:
    """Whether the words just before this place call what follows an id, a hash or the like."""
    return bool(_PUBLIC_BEFORE.search(f" {text[max(position - 90, 0) : position]}"))

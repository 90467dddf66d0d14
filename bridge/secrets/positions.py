"""Secrets that have a place and no name: in addresses, headers, programs' options and queries."""

import re
from collections.abc import Iterator

from ahocorasick_rs import AhoCorasick

from bridge.runtime import surrogates
from bridge.secrets import appearance
from bridge.secrets.appearance import Span

_ARGUMENT = r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`;|)]+))"""
_STRING = r"""(?:"([^"\n]+)"|'([^'\n]+)')"""
_ON = r"""(?:(?:[^\n|;"']|"[^"\n]{0,2000}+"|'[^'\n]{0,2000}+'){0,400}? )?"""  # further on in the same command
_AFTER_USER = r"""(?:"[^"\n:]*{0}([^"\n]+)"|'[^'\n:]*{0}([^'\n]+)'|[^\s"':]*{0}{1})"""
_TAKES_IT = (
    r"(?:sudo -\w*S|[^\n|]{0,200}(?:-stdin|with-token|passphrase-fd|secret (?:put|create|set)|env add))"
)

# Each is a word that must be in the text, and what follows that word. The secret is the group that matched.
_ALWAYS = {
    "curl": [
        rf" {_ON}(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user)[ =]?{_AFTER_USER.format(':', _ARGUMENT)}",
        rf""" {_ON}(?:-[a-zA-Z]*u|--user)[ =]?["']?([^\s"':]{{8,}}):[xX]?(?![^\s"'])""",
    ],
    "http": [rf"s? {_ON}(?:-a|--auth)[ =]{_AFTER_USER.format(':', _ARGUMENT)}"],
    "lftp": [rf" {_ON}-u {_AFTER_USER.format(',', _ARGUMENT)}"],
    "smbclient": [rf" {_ON}-U ?{_AFTER_USER.format('%', _ARGUMENT)}"],
    **{name: [rf"[\w-]{{0,20}}+ {_ON}-p{_ARGUMENT}"] for name in ("mysql", "mariadb", "7z", "rar")},
    **{
        name: [rf"\w{{0,20}}+ {_ON}-P ?{_ARGUMENT}"]
        for name in ("sqlcmd", "bcp", "zip", "ipmitool", "mosquitto_")
    },
    **{name: [rf" {_ON}-p {_ARGUMENT}"] for name in ("login", "cqlsh", "cypher-shell", "-keychain")},
    "mongo": [rf"(?:sh|dump|restore|export|import)? {_ON}-p (?!\d+\b){_ARGUMENT}"],
    "sshpass": [rf" -p ?{_ARGUMENT}"],
    "ldap": [rf"\w{{1,20}}+ {_ON}-w ?{_ARGUMENT}", rf"passwd {_ON}-s {_ARGUMENT}"],
    "-cli": [rf"(?:(?<=redis-cli)|(?<=valkey-cli)) {_ON}(?:-a|AUTH) {_ARGUMENT}"],
    "openssl": [rf" {_ON}-[kK] {_ARGUMENT}", rf" passwd (?:-\w+ )*{_ARGUMENT}$"],
    "pass:": [rf"(?<= pass:){_ARGUMENT}", r"""(?<=["']pass:)([^"'\n]+)["'](?!:)"""],
    "ssh-keygen": [rf" {_ON}-[NP] {_ARGUMENT}"],
    "snmp": [rf"\w{{1,20}}+ {_ON}-{letter} {_ARGUMENT}" for letter in "cAX"],
    "security": [rf" (?:add-\w+-password|import) {_ON}-[wP] {_ARGUMENT}"],
    "htpasswd": [rf" -\w*b\w* (?:\S+ ){{1,4}}{_ARGUMENT}(?= *(?:$|[|>;&]))"],
    "rabbitmqctl": [rf" (?:add_user|change_password) \S+ {_ARGUMENT}"],
    "wpa_passphrase": [rf""" (?:"[^"\n]*"|\S+) {_ARGUMENT}"""],
    "mc alias": [rf" set \S+ \S+ \S+ {_ARGUMENT}"],
    "secret set": [rf" {_ON}(?:-b|--body|--value)[ =]{_ARGUMENT}"],
    "--secret-string": [r""" ["']?([^\s"'{]+)"""],
    "SecureString": [rf" (?:-String )?{_STRING}", rf" {_ON}--value {_ARGUMENT}"],
    "sqlplus": [rf" (?:-\w )?\w+/{_STRING}", r""" (?:-\w )?\w+/([^\s@"']+)"""],
    "echo": [
        rf" (?:-n )?{_ARGUMENT} *\| *{_TAKES_IT}",
        rf" {_AFTER_USER.format(':', _ARGUMENT)}(?=[^\n]{{0,20}}chpasswd)",
    ],
    "printf": [rf" (?:\S+ )?{_ARGUMENT} *\| *{_TAKES_IT}"],
    ".login(": [rf"[^,\n]{{1,80}}, ?{_STRING}"],
    '"SecureString",': [r'\s+"Value": "([^"\n]+)"'],
    "codecov": [rf" {_ON}-t {_ARGUMENT}"],
    "_HEADERS": [r""" ?[=:] ?["']?x-[\w-]+=([\w+/=-]{16,})"""],
    "auth=": [rf"\w{{0,20}}\([^,\n]{{1,80}}, ?{_STRING}"],
    "password": [r"""(?<= password) '([^'\n]+)'(?= *(?:[;"]|$))""", r"(?<=- --password)\s+- (\S+)"],
    "put-parameter": [rf" {_ON}--value {_ARGUMENT}(?=.*SecureString)"],
    "ookie: ": [r"""(?:[^\n"']{0,400}; )?\w*(?i:session|token|auth|sid)\w*=([^\s;"']{8,})"""],
    "machine": [rf" \S+\s+login \S+\s+password {_ARGUMENT}"],
    **{by: [r"(?i:(?:\s+with \w+)?\s+by)\s+'([^'\n]+)'"] for by in ("IDENTIFIED", "identified")},
    "IDENTIFIED BY": [r""" "?([^\s"';]+)"""],
    "PASSWORD": [r"(?<= PASSWORD)(?: FOR \S+)?(?: =)?\s+N?'([^'\n]+)'"],
    "jdbc:oracle:": [r"\w+:\w+/([^\s@\"']+)@"],
    "://hooks.": [r"[\w.]+/\w+/([\w/]{20,})"],
    "/api/webhooks/": [r"\d+/([\w-]{30,})"],
}
# Here only an odd value is a secret.
_IF_ODD = {
    **{scheme: [r" ([\w+/=.~-]{12,})"] for scheme in ("Bearer", "bearer", "Basic", "basic")},
    **{header: [r"""["']?[:,] ?["']?\w{3,12} ([\w+/=.~:-]{12,})"""] for header in ("uthorization",)},
    **{word: [r" ([\w.+/=-]{24,})(?!\S)"] for word in ("login", "token", "auth", "unseal")},
    "AUTH": [rf" (?:\w+ )?{_ARGUMENT}$"],
    "://": [r"([\w-]{16,})@"],
    "/v": [r"\d/([0-9a-f]{32})(?![\w/.-])"],
}


def _compiled(rules: dict[str, list[str]]) -> list[tuple[str, re.Pattern[str]]]:
    return [
        (word, re.compile(re.escape(word) + rule, re.MULTILINE)) for word in rules for rule in rules[word]
    ]


_RULES = [(*rule, False) for rule in _compiled(_ALWAYS)] + [(*rule, True) for rule in _compiled(_IF_ODD)]
_WORDS = AhoCorasick([*_ALWAYS, *_IF_ODD])
_IN_ADDRESS = re.compile(
    r"""://[^\s:/@"']{0,80}(?:@[\w.-]+)?:(?!\d{1,5}[/?](?![\w+=]{8,}@[a-z]))((?:(?!://)[^\s"'`]){1,400})"""
)
_HOST_FOLLOWS = re.compile(r"@[a-z\d-]+(?:\.[a-z\d-]+)+(?::\d+)?(?:[/?,]|$)")
# These start at a colon, since a search for a fixed character is quick.
_AFTER_A_COLON = re.compile(
    r""":(?: (?<=\d{6}:) ([\w-]{34,})                                  # a Telegram bot token
           | (?<=\w:) ([^\s"':]{3,80}) @(?:tcp|unix)\(                 # Go's address of a database
           | (?:\d{4,5}|\*) :[A-Za-z*][\w-]{0,60} :[A-Za-z*][\w-]{0,60} :([^\s:]{4,200})$  # .pgpass
         )""",
    re.VERBOSE | re.MULTILINE,
)


def find(text: str, lower: str) -> Iterator[Span]:
    present = set(_WORDS.find_matches_as_strings(surrogates.replaced(text), overlapping=True))
    for word, rule, must_be_odd in _RULES:
        for found in rule.finditer(text) if word in present else ():
            value = found[found.lastindex or 0]
            if not appearance.stands_in(value) and (not must_be_odd or appearance.is_like_a_password(value)):
                yield found.span(found.lastindex or 0)
    for found in _AFTER_A_COLON.finditer(text):
        if not appearance.stands_in(found[found.lastindex or 0]):
            yield found.span(found.lastindex or 0)
    yield from in_addresses(text)


def in_addresses(text: str) -> Iterator[Span]:
    """People put / and @ in such a password unescaped, so it ends at the @ that the host follows."""
    for found in _IN_ADDRESS.finditer(text):
        host = _HOST_FOLLOWS.search(found[1])
        length = host.start() if host else found[1].rfind("@")
        if length > 0 and not appearance.stands_in(found[1][:length]):
            yield found.start(1), found.start(1) + length

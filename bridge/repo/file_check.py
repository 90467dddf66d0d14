"""The check that a file passes before it leaves the machine."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from bridge.api.errors import Problem
from bridge.runtime.threads import in_steps
from bridge.secrets.finding import find

LARGEST = 20 << 20
CONTENT = "secrets inside"
_CHUNK, _OVERLAP = 1 << 17, 1 << 14  # one long search would hold up every other thread
_PEEK = 1 << 12
_DATA = r"(\.(json|ya?ml|toml|ini|txt|csv|xml))?"
_SECRET_NAME = re.compile(
    r"\.env(\.(?!example$|sample$).+)?|id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*|\.(netrc|pgpass|npmrc|pypirc)"
    rf"|(.*[._-])?(credentials?|secrets?|passwords?|token|service[_-]?account){_DATA}"
    r"|kubeconfig|\.?htpasswd|.+\.(env|key|pem|ppk|p8|p12|pfx|jks|kdbx|keystore|ovpn|tfstate|tfvars)",
    re.IGNORECASE,
)
_IN_SECRET_FOLDER = re.compile(rf"(^|/)\.?(secrets?|credentials)/[^/.]+{_DATA}$", re.IGNORECASE)
_COPY = re.compile(r"(~|\.(bak|backup|old|orig|gz))+$", re.IGNORECASE)
_READABLE = re.compile(rb"[\t\n\r -~]{10,}")
_SEALED = re.compile(rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18")


class Locked(Problem):
    def __init__(self, lock: str, why: str) -> None:
        super().__init__(f"Not sent: {why} (lock: {lock}).")


def has_secret_name(path: str) -> bool:
    path = _COPY.sub("", path)
    return bool(_SECRET_NAME.fullmatch(path.rpartition("/")[2]) or _IN_SECRET_FOLDER.search(path))


async def check(name: str, content: bytes) -> None:
    if not content:
        raise Problem(f"{name} is empty, and Telegram takes no empty file.")
    await in_steps(_check_all(name, content))


def _check_all(name: str, content: bytes) -> Iterator[None]:
    room = max(len(content), 3 * LARGEST)
    try:
        for inner, data in _unpacked(name, content):
            if (room := room - len(data)) < 0:
                raise ValueError
            yield from _check_one(inner, data)
    except (ValueError, OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise Locked(CONTENT, f"{name} is packed in a way that gonogo cannot look into") from error


def _unpacked(name: str, content: bytes, depth: int = 0) -> Iterator[tuple[str, bytes]]:
    """A file and all that is packed in it, which covers office documents too."""
    if depth > 3 or (depth and len(content) > LARGEST) or _SEALED.match(content):
        raise ValueError
    yield name, content
    if content.startswith(b"\x1f\x8b"):
        with gzip.open(BytesIO(content)) as packed:
            yield from _unpacked(name, packed.read(LARGEST + 1), depth + 1)
    elif content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(BytesIO(content)) as archive:
            for member in archive.infolist():
                with archive.open(member) as inner:
                    yield from _unpacked(f"{name}/{member.filename}", inner.read(LARGEST + 1), depth + 1)
    elif content.startswith(b"%PDF"):
        yield from ((f"{name}/a page", page) for page in _pages_of(content))
    elif content[257:262] == b"ustar":
        import tarfile

        try:
            with tarfile.open(fileobj=BytesIO(content), mode="r:") as bundle:
                for entry in bundle:
                    if entry.isfile() and (file := bundle.extractfile(entry)):
                        yield from _unpacked(f"{name}/{entry.name}", file.read(LARGEST + 1), depth + 1)
        except tarfile.TarError as error:
            raise ValueError from error


def _pages_of(pdf: bytes) -> Iterator[bytes]:
    """Its compressed streams that are text. Those of pictures and fonts are left alone."""
    for stream in re.finditer(rb"stream\r?\n(?=x)", pdf):
        packed, inflating = memoryview(pdf)[stream.end() :], zlib.decompressobj()
        with suppress(zlib.error):
            page = inflating.decompress(packed[:_PEEK], _PEEK)
            if b"Tj" in page or b"TJ" in page or b"BT" in page.split():
                yield zlib.decompressobj().decompress(
                    packed[: pdf.find(b"endstream", stream.end()) - stream.end()], LARGEST
                )


def _check_one(name: str, content: bytes) -> Iterator[None]:
    if has_secret_name(name):
        raise Locked("secret's name", f"{name} is named like a file of secrets")
    is_text = b"\0" not in content
    for start in range(0, len(content), _CHUNK):
        chunk = content[start : start + _CHUNK + _OVERLAP]
        if not is_text:  # in UTF-16 every other byte is zero; elsewhere a zero may be all that marks a start
            chunk = b"\n".join(_READABLE.findall(chunk + b"\0" + chunk.replace(b"\0", b"")))
        if found := find(text := chunk.decode(errors="replace")):
            line = content.count(b"\n", 0, start) + text.count("\n", 0, found[0][0]) + 1
            where = f" on line {line}" if is_text else ""
            raise Locked(CONTENT, f"{name} seems to hold a secret{where}")
        yield

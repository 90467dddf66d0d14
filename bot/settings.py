"""The bot token and the Bot API's address, from the environment or from `gonogo setup`."""

import json
import os
import re
from pathlib import Path
from typing import NamedTuple

from bridge.api.errors import Problem
from bridge.runtime.home import Home, write_private

TOKEN, API_URL = "GONOGO_BOT_TOKEN", "GONOGO_API_URL"
TOKEN_SHAPE = r"\d+:[\w-]+"
TELEGRAM = "https://api.telegram.org"


class BadToken(Problem):
    pass


def take_token() -> str:
    """Remove the token from the environment, so that no child inherits it and `ps e` does not show it."""
    token = os.environ.get(TOKEN, "")
    if token:
        import ctypes

        getenv = ctypes.CDLL(None).getenv
        getenv.restype = ctypes.c_void_p
        # Unsetting a variable leaves the bytes that the process started with.
        ctypes.memset(getenv(TOKEN.encode()), ord("x"), len(os.fsencode(token)))
    os.environ.pop(TOKEN, None)
    return token.strip()


def stored_file() -> Path:
    """With the state, as people keep their configuration folder in git."""
    return Home.find().state / "bot.json"


def stored() -> dict[str, str]:
    path = stored_file()
    try:
        kept = json.loads(path.read_bytes())
        return {name: kept[name].strip() for name in Settings._fields}
    except FileNotFoundError:
        return {}
    except ValueError, LookupError, TypeError, AttributeError:
        raise Problem(f"{path} is damaged. Delete it, then run `gonogo setup`.") from None


class Settings(NamedTuple):
    token: str
    api_url: str

    @classmethod
    def read(cls, token: str) -> Settings:
        """The environment comes first, then what `gonogo setup` stored."""
        from bridge import secrets
        from bridge.secrets import known

        kept = stored()
        token = token or kept.get("token", "")
        if not token:
            raise Problem(
                f"No bot token. Run `gonogo setup`, or set {TOKEN} to one from @BotFather. "
                "`gonogo demo` needs none."
            )
        if not re.fullmatch(TOKEN_SHAPE, token, re.ASCII):
            raise BadToken(
                "The bot token is not shaped like one (123456:ABC…). Copy it again from @BotFather."
            )
        known.remember(token)
        url = os.environ.get(API_URL, "").strip().rstrip("/") or kept.get("api_url") or TELEGRAM
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/\S*)?", url):
            raise Problem(
                f"{API_URL} is {secrets.mask(url)}. Set it to a server's root, such as http://127.0.0.1:8081."
            )
        return cls(token, url)

    def store(self) -> None:
        write_private(Home.find().private(stored_file().name), json.dumps(self._asdict()))

    @property
    def bot_id(self) -> str:
        return self.token.partition(":")[0]

    def __repr__(self) -> str:
        return f"Settings(api_url={self.api_url!r})"

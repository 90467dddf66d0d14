"""Connects to the Bot API."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import httpx
from telegram import Bot
from telegram.error import InvalidToken, RetryAfter, TelegramError
from telegram.request import HTTPXRequest

from bot.settings import BadToken, Settings
from bot.store import BotStore
from bridge.api.errors import Problem

BAD_TOKEN = "Telegram refused the bot token. Copy it again from @BotFather, and give it to `gonogo setup`."
WARM_SECONDS = 40


class Unreachable(Problem):
    pass


def make_bot(settings: Settings) -> Bot:
    url = httpx.URL(settings.api_url)
    # Proxy variables would otherwise apply to loopback too.
    options = {
        "trust_env": url.host not in ("127.0.0.1", "localhost", "::1"),
        "verify": url.scheme == "https",
        "limits": httpx.Limits(max_connections=None, keepalive_expiry=2 * WARM_SECONDS),
    }
    try:
        request = HTTPXRequest(
            read_timeout=20, write_timeout=20, media_write_timeout=60, httpx_kwargs=options
        )
    except ValueError, httpx.InvalidURL:  # its words could hold the proxy's password
        raise Problem(
            "HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY cannot be read. "
            "A proxy looks like http://HOST:PORT or socks5://HOST:PORT."
        ) from None
    return Bot(
        settings.token,
        base_url=f"{settings.api_url}/bot",
        base_file_url=f"{settings.api_url}/file/bot",
        request=request,
        get_updates_request=request,
    )


async def keep_warm(bot: Bot) -> None:
    """A tap needs two connections beside the poll's, and a new one costs two or three round trips."""
    while True:
        await asyncio.sleep(WARM_SECONDS)
        await asyncio.gather(bot.get_me(), bot.get_me(), return_exceptions=True)


def unreachable(settings: Settings, error: TelegramError) -> str:
    cause = " ".join(error.message.split())[:100]
    fix = "Check the network, any proxy and GONOGO_API_URL."
    return f"Cannot reach the Bot API at {settings.api_url} ({cause}). {fix}"


def known_name(store: BotStore, settings: Settings) -> str:
    """The bot's name, if this token's bot has been reached from here before."""
    return str(store.get(f"name-of:{settings.bot_id}", ""))


@contextmanager
def explained(settings: Settings) -> Iterator[None]:
    try:
        yield
    except InvalidToken:
        raise BadToken(BAD_TOKEN) from None
    except TelegramError as error:
        raise Unreachable(unreachable(settings, error)) from None


def call[T](settings: Settings, method: Callable[[Bot], Awaitable[T]]) -> T:
    """For commands that have no bridge running round them."""

    async def once() -> T:
        bot = make_bot(settings)
        async with bot.request:
            return await method(bot)

    with explained(settings):
        return asyncio.run(once())


async def learn_name(bot: Bot, store: BotStore, settings: Settings) -> str:
    with explained(settings):
        name = (await bot.get_me()).username or ""
    with store.transaction():
        store.set(f"name-of:{settings.bot_id}", name)
        store.set("name", name)
    return name


def retry_seconds(error: RetryAfter) -> float:
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait

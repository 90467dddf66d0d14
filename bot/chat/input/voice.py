"""Speech to text, on this machine. A child does it, so the model's memory and time are not the bridge's."""

import asyncio
import importlib.util
import io
import json
import os
import sys

from bridge.api.errors import Problem
from bridge.config.agents import Voice
from bridge.runtime import process
from bridge.runtime.python import PYTHON

SECONDS = 600
_one_at_a_time = asyncio.Lock()


def need_the_extra() -> None:
    if importlib.util.find_spec("faster_whisper") is None:
        raise Problem(
            "Voice notes need gonogo's voice extra. Install it as gonogo[voice], then run `gonogo voice`."
        )


async def transcribe(sound: bytes, settings: Voice) -> str:
    argv = [*PYTHON, "-m", "bot.chat.input.voice", settings.model, settings.language or ""]
    async with _one_at_a_time:
        ran = await process.run(argv, stdin=sound, seconds=SECONDS)
    if ran.status != 0:
        why = ran.err.strip().rpartition("\n")[2] if ran.status else "it took over 10 minutes"
        raise Problem(f"That could not be transcribed: {why}")
    return str(json.loads(ran.out))


def download(model: str) -> str:
    """Returns its folder. The hub's client shows a progress bar, which faster-whisper would hide."""
    from faster_whisper import utils
    from huggingface_hub import snapshot_download

    folder = os.path.expanduser(model)
    if os.path.isdir(folder):
        return folder
    try:
        return str(
            snapshot_download(
                utils._MODELS.get(model, model), allow_patterns=["*.json", "*.txt", "model.bin"]
            )
        )
    except Exception as error:  # the client has an error type for each way of failing
        cause = str(error).strip().partition("\n")[0]
        raise Problem(
            f"Could not download the model {model} ({cause}). Check the network and voice.model."
        ) from error


def _main(model: str, language: str) -> None:
    os.nice(10)
    from faster_whisper import WhisperModel

    try:
        whisper = WhisperModel(os.path.expanduser(model), compute_type="int8", local_files_only=True)
    except OSError, ValueError:
        sys.exit(f"the model {model} is not on this machine yet. At the desk, run `gonogo voice`.")
    segments, _ = whisper.transcribe(
        io.BytesIO(sys.stdin.buffer.read()), language=language or None, vad_filter=True
    )
    print(json.dumps(" ".join(segment.text.strip() for segment in segments)))


if __name__ == "__main__":
    _main(*sys.argv[1:])

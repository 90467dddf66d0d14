"""What a long run leaves behind."""

import platform

import psutil
import pytest

from bridge.runtime import memory


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is asked")
def test_memory_that_was_freed_between_blocks_in_use_is_given_back():
    blocks = [b"x" * 50_000 for _ in range(1000)]
    kept = blocks[::20]
    del blocks
    before = psutil.Process().memory_info().rss
    memory.give_back()
    assert before - psutil.Process().memory_info().rss > 30e6
    assert kept == [b"x" * 50_000] * 50

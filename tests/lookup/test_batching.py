import threading
from contextlib import closing

import pytest

from platform_aml.lookup.batching import Batcher


@pytest.mark.parametrize(
    ("common_faults", "told", "batches"),
    [
        ((), [1, ZeroDivisionError, 0.5], [[1, 0, 2], [1], [0], [2]]),
        ((ZeroDivisionError,), [ZeroDivisionError] * 3, [[1, 0, 2]]),
    ],
)
def test_those_who_wait_are_answered_together_and_share_only_common_faults(common_faults, told, batches):
    busy, all_have_asked, seen = threading.Event(), threading.Event(), []

    def inverses(numbers):
        busy.set()
        all_have_asked.wait()
        seen.append(numbers)
        return [1 / number for number in numbers]

    with closing(Batcher(inverses, common_faults)) as batcher:
        batcher.submit(4)
        busy.wait()
        replies = [batcher.submit(number) for number in (1, 0, 2)]
        all_have_asked.set()
    assert [type(reply.exception()) if reply.exception() else reply.result() for reply in replies] == told
    assert seen == [[4], *batches]

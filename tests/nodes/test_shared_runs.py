import asyncio
from itertools import count

from indict.nodes.runtime.shared_runs import SharedRuns


def test_both_sides_share_each_run_and_a_repeat_is_a_new_one():
    async def story():
        numbers, one = count(), SharedRuns()
        other = one.other_side()

        async def start():
            return next(numbers)

        return [await side.run("key", 9, start) for side in (other, one, one, other, one)]

    assert asyncio.run(story()) == [0, 0, 1, 1, 2]


def test_early_run_is_given_up_at_the_tighter_limit():
    async def story():
        one = SharedRuns()
        early = asyncio.create_task(one.other_side().run("key", 600, asyncio.Event().wait))
        await asyncio.sleep(0)
        answer = await one.run("key", 0.01, lambda: asyncio.sleep(0, "again"))
        await asyncio.wait([early])
        return answer, early.cancelled()

    assert asyncio.run(story()) == ("again", True)

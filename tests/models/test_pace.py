"""Rate limits, on a clock that jumps to the next timer instead of waiting for it."""

import asyncio
import selectors
from types import SimpleNamespace

import pytest
from langchain_core.messages import AIMessage, HumanMessage

from indict.models.clients import Clients
from indict.models.source import Ask, ModelConfig, ModelSource
from indict.schema.errors import ServiceError


class Jumping(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        self.now += (timeout or 0) + 1e-6
        return super().select(0)


class Limited(Exception):
    status_code = 429


@pytest.fixture
def simulate(monkeypatch):
    """Runs `jobs` loops of `calls` calls each. `admits` is given the times of those served."""

    def run(admits, jobs=1, calls=1):
        clock, served, refused = Jumping(), [], []
        loop = asyncio.SelectorEventLoop(clock)
        loop.time = lambda: clock.now
        monkeypatch.setattr("indict.models.pace.monotonic", loop.time)

        async def answer(*_, **__):
            is_served = admits(clock.now, served)
            (served if is_served else refused).append(clock.now)
            await asyncio.sleep(1 if is_served else 0.1)
            if not is_served:
                raise Limited("Slow down.")
            return AIMessage("ok", response_metadata={"finish_reason": "stop"})

        async def client(*_):
            return SimpleNamespace(ainvoke=answer)

        monkeypatch.setattr(Clients, "get", client)
        source = ModelSource(ModelConfig(base_url="http://stand-in.invalid/v1"))

        async def job():
            for _ in range(calls):
                await source.ask([HumanMessage("Hello")], Ask(max_tokens=9))

        async def batch():
            await asyncio.gather(*(job() for _ in range(jobs)))

        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(batch())
        return served, refused

    return run


def test_limit_that_clears_in_a_minute_is_waited_out_by_all_jobs_together(simulate):
    served, refused = simulate(lambda now, _: now > 60, jobs=16)
    assert len(served) == 16
    # After the first wave, one job at a time finds out for all.
    assert len(refused) < 16 + 12


def test_batch_keeps_to_a_limit_per_minute_and_loses_no_call(simulate):
    def twenty_a_minute(now, served):
        return sum(time > now - 60 for time in served) < 20

    served, refused = simulate(twenty_a_minute, jobs=8, calls=25)
    assert len(served) == 200 and len(refused) < 100
    assert served[-1] < 1.5 * 600


def test_limit_that_never_clears_is_given_up_and_named(simulate):
    with pytest.raises(ServiceError, match=r"rate limit .* 1\d times .*--jobs"):
        simulate(lambda *_: False)

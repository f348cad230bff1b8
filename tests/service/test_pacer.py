import asyncio
import time

from tenpast.service.pacer import Pacer


async def test_chores_run_in_order_with_a_rest_after_each_even_if_one_fails():
    pacer, spans, done = Pacer(), [], asyncio.Event()
    asyncio.get_running_loop().set_exception_handler(lambda *_: None)

    def work():
        began, until = time.monotonic(), time.thread_time() + 0.01
        while time.thread_time() < until:
            pass
        spans.append((began, time.monotonic()))
        if len(spans) == 1:
            pacer.later(done.set)
            raise RuntimeError

    pacer.later(work)
    pacer.later(work)
    await done.wait()
    (_, first_ended), (second_began, _) = spans
    assert second_began - first_ended >= 0.049

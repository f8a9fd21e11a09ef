"""Threads that block in known ways: python-subject.py JOB DUMP

The job “block” writes to DUMP what Python itself says of each stack, and waits for its input to end. Each
line is a thread's name and its frames, innermost first, as FUNCTION@FILE:LINE and separated by tabs.
"""
import asyncio
import concurrent.futures
import os
import queue
import sys
import threading
import time
import traceback

plain, reentrant = threading.Lock(), threading.RLock()


def take_bare():
    plain.acquire()


def take_with():
    with reentrant:
        pass


def größen():
    yield sorted([1, 2],
                 key=lambda _: queue.Queue().get())


def iterate():
    for _ in größen():
        pass


class Waiter:
    def __init__(self, jobs):
        if jobs:
            jobs.get()


def construct():
    for _ in range(100):  # until the interpreter has inlined the call
        Waiter(None)
    Waiter(queue.SimpleQueue())


async def block_loop():
    time.sleep(1000)


def recurse(depth):
    if depth:
        return recurse(depth - 1)
    vars(threading.current_thread())  # gives it a dictionary
    threading.current_thread().name = "renamed"
    threading.Event().wait()


def run_long_module():
    exec(compile("import time\n" + "x = 1\n" * 2000 + "time.sleep(1000)", "generated.py", "exec"))


def dump(name, frame):
    places = (f"{each.f_code.co_qualname}@{each.f_code.co_filename}:{line}"
              for each, line in traceback.walk_stack(frame))
    return "\t".join([name, *places]) + "\n"


def await_sleep(threads):
    """Until none has run between two looks."""
    def look():
        return [(time.clock_gettime_ns(time.pthread_getcpuclockid(t.ident)),
                 open(f"/proc/self/task/{t.native_id}/stat").read().rsplit(")", 1)[1].split()[0])
                for t in threads]
    last = None
    while (now := look()) != last or any(state != "S" for *_, state in now):
        last = now
        time.sleep(0.05)


def block():
    plain.acquire()
    reentrant.acquire()
    for name, *call in [("a name of more than 15 bytes", take_bare), ("日本語", take_with),
                        ("generator", iterate), ("constructor", construct), ("deep", recurse, 100),
                        ("loop", asyncio.run, block_loop()), ("module", run_long_module)]:
        threading.Thread(name=name, target=call[0], args=call[1:], daemon=True).start()
    pool = concurrent.futures.ThreadPoolExecutor(1)
    pool.submit(int).result()
    threads = [t for t in threading.enumerate() if t is not threading.current_thread()]
    await_sleep(threads)
    with open(sys.argv[2], "w", encoding="utf-8") as out:
        out.writelines(dump(t.name, sys._current_frames()[t.ident]) for t in threads)
    print("blocked", flush=True)
    sys.stdin.read()
    os._exit(0)


def reuse():
    """Functions that come and go at one address. Each has its line in its name."""
    for line in range(10, 50):
        space = {"time": time}
        exec("\n" * (line - 2) + f"def at_{line}():\n    time.sleep(0.002)", space)
        space.pop(f"at_{line}")()


def fork():
    child = os.fork()
    reuse()
    if child == 0:
        os._exit(0)
    os.waitpid(child, 0)


def descend(depth=900):
    if depth:
        return descend(depth - 1)
    time.sleep(0.15)


def hog():
    def crunch():
        while True:
            pass
    threading.Thread(target=crunch, name="hog", daemon=True).start()
    for _ in range(20):
        time.sleep(0.001)


time.sleep(0.1)  # on a busy machine, for the recorder to know this for Python
{"block": block, "fork": fork, "deep": descend, "hog": hog}[sys.argv[1]]()

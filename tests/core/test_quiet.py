import subprocess
import sys

# The first thread in is the first out, which no stack of redirections survives.
SCRIPT = """
import os, sys, threading
from cutlens_core.quiet import quietly

def work(entered, may_leave):
    with quietly():
        print("chatter"), print("chatter", file=sys.stderr), os.write(2, b"chatter")
        entered.set(), may_leave.wait()

steps = [(threading.Event(), threading.Event()) for _ in range(2)]
threads = [threading.Thread(target=work, args=events) for events in steps]
for thread, (entered, _) in zip(threads, steps):
    thread.start(), entered.wait()
print("during"), print("during", file=sys.stderr)
for thread, (_, may_leave) in zip(threads, steps):
    may_leave.set(), thread.join()
assert (sys.stdout, sys.stderr) == (sys.__stdout__, sys.__stderr__)
print("after"), os.write(2, b"after\\n")
"""


def test_overlapping_threads_silence_only_themselves():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert result.stdout == result.stderr == "during\nafter\n"

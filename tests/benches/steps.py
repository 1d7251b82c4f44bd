"""Runs each test of suite.json from a reset, as fast as a GDB script gets.

Breakpoints stay inserted, `stop` returns to the prompt only at a test's end, and no expression is
evaluated in a step. The variables named in $OBSERVED are read, but not judged.
"""

import json
import os
import tomllib
from collections.abc import Iterator

import gdb

for setting in ["breakpoint always-inserted on", "trust-readonly-sections on"]:
    gdb.execute(f"set {setting}")
gdb.execute("set print frame-arguments none")
gdb.execute("target remote stub")
inferior = gdb.selected_inferior()

with open("campaign.toml", "rb") as file:
    bind = tomllib.load(file)["bind"]
with open("suite.json", "rb") as file:
    tests = json.load(file)["tests"]


def place(name: str) -> tuple[int, int]:
    return int(gdb.parse_and_eval(f"&{name}")), gdb.parse_and_eval(name).type.sizeof


def writes(action: str, args: tuple[int, ...]) -> Iterator[tuple[int, bytes]]:
    """For an action with one argument at most."""
    for name, value in bind["actions"][action]["set"].items():
        address, size = place(name)
        number = int(args[0] if value.startswith("$") else gdb.parse_and_eval(value))
        yield address, number.to_bytes(size, "little", signed=number < 0)


def line(location: str) -> str:
    """For `file:/text/`."""
    name, text = location.split(":/")
    with open(name) as source:
        return next(f"{name}:{n}" for n, line in enumerate(source, 1) if text[:-1] in line)


class Input(gdb.Breakpoint):
    def stop(self) -> bool:
        states.append([bytes(inferior.read_memory(*it)) for it in observed])
        if not left:
            return True
        for write in left.pop():
            inferior.write_memory(*write)
        return False


class Output(gdb.Breakpoint):
    def stop(self) -> bool:
        outputs.append(self.number)
        return False


tests = [[(it["action"], tuple(it.get("args", ()))) for it in test["steps"]] for test in tests]
inputs = {step: list(writes(*step)) for step in set().union(*tests)}
observed = [place(name) for name in os.environ["OBSERVED"].split()]
states: list[list[bytes]] = []
outputs: list[int] = []
left: list[list[tuple[int, bytes]]] = []
Input(line(bind["input"])).silent = True
for action in bind["actions"].values():
    if "at" in action:
        Output(action["at"])
for test in tests:
    left = [inputs[step] for step in reversed(test)]
    gdb.execute("monitor system_reset")
    gdb.execute("maintenance flush register-cache", to_string=True)
    gdb.execute("continue")
print("steps:", len(states) - len(tests), "outputs:", bool(outputs))
gdb.execute("kill")

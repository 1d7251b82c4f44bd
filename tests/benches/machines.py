"""Prints a table of suites for each Mealy machine in a folder, and the faults that they catch.

A fault sends one transition to a wrong state. AALpy reads the machines and this script runs the
faults, so no figure but the suites comes from mutrig.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import aalpy
from aalpy.oracles import WpMethodEqOracle

Suite = list[list[str]]
# A state, an input and the wrong target.
Fault = tuple[Any, str, Any]


class Recorder(aalpy.AutomatonSUL):  # type: ignore[misc]
    def __init__(self, machine: Any) -> None:
        super().__init__(machine)
        self.suite: Suite = []

    def pre(self) -> None:
        super().pre()
        self.suite.append([])

    def step(self, letter: str) -> Any:
        self.suite[-1].append(letter)
        return super().step(letter)


def load(file: Path) -> Any:
    """AALpy reads no HTML labels, so each input of one gets a plain edge."""

    def plain(edge: re.Match[str]) -> str:
        letters = (letter.strip() for letter in edge[2].split("|"))
        return "\n".join(f'{edge[1]} [label="{letter}/{edge[3]}"];' for letter in letters)

    text = re.sub(r"(\w+ -> \w+) +\[label=<(.*)<br />(.*)>\];", plain, file.read_text())
    with tempfile.NamedTemporaryFile("w", suffix=".dot") as copy:
        copy.write(text)
        copy.flush()
        return aalpy.load_automaton_from_file(copy.name, "mealy", compute_prefixes=True)


def wp_method(file: Path) -> tuple[Suite, float]:
    """It assumes that the target has no more states than the machine."""
    machine, target = load(file), Recorder(load(file))
    start = time.perf_counter()
    oracle = WpMethodEqOracle(machine.get_input_alphabet(), target, len(machine.states))
    assert oracle.find_cex(machine) is None
    return target.suite, time.perf_counter() - start


def generated(mutrig: str, file: Path, *options: str) -> tuple[Suite, float]:
    start = time.perf_counter()
    command = [mutrig, "generate", str(file), "--json", *options]
    printed = subprocess.run(command, check=True, capture_output=True).stdout
    seconds, report = time.perf_counter() - start, json.loads(printed)
    assert all(it["status"] in ("killed", "equivalent") for it in report["mutants"])
    return [[step["action"] for step in test["steps"]] for test in report["tests"]], seconds


def caught(machine: Any, suite: Suite) -> set[Fault]:
    """Runs each fault from where a test first takes its transition."""
    dead: set[Fault] = set()
    for test in suite:
        state, astray = machine.initial_state, dict[Fault, Any]()
        for letter in test:
            right = state.transitions[letter]
            own = {(state, letter, wrong): state for wrong in machine.states if wrong is not right}
            running, astray = own | astray, {}
            for fault, at in running.items():
                if at.output_fun[letter] != state.output_fun[letter]:
                    dead.add(fault)
                elif fault not in dead:
                    after = fault[2] if fault[:2] == (at, letter) else at.transitions[letter]
                    if after is not right:
                        astray[fault] = after
            state = right
    return dead


def compare(mutrig: str, file: Path) -> None:
    machine, own = load(file), generated(mutrig, file, "--criterion", "mutants")
    budget = str(sum(map(len, own[0])))
    suites = {
        "`mutants`": own,
        "Wp-method": wp_method(file),
        "`transitions`": generated(mutrig, file, "--criterion", "transitions"),
        "`random`": generated(mutrig, file, "--criterion", "random", "--steps", budget),
    }
    letters = {str(letter).strip(): letter for letter in machine.get_input_alphabet()}
    faults = (len(machine.states) - 1) * len(machine.states) * len(letters)
    for name, (suite, seconds) in suites.items():
        tests = [[letters[str(letter).strip()] for letter in test] for test in suite]
        steps, share = sum(map(len, suite)), f"{len(caught(machine, tests))} of {faults}"
        print(f"| {file.stem} | {name} | {len(suite)} | {steps} | {share} | {seconds:.2f} s |")


def main() -> None:
    mutrig, folder, part = sys.argv[1:]
    print("| Machine | Suite | Tests | Steps | Wrong targets caught | Time |")
    print("|---|---|--:|--:|--:|--:|")
    for file in sorted(Path(folder).glob(f"*{part}*.dot" if part else "*.dot")):
        compare(mutrig, file)


if __name__ == "__main__":
    main()

"""Judges mutants in a plain loop with Neo4j's driver, and prints the seconds and the kills.

Each mutant stops at the first case that kills it, and each original runs once on each case.
"""

import json
import os
import sys
import time
from collections import Counter
from typing import Any

import neo4j

Rows = Counter[str]


def run(session: neo4j.Session, query: str, case: dict[str, Any]) -> Rows:
    with session.begin_transaction() as transaction:
        transaction.run(case["data"]).consume()
        rows = Counter(map(repr, transaction.run(query, case["params"]).values()))
        transaction.rollback()
    return rows


def is_killed(session: neo4j.Session, mutant: str, cases: list[tuple[Any, Rows]]) -> bool:
    try:
        return any(run(session, mutant, case) != expected for case, expected in cases)
    except neo4j.exceptions.ClientError:
        return False


def main() -> None:
    work = json.load(sys.stdin)
    credentials = ("neo4j", os.environ["NEO4J_PASSWORD"])
    with (
        neo4j.GraphDatabase.driver(
            work["uri"], auth=credentials, notifications_min_severity="OFF"
        ) as driver,
        driver.session(database="neo4j") as session,
    ):
        start, kills = time.perf_counter(), 0
        for query in work["queries"]:
            cases = [(case, run(session, query["text"], case)) for case in work["cases"]]
            kills += sum(is_killed(session, mutant, cases) for mutant in query["mutants"])
        print(json.dumps({"seconds": time.perf_counter() - start, "kills": kills}))


if __name__ == "__main__":
    main()

"""Keeps the cases and their outcomes, so that a survey can be stopped and resumed."""

import json
import pickle
import sqlite3
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cases import Case, Outcome
from places import FACTS, TRAITS_PROGRAM, WORK
from registry import releases_with

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS cases (name TEXT PRIMARY KEY, op TEXT, content BLOB);
CREATE TABLE IF NOT EXISTS traits (name TEXT PRIMARY KEY, op TEXT, stamp TEXT, line TEXT);
CREATE TABLE IF NOT EXISTS outcomes (backend TEXT, name TEXT, release TEXT, kind TEXT, detail TEXT,
                                     PRIMARY KEY (backend, name, release)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS calm_rounds (backend TEXT, release TEXT, op TEXT, count INTEGER,
                                        PRIMARY KEY (backend, release, op));
"""
History = dict[str, Outcome]  # of one case on one backend, by release


@dataclass
class Sample:
    """A case as `check` sees it. tests/tools/tfjs_traits.cpp writes the fields."""

    name: str
    op: str
    traits: dict[str, str]
    attributes: list[str]  # the traits that are attributes
    kernels: list[str]
    faults: list[int]  # the places in faults.json of those whose conditions hold
    has_float16_risk: bool
    problem: str

    def releases_on(self, backend: str) -> tuple[str, ...]:
        return releases_with(backend, self.op, tuple(self.kernels))


class Store:
    def __init__(self, folder: Path = WORK) -> None:
        self.models = folder / "models"
        self.models.mkdir(parents=True, exist_ok=True)
        self.database = sqlite3.connect(folder / "survey.sqlite", timeout=600)
        self.database.executescript(SCHEMA)

    def names(self) -> set[str]:
        return {name for (name,) in self.database.execute("SELECT name FROM cases")}

    def add_cases(self, cases: Iterable[Case]) -> None:
        rows = [(case.name, case.op, pickle.dumps(case)) for case in cases if case.write(self.models)]
        with self.database:
            self.database.executemany("INSERT OR IGNORE INTO cases VALUES (?, ?, ?)", rows)

    def case(self, name: str) -> Case:
        case: Case = pickle.loads(
            self.database.execute("SELECT content FROM cases WHERE name = ?", [name]).fetchone()[0]
        )
        return case

    def describe_new_cases(self) -> None:
        """All are new again once the program or the known faults have changed."""
        stamp = " ".join(str(file.stat().st_mtime_ns) for file in (TRAITS_PROGRAM, FACTS / "faults.json"))
        query = "SELECT name, op FROM cases WHERE name NOT IN (SELECT name FROM traits WHERE stamp = ?)"
        stale = self.database.execute(query, [stamp]).fetchall()
        paths = "".join(f"{self.models / name}.json\n" for name, _ in stale)
        done = subprocess.run(
            [TRAITS_PROGRAM, FACTS.parent], input=paths, stdout=subprocess.PIPE, text=True, check=True
        )
        rows = [(*case, stamp, line) for case, line in zip(stale, done.stdout.splitlines(), strict=True)]
        with self.database:
            self.database.executemany("INSERT OR REPLACE INTO traits VALUES (?, ?, ?, ?)", rows)

    def samples(self) -> dict[str, list[Sample]]:
        """By op."""
        self.describe_new_cases()
        samples: dict[str, list[Sample]] = defaultdict(list)
        for name, op, line in self.database.execute(
            "SELECT name, op, line FROM traits ORDER BY op, length(name), name"
        ):
            samples[op].append(Sample(name, op, **json.loads(line)))
        return dict(samples)

    def histories(self, backend: str) -> dict[str, History]:
        """By the name of the case."""
        histories: dict[str, History] = defaultdict(dict)
        query = "SELECT name, release, kind, detail FROM outcomes WHERE backend = ?"
        for name, release, kind, detail in self.database.execute(query, [backend]):
            histories[name][release] = Outcome(kind, detail)
        return histories

    def add_outcomes(self, backend: str, release: str, outcomes: Iterable[tuple[Case, Outcome]]) -> None:
        rows = [(backend, case.name, release, *outcome) for case, outcome in outcomes]
        with self.database:
            self.database.executemany("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?)", rows)

    def calm_rounds(self, backend: str, release: str) -> dict[str, int]:
        """By op, for how many rounds on end the rules have foretold every outcome."""
        query = "SELECT op, count FROM calm_rounds WHERE backend = ? AND release = ?"
        return defaultdict(int, self.database.execute(query, [backend, release]).fetchall())

    def set_calm_rounds(self, backend: str, release: str, op: str, count: int) -> None:
        with self.database:
            self.database.execute(
                "INSERT OR REPLACE INTO calm_rounds VALUES (?, ?, ?, ?)", [backend, release, op, count]
            )

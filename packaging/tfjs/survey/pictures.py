"""Gathers the outcomes of one op by release. A set of cases is the bits of an integer."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from cases import RIGHT, THROWS, WRONG, Outcome
from registry import RELEASES, known_effect
from rule_search import Pool
from store import History


@dataclass
class Picture:
    """What is known of an op's cases on one release of one backend."""

    right: int = 0
    failures: dict[Outcome, int] = field(default_factory=lambda: defaultdict(int))  # by kind and symptom
    said_to_throw: int = 0  # by the known faults
    said_to_be_wrong: int = 0

    def failed(self, kind: str | None = None) -> int:
        return sum(cases for outcome, cases in self.failures.items() if kind in (None, outcome.kind))


def spread(history: History, releases: tuple[str, ...]) -> list[tuple[range, Outcome]]:
    """An outcome also stands for the releases between two runs that agree. The ranges are of places in RELEASES."""
    runs = [(RELEASES.index(release), outcome) for release, outcome in history.items() if release in releases]
    runs.sort()
    spans = [(range(place, place + 1), outcome) for place, outcome in runs]
    for (first, older), (last, newer) in pairwise(runs):
        if older.kind == newer.kind:
            spans.append((range(first + 1, last), newer))
    return spans


def pictures_of(pool: Pool, backend: str, histories: dict[str, History]) -> dict[str, Picture]:
    """By release."""
    spanned: dict[tuple[range, Outcome], int] = defaultdict(int)
    faulty: dict[int, int] = defaultdict(int)
    at_risk = 0
    for place, sample in enumerate(pool.samples):
        for span, outcome in spread(histories.get(sample.name, {}), sample.releases_on(backend)):
            spanned[span, outcome._replace(detail=outcome.symptom) if outcome.detail else outcome] |= 1 << place
        for fault in sample.faults:
            faulty[fault] |= 1 << place
        at_risk |= (sample.has_float16_risk and backend.endswith("f16")) << place
    pictures = {release: Picture(said_to_be_wrong=at_risk) for release in RELEASES}
    for (span, outcome), cases in spanned.items():
        for picture in (pictures[RELEASES[place]] for place in span):
            if outcome.kind == RIGHT:
                picture.right |= cases
            else:
                picture.failures[outcome] |= cases
    for release, picture in pictures.items():
        for fault, cases in faulty.items():
            effect = known_effect(fault, backend, release)
            picture.said_to_throw |= cases if effect == THROWS else 0
            picture.said_to_be_wrong |= cases if effect == WRONG else 0
    return pictures

"""What makes a game slow, and what to write instead."""

from collections.abc import Iterable, Iterator

from simulator._engine.bottlenecks import Bottleneck, Cause
from simulator._errors import place
from simulator._present import numbers
from simulator._present.words import listing

_ADVICE = {
    Cause.COPIES: (
        "Slow to compile: about {share} of the code comes from {place}, written out {count:,} times or more. Each "
        "call of a helper is a copy. Keep the numbers that differ in a list or a Table, look them up, and call the "
        "helper once."
    ),
    Cause.BULK: (
        "Slow to compile: {place} makes about {share} of the code. If it goes through a list of objects, make that "
        "a Table, or a list of tuples of numbers and words."
    ),
    Cause.SORTING: (
        "Slow to play: {place} does about {share} of the work. Sorting compares every pair of items. For the best "
        "one, write min(...) or max(...); for an order that never changes, sort once at the top of the file."
    ),
    Cause.REPETITION: (
        "Slow to play: {place} does about {share} of the work. If its result depends on only a few numbers, work "
        "out a list of the answers at the top of the file, and look it up."
    ),
    Cause.STATE: (
        "Slow to play: '{name}' holds {count:,} numbers, and each game starts by setting them all. If a game uses "
        "few of them, keep those in a Pile."
    ),
}


def tell_bottlenecks(found: Iterable[Bottleneck]) -> Iterator[str]:
    """Several strategies may share a bottleneck, so a line is named only once for a cause."""
    told: set[tuple[Cause, object]] = set()
    for bottleneck in found:
        subjects = {(bottleneck.cause, subject) for subject in bottleneck.places or [bottleneck.name]}
        if told.isdisjoint(subjects):
            yield _sentence(bottleneck)
        told |= subjects


def _sentence(found: Bottleneck) -> str:
    is_one_file = len({file for file, _ in found.places}) == 1
    places = [f"line {line[1]}" if at and is_one_file else place(*line) for at, line in enumerate(found.places)]
    where = listing(places) if places else ""
    return _ADVICE[found.cause].format(
        place=where, share=numbers.percent(found.share), count=found.count, name=found.name
    )

"""Listings of the released interface: one fact a line, each of which must stay true."""

from collections.abc import Iterable, Set

from .program import RELEASED


def read(name: str) -> set[str]:
    return set((RELEASED / name).read_text("utf-8").splitlines())


def write(name: str, facts: Iterable[str]) -> None:
    (RELEASED / name).write_text("".join(f"{fact}\n" for fact in sorted(facts)), "utf-8")


def lost(released: Set[str], current: Set[str]) -> list[str]:
    return [f"no longer true: {fact}" for fact in sorted(released - current)]

"""A summary that remembers which versions of its sources it was written from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Record:
    source: str
    version: int
    time: str
    text: str


def quoted(records: Sequence[Record]) -> str:
    return "\n".join(f"{r.text} [{r.source} v{r.version}, {r.time}]" for r in records)


@dataclass(frozen=True)
class StoredSummary:
    text: str
    versions: Mapping[str, int]

    @classmethod
    def of(cls, records: Sequence[Record], write: Callable[[Sequence[Record]], str] = quoted) -> "StoredSummary":
        return cls(write(records), {record.source: record.version for record in records})

    def stale_sources(self, records: Sequence[Record]) -> list[str]:
        """The sources that have changed, come or gone since it was written."""
        now = {record.source: record.version for record in records}
        return [source for source in {**self.versions, **now} if self.versions.get(source) != now.get(source)]

    def refreshed(
        self, records: Sequence[Record], write: Callable[[Sequence[Record]], str] = quoted
    ) -> "StoredSummary":
        return self.of(records, write) if self.stale_sources(records) else self

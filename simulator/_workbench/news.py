"""The latest message on each topic. A slow page skips the ones between, and a new page gets them all."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager


class Reader:
    def __init__(self, unread: dict[str, str]) -> None:
        self._unread, self._has_news = unread, asyncio.Event()

    def tell(self, topic: str, message: str) -> None:
        self._unread[topic] = message
        self._has_news.set()

    async def __aiter__(self) -> AsyncIterator[str]:
        """Each batch is a JSON list of topics with their content."""
        while True:
            if self._unread:
                batch, self._unread = self._unread, {}
                yield f"[{','.join(batch.values())}]"
            await self._has_news.wait()
            self._has_news.clear()


def message(topic: str, content: object) -> str:
    return json.dumps([topic, content])


class News:
    def __init__(self) -> None:
        self._latest: dict[str, str] = {}
        self._readers: set[Reader] = set()

    def publish(self, topic: str, content: object) -> None:
        text = message(topic, content)
        if self._latest.get(topic, message(topic, None)) != text:
            self._latest[topic] = text
            for reader in self._readers:
                reader.tell(topic, text)

    def clear(self) -> None:
        for topic in self._latest:
            self.publish(topic, None)

    @contextmanager
    def reader(self) -> Iterator[Reader]:
        reader = Reader(dict(self._latest))
        self._readers.add(reader)
        try:
            yield reader
        finally:
            self._readers.discard(reader)

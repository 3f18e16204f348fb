"""Sends each page the latest message on each topic. A slow page skips those between, and a new page gets them all."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import asdict


class Subscriber:
    def __init__(self, unread: dict[str, str]) -> None:
        self._unread, self._has_unread = unread, asyncio.Event()

    def send(self, topic: str, message: str) -> None:
        self._unread[topic] = message
        self._has_unread.set()

    async def __aiter__(self) -> AsyncIterator[str]:
        """Yields batches of unread messages, each a JSON list of [topic, content] pairs."""
        while True:
            if self._unread:
                batch, self._unread = self._unread, {}
                yield f"[{','.join(batch.values())}]"
            await self._has_unread.wait()
            self._has_unread.clear()


def message(topic: str, content: object) -> str:
    return json.dumps([topic, content], default=asdict)


class Broadcast:
    def __init__(self) -> None:
        self._latest: dict[str, str] = {}
        self._subscribers: list[Subscriber] = []
        self._undelivered: dict[str, str] = {}

    def publish(self, topic: str, content: object) -> None:
        text = message(topic, content)
        if self._latest.get(topic, message(topic, None)) != text:
            self._latest[topic] = text
            for subscriber in self._subscribers:
                subscriber.send(topic, text)

    def deliver(self, page: Subscriber, key: str, text: str) -> None:
        """To one page only. If that has been reloaded or closed, to the newest one, or to the next that opens."""
        if self._subscribers:
            (page if page in self._subscribers else self._subscribers[-1]).send(key, text)
        else:
            self._undelivered[key] = text

    def clear(self) -> None:
        for topic in self._latest:
            self.publish(topic, None)

    @contextmanager
    def subscribe(self) -> Iterator[Subscriber]:
        subscriber = Subscriber(self._latest | self._undelivered)
        self._undelivered = {}
        self._subscribers.append(subscriber)
        try:
            yield subscriber
        finally:
            self._subscribers.remove(subscriber)

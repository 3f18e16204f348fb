"""The disk cache: whatever is wrong with an entry or its folder, the entry is just missing."""

import os
from dataclasses import dataclass

import pytest

from simulator._cache import Cache


@dataclass
class Entry:
    marks: set[int]
    notes: dict[tuple[str, int], str]


ENTRY = Entry({1, 5}, {("game.py", 3): "a note"})


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRDICE_CACHE", str(tmp_path))
    return Cache("entries", Entry, most_entries=4)


def test_a_value_comes_back_with_its_type_until_it_is_removed(cache):
    assert (cache.has("key"), cache.get("key")) == (False, None)
    cache.put("key", ENTRY)
    assert (cache.has("key"), cache.get("key")) == (True, ENTRY)
    assert cache.get("other") is Cache("others", Entry).get("key") is Cache("entries", bytes).get("key") is None
    cache.remove("key")
    cache.remove("key")
    assert cache.get("key") is None


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-1], lambda old: old.replace(b"note", b"nose")])
def test_a_damaged_entry_is_missing(cache, damage):
    cache.put("key", ENTRY)
    (file,) = cache.folder().iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert cache.get("key") is None


def test_an_entry_under_the_name_of_another_is_missing(cache):
    cache.put("key", ENTRY)
    cache._path("key").rename(cache._path("other"))
    assert cache.get("other") is None


def test_a_folder_that_cannot_be_made_is_no_error(cache):
    cache.folder().touch()
    cache.put("key", ENTRY)
    assert (cache.has("key"), cache.get("key")) == (False, None)


def test_a_full_folder_loses_its_oldest_entries(cache):
    for age, key in enumerate("abcde"):
        cache.put(key, ENTRY)
        os.utime(cache._path(key), (age, age))
    assert [key for key in "abcde" if cache.has(key)] == ["c", "d", "e"]

import uuid

import pytest
from prometheus_client import REGISTRY

from jianbao.base.messages import Document
from jianbao.base.options import Options
from jianbao.nlp.collection.cache import MemoryCache
from jianbao.nlp.collection.store import Collection
from jianbao.runtime.kafka.cache import RedisCache
from jianbao.runtime.kafka.clients import redis_client
from jianbao.runtime.kafka.settings import Connection


@pytest.fixture
def connection(redis):
    return Connection(redis=f"redis://{redis.address}", prefix=uuid.uuid4().hex)


@pytest.fixture
def cache(connection):
    return RedisCache(connection, rest_seconds=0)


@pytest.mark.parametrize("where", ["memory", "redis"])
def test_entries_come_back_by_kind_and_key(where, request):
    cache = MemoryCache() if where == "memory" else request.getfixturevalue("cache")
    cache.put("statistics", {"a": b"\x00", "b": b""})
    cache.put("retrieved", {})
    assert cache.get("statistics", ["b", "c", "a"]) == [b"", None, b"\x00"]
    assert cache.get("retrieved", ["a"]) == [None]
    assert cache.get("retrieved", []) == []
    cache.delete("statistics", ["a", "c"])
    assert cache.get("statistics", ["a", "b"]) == [None, b""]


def test_a_document_that_leaves_the_collection_leaves_redis(cache, connection):
    collection, client = Collection(Options(collection_quota=3), cache), redis_client(connection)
    for number in range(10):
        collection.apply([Document(id=f"news-{number}", text=f"青川第{number}号大桥通车。")])
    assert len(client.keys(f"{connection.prefix}:*")) == len(collection) == 3
    collection.apply(
        [Document(id="news-9", withdrawn=True), Document(id="news-8", text="改期通车。")]
    )
    assert len(client.keys(f"{connection.prefix}:*")) == len(collection) == 2


def test_keys_expire_and_lookups_are_counted(cache, connection):
    def counts():
        names = ("jianbao_cache_hits_total", "jianbao_cache_misses_total")
        return [REGISTRY.get_sample_value(name, {"kind": "retrieved"}) for name in names]

    hits, misses = counts()
    cache.put("retrieved", {"a": b"1"})
    cache.get("retrieved", ["a", "b", "c"])
    assert counts() == [hits + 1, misses + 2]
    client = redis_client(connection)
    [key] = client.keys(f"{connection.prefix}:*")
    assert client.ttl(key) > 0


def test_a_full_redis_is_only_a_miss(cache, connection):
    client = redis_client(connection)
    limit = client.config_get("maxmemory")["maxmemory"]
    client.config_set("maxmemory", 1)
    try:
        cache.put("statistics", {"a": b"1"})
        assert cache.get("statistics", ["a"]) == [None]
    finally:
        client.config_set("maxmemory", limit)


def test_an_outage_is_only_a_miss(cache, redis):
    cache.put("statistics", {"a": b"1"})
    redis.kill()
    try:
        cache.put("statistics", {"b": b"2"})
        assert cache.get("statistics", ["a"]) == [None]
    finally:
        redis.start()
    assert cache.get("statistics", ["a", "b"]) == [b"1", None]

"""Finds the settings of existing topics that would lose speech, and the commands that mend them."""

from collections.abc import Iterator, Mapping

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource

from jianbao.runtime.kafka.layout import COLLECTION, DRAFTS, LISTS, RECORD_BYTES, TOPICS, Topic
from jianbao.runtime.kafka.settings import Connection

_UNLIMITED = -1
_HOUR_MS = 3_600_000


def config_warnings(admin: KafkaAdminClient, connection: Connection) -> list[str]:
    """A message for each topic whose settings are unsafe, be they its own or the broker's."""
    topics = {connection.named(topic.name): topic for topic in TOPICS}
    resources = [ConfigResource("TOPIC", name) for name in topics]
    described = admin.describe_configs(resources, config_filter="all").get("topic", {})
    warnings = []
    for name, topic in topics.items():
        config = {key: entry["value"] for key, entry in described.get(name, {}).items()}
        if faults := list(_faults(topic, config)):
            causes = ", and ".join(cause for cause, _ in faults)
            command = alter_command(connection, name, ",".join(mend for _, mend in faults))
            warnings.append(f"{name} {causes}; mend it with `{command}`")
    # The client gives no settings, and no error, for a topic that the broker would not describe.
    if unknown := [name for name in topics if not described.get(name)]:
        warnings.append(
            f"the settings of {', '.join(unknown)} could not be checked; "
            "give this user the right DescribeConfigs on them"
        )
    return warnings


def alter_command(connection: Connection, name: str, settings: str) -> str:
    return (
        f"kafka-configs.sh --bootstrap-server {','.join(connection.brokers)} --alter "
        f"--entity-type topics --entity-name {name} --add-config {settings}"
    )


def _faults(topic: Topic, config: Mapping[str, str | None]) -> Iterator[tuple[str, str]]:
    """What each unsafe setting does, and the setting to put in its place."""
    size = int(config.get("max.message.bytes") or RECORD_BYTES)
    if size < RECORD_BYTES:
        yield f"refuses records over {size:,} bytes", f"max.message.bytes={RECORD_BYTES}"
    policy = config.get("cleanup.policy") or ""
    age = int(config.get("retention.ms") or _UNLIMITED)
    room = int(config.get("retention.bytes") or _UNLIMITED)
    if topic in (COLLECTION, LISTS):
        if "delete" in policy and max(age, room) >= 0:
            yield "deletes its oldest documents", "cleanup.policy=compact"
    elif topic is not DRAFTS:  # a draft's story replaces it
        if "compact" in policy:
            yield "is compacted to each channel's last record", "cleanup.policy=delete"
        if 0 <= age < (wanted := int(str(topic.config["retention.ms"]))):
            yield f"deletes records after {age / _HOUR_MS:.3g} h", f"retention.ms={wanted}"
        if room >= 0:
            yield f"keeps only {room:,} bytes a partition", f"retention.bytes={_UNLIMITED}"

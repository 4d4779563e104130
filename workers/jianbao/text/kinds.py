"""A story's kind, in a Chinese reader's words."""

_KINDS = {
    "story": "新闻", "greeting": "开场", "rundown": "提要", "sign-off": "结束语", "advert": "广告",
    "repeat": "重播", "sound": "声音",
}  # fmt: skip


def kind_in_chinese(kind: str) -> str:
    """One from a later release stays as it is."""
    return _KINDS.get(kind, kind)

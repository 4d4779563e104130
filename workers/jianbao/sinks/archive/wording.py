"""The words around the news in digests and exports, in the reader's language."""

from datetime import datetime, timedelta

from jianbao.base.times import Zone, local_time
from jianbao.sinks.archive.search import Filters
from jianbao.text.review import Language, review_reasons

_WORDS: dict[str, tuple[str, str]] = {
    ",": ("、", ", "),
    ";": ("；", "; "),
    "|": ("｜", " | "),
    "and": ("和", " and "),
    "pair": ("{}：{}", "{}: {}"),
    "aside": ("{}（{}）", "{} ({})"),
    "to": (" 至 ", " to "),
    "day": ("{0.month}月{0.day}日", "{0.day} {0:%b}"),
    "date": ("{0.year}年{0.month}月{0.day}日", "{0.day} {0:%b} {0.year}"),
    "beijing": ("北京时间", "Beijing time"),
    "dateline": ("【{}】{}", "[{}] {}"),
    "zone": ("时区", "Time zone"),
    "search": ("搜索", "Search"),
    "channels": ("频道", "Channel"),
    "names": ("名称", "Name"),
    "speaker": ("说话人", "Speaker"),
    "event": ("事件", "Event"),
    "story": ("新闻", "Story"),
    "review": ("复核", "Review"),
    "review any": ("需复核", "needed"),
    "review none": ("无需复核", "not needed"),
    "topic": ("专题", "Topic"),
    "since": ("起", "From"),
    "until": ("止", "Before"),
    "title": ("新闻简报", "News digest"),
    "brief": ("专题简报", "News brief"),
    "automatic": (
        "标题、摘要和引文由程序从语音识别结果中自动摘录，未经人工核对；编辑或语言模型所写的另有注明。",
        "Headlines, summaries and quotations were drawn automatically from recognized speech, and "
        "nobody has checked them. Those by an editor or a language model say so.",
    ),
    "overview": ("概览", "Overview"),
    "stories column": ("新闻", "Stories"),
    "events column": ("事件", "Events"),
    "change column": ("较上期", "Change"),
    "unknown change": ("无上期数据", "no earlier data"),
    "no change": ("持平", "none"),
    "change": ("{:+}（上期{}）", "{:+} (from {})"),
    "before": (
        "“较上期”是与此前同样长的时段相比。",
        "Change is from the span before, as long as this.",
    ),
    "chart": ("各专题新闻条数", "Stories on each topic"),
    "elsewhere": ("另有{}个事件已列在其他专题下。", "Events listed under another topic: {}."),
    "no topic news": ("这段时间没有这个专题的新闻。", "There was no news on this topic."),
    "open": ("查看原文", "Open the story"),
    "by editor": ("{}经编辑校对", "{} by an editor"),
    "more headlines": ("等{}条", " and others, {} in all"),
    "count": ("{}条新闻", "stories: {}"),
    "counts": ("{}条新闻，{}个事件", "stories: {}, events: {}"),
    "watched": ("关注对象", "Watched names"),
    "mentions": ("提及{}次", "mentions: {}"),
    "repeats": ("同一事件另有{}次提及", "{} more in the same event"),
    "unquoted": ("另有{}次提及未列出。", "Mentions not listed: {}."),
    "events": ("新闻事件", "Events"),
    "numbered": ("{}、{}", "{}. {}"),
    "first": ("首发", "first"),
    "first aired": ("首发", "First aired"),
    "times": (" 等{}次", " and others, {} in all"),
    "more channels": ("另有{}个频道", "{} more"),
    "coverage": ("{}个频道播出{}次", "{1} airings on {0} channels"),
    "headline": ("标题", "headline"),
    "summary": ("摘要", "summary"),
    "by model": ("{}由语言模型撰写", "{} written by a language model"),
    "related": ("相关报道", "Also reported"),
    "edited": ("编辑另改的摘要", "Another summary by an editor"),
    "more events": ("另有{}个事件未列出。", "Events not listed: {}."),
    "not news": (
        "另有{}条开场、提要、广告等非新闻内容未列出。",
        "Greetings, rundowns, adverts and the like, not listed: {}.",
    ),
    "no news": ("这段时间没有新闻。", "There was no news in this span."),
    "no match": ("这段时间没有符合条件的新闻。", "No news in this span passes the filters."),
    "editor": ("编辑", "editor"),
    "model": ("语言模型", "language model"),
    "translated": ("机器翻译", "machine translation"),
    "chinese": ("机器翻译，原文：{}", "Machine translation of: {}"),
    "extract": ("自动摘录", "extracted"),
    "sheet": ("新闻", "Stories"),
}


class Wording:
    """Called with a key and its values, it gives the phrase."""

    def __init__(self, language: Language) -> None:
        self.language = language

    def __call__(self, key: str, *values: object) -> str:
        return _WORDS[key][self.language == "en"].format(*values)

    def time(self, iso: str) -> str:
        at = datetime.fromisoformat(iso)
        return f"{self('day', at)} {at:%H:%M}"

    def span(self, since: str, until: str) -> str:
        first, after = map(datetime.fromisoformat, (since, until))
        if since[11:19] == until[11:19] == "00:00:00":
            days = (self("date", at) for at in (first, max(first, after - timedelta(seconds=1))))
            return self("to").join(dict.fromkeys(days))
        return self("to").join(f"{self('date', at)} {at:%H:%M}" for at in (first, after))

    def filters(self, filters: Filters) -> list[str]:
        """Each filter that is set, with its value."""
        review = filters.review
        values = {
            "topic": filters.topic,
            "search": filters.search,
            "channels": self(",").join(filters.channels),
            "names": self(",").join(filters.names),
            "speaker": filters.speaker,
            "event": "" if filters.event is None else str(filters.event),
            "story": filters.story,
            "review": self(f"review {review}")
            if review in ("any", "none")
            else review_reasons([review], self.language),
        }
        return [self("pair", self(key), value) for key, value in values.items() if value]


def zone_name(zone: Zone, seconds: float) -> str:
    """A zone's name if it has one, and else its offset at that time."""
    offset = f"{local_time(seconds, zone):%z}"
    return getattr(zone, "key", None) or f"UTC{offset[:3]}:{offset[3:5]}"

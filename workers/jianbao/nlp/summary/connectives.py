"""The words that tie a clause to others, or that no cut may lose. All are matched as words."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Verbs of saying: what follows is somebody's claim.
CLAIMS = _words(
    "表示 指出 强调 认为 说 称 声称 宣称 指称 坦言 直言 警告 呼吁 写道 表态 承认 重申 批评 指控 "
    "指责 谴责 担心 怀疑 质疑 形容 感叹 主张 扬言 暗示 预测 相信 否认 回应 透露 说道 提到 告诉 "
    "还说 还称 并称"
)
# With those, the verbs that leave a clause waiting for what was reported.
REPORTS = CLAIMS | _words(
    "宣布 显示 表明 报道 报导 指 发文 刊文 通报 披露 介绍 获悉 了解到 提出 要求 发现 证实 消息 "
    "声明 裁定 判定 认定 决定 确认 反映 预计 估计 希望 建议 补充 解释 明确 告诉记者 报道称 "
    "补充道"
)
# Those for which a colon may stand, and those that bring in a plain fact.
SAYINGS = _words(
    "表示 指出 强调 认为 说 称 指称 宣称 坦言 直言 写道 表态 重申 透露 说道 "
    "提到 宣布 显示 表明 指 通报 介绍 报道 报导 披露 证实 警告"
)
ANNOUNCEMENTS = _words("宣布 显示 表明 通报 介绍 获悉 了解到 消息 发布 公布 证实 报道 报导")
# Verbs of a note on where the news came from.
SOURCE_VERBS = _words("报道 报导 消息 统计 介绍 通报 获悉 了解到 了解 报道说")
MEDIA_ENDINGS = ("社", "报", "台", "网", "媒体", "新闻", "媒")

NEGATIONS = _words(
    "不 未 没 没有 无 无法 非 并非 并未 并不 尚未 未能 不再 不会 不能 不得 不要 不是 不予 从未 "
    "不太 不大 未必 绝不 决不 毫无 无需 无须 不宜 不准 不许 不可 暂不 暂无 尚无 未曾 难以 "
    "勿 不够 不足 不到"
)
# Verbs that undo what follows them.
REVERSALS = _words(
    "否认 拒绝 禁止 严禁 取消 暂停 停止 中止 终止 撤销 撤回 放弃 推迟 反对 否决 驳回 驳斥 辟谣 "
    "阻止 解除 避免 防止"
)
# Words that make an event future, doubtful or past.
HEDGES = _words(
    "将 将要 即将 将于 拟 计划 打算 考虑 可能 或将 有望 预计 疑似 涉嫌 据称 据传 传闻 网传 试图 "
    "企图 威胁 曾 曾经 此前 原定 原本"
)
# Verbs after which an event is only wanted.
WISHES = _words(
    "探讨 研究 商讨 酝酿 准备 有意 想 要求 呼吁 敦促 催促 希望 建议 提议 申请 请求 寻求 力争 "
    "争取 承诺 应 应该 应当 必须 需要 支持 赞成"
)
# After one of these, the rest of the sentence is a goal or a forecast.
AIMS = _words("力争 力求 争取 目标是 预计 预测 有望 期待")
BACKGROUND = _words("此前 早前 先前 之前 此前不久 稍早 稍早前 早些时候")
# The end of a change: 由…转为….
CHANGES = _words(
    "转为 转 改为 变为 变成 升至 降至 增至 减至 涨至 跌至 调整为 调整至 提高到 提高至 提升至 "
    "提升到 增加到 增加至 增长到 增长至 减少到 减少至 下降到 下降至 上升到 上升至 缩短到 缩短至 "
    "上调至 下调至 延长至 扩大到 扩大至"
)
CONDITIONS = _words("如果 假如 倘若 若 如若 一旦 只要 只有 除非 即使 即便 哪怕")
CONCESSIONS = _words("虽然 虽 尽管")
# A clause with one of these is only half of a statement.
FIRST_HALVES = CONDITIONS | CONCESSIONS | _words("不是 并非 原本 原定 原计划 本来")
# No cut may part one of these from what it governs.
GOVERNORS = NEGATIONS | REVERSALS | HEDGES | CONDITIONS | WISHES
# A later clause with one of these takes back part of an earlier one.
QUALIFIERS = _words(
    "除非 前提 条件是 如果 只要 除外 否认 不实 辟谣 驳斥 并非 并未 并不 未能 尚未 而是 其实"
)
# One with these only sets something against it.
CONTRASTS = _words("但 但是 却 可是 不过 然而 否则 只是 实际上 事实上")

SUBORDINATORS = CONDITIONS | _words(
    "无论 不管 不论 虽然 尽管 由于 不仅 不但 一方面 与其 之所以 立足 依托 围绕"
)
SUBORDINATE_OPENINGS = _words(
    "随着 为了 为 当 根据 据 对于 对此 关于 针对 除 除了 自 自从 截至 截止 作为 通过 经过 按照 "
    "依据 继 面对 围绕 纵观 因为 因 应 受 相比 鉴于 至于 得益于 依托 凭借 经"
)
OPEN_ENDINGS = _words(
    "时 之际 期间 以来 方面 有一天 来说 来看 而言 的话 同时 是 包括 如下 以及 和 与 为由 为名 "
    "一事 为主题"
)
# Clauses that only set the scene.
SCENE_OPENINGS = _words("随着 为了 面对 作为 继 与此同时")
SCENE_ENDINGS = _words("之际 同时 背景下 帮助下 推动下 带动下 影响")

POINTING_PRONOUNS = tuple("他她它其该此这那")
# Openings that need what was said before.
ANAPHORS = _words(
    "他 她 它 该 但 但是 而 而且 不过 然而 可是 却 因此 所以 故 就像 于是 也 还 并 并且 且 又 "
    "对此 为此 对于这 对于此 随后 此时 之后 此后 此次 此举 后者 前者 上述 双方 三方 两人 两国 两者 "
    "否则 同样 相反 尽管如此 由此 从而 另 另一 同比 环比 较上 较去年 比上 比去年 我 我们 就此 "
    "就这 在此 在这 以及 包括 其中 此前"
)
# Words before a figure that are part of it.
APPROXIMATORS = _words("约 大约 近 将近 超 超过 逾 至少 最多 不到 不足 上 数 零下 负")
# Adverbs that add to something said before.
ADDING = _words("也 还 再 则 仍 亦 又 就 仍旧 继续 同样")
# Verbs that are part of a title, as in 驻北岛国大使.
POSTINGS = _words("驻 常驻")
# Openings that hang on the whole event before them, and not on its subject.
RESULTS = _words("以 从而 造成 导致 致 致使 引发 引起 使 使得 让 标志 标志着 意味 意味着")
# Those that may follow a name.
TITLES = _words("总书记 主席 总理 总统 首相 委员长 同志 先生 女士")
CASUALTIES = _words("死亡 遇难 丧生 身亡 罹难 丧命 死 失踪 失联 伤亡 死伤 被打死 打死 炸死 牺牲")

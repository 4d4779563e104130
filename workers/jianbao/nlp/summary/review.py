"""Says why a person should look at a story before it is published."""

from jianbao.nlp.summary.summarizer import Summary

# A story goes out untouched where its headline and summary are this likely both to be
# publishable. docs/models.md has the share of such stories that are.
SURE = 0.5
# Under this chance that they read well, the marks are what is in doubt.
_SURE_MARKS = 0.5


def doubts(summary: Summary) -> list[str]:
    headline, rest = summary.headline_chance, summary.summary_chance
    reasons = ["denial"] * summary.is_denied
    if headline * rest >= SURE:
        return reasons
    reasons += ["headline"] * (headline**2 < SURE)
    if rest**2 < SURE:
        reasons.append("marks" if summary.marks_chance < _SURE_MARKS else "summary")
    return reasons

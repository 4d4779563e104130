"""Lets a route follow the archive, and an alert remember its story. Stored alerts have none."""

from alembic import op
from sqlalchemy import Column, LargeBinary, Text

revision, down_revision = "2", "1"


def upgrade() -> None:
    table = "jianbao_outbox_alerts"
    op.add_column(table, Column("id", Text))
    op.add_column(table, Column("subject", Text))
    op.add_column(table, Column("story", LargeBinary))
    op.create_index("jianbao_outbox_alerts_by_id", table, ["id"])
    op.create_index("jianbao_outbox_alerts_by_subject", table, ["address", "subject"])
    op.create_table(
        "jianbao_outbox_cursors",
        Column("route", Text, primary_key=True),
        Column("cursor", Text, nullable=False),
    )

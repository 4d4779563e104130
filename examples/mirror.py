"""Keeps a SQLite file equal to a server's archive. It can be stopped at any moment.

python examples/mirror.py http://127.0.0.1:8642 mirror.db [--once]
"""

import json
import os
import sqlite3
import sys
import time

import httpx

server, file, *flags = sys.argv[1:]
token = os.environ.get("JIANBAO_TOKEN")
headers = {"Authorization": f"Bearer {token}"} if token else {}
client = httpx.Client(base_url=server, headers=headers, timeout=60)
mirror = sqlite3.connect(file)
mirror.executescript(
    "CREATE TABLE IF NOT EXISTS stories (id TEXT PRIMARY KEY, event INTEGER, story TEXT);"
    "CREATE TABLE IF NOT EXISTS place (cursor TEXT);"
)


def follow() -> bool:
    """Copies one page of changes, and says whether there are more."""
    (cursor,) = mirror.execute("SELECT cursor FROM place").fetchone() or ("",)
    answer = client.get("/api/changes", params={"cursor": cursor})
    with mirror:  # the stories and the cursor are saved together, or not at all
        mirror.execute("DELETE FROM place")
        if answer.status_code == 409:  # the archive does not know the cursor, so begin again
            mirror.execute("DELETE FROM stories")
            return True
        page = answer.raise_for_status().json()
        for change in page["changes"]:
            mirror.execute("DELETE FROM stories WHERE id = ?", [change["id"]])
            if not change["removed"]:
                story = json.dumps(change["story"], ensure_ascii=False)
                row = change["id"], change["event"], story
                mirror.execute("INSERT INTO stories VALUES (?, ?, ?)", row)
        mirror.execute("INSERT INTO place VALUES (?)", [page["next"]])
    return page["more"]


while True:
    try:
        while follow():
            pass
    except httpx.HTTPError as error:
        if "--once" in flags:
            sys.exit(f"{server}: {error}")
        print(f"{server}: {error}; trying again", file=sys.stderr)
    if "--once" in flags:
        break
    time.sleep(2)

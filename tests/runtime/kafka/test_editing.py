"""Lists and corrections on Kafka and PostgreSQL, with two page servers, through a replay."""

from contextlib import ExitStack

from jianbao.runtime.kafka import layout
from tests.release.stores import got, serving
from tests.runtime.kafka.site import SPEECH, letters, until


def test_lists_and_corrections_hold_across_servers_and_a_replay(site, postgres_url):
    worker = site.worker("all", "--engine", "classic", "--stories", "given")
    with ExitStack() as stack:
        one, two = (
            stack.enter_context(serving(site.folder, "--archive", postgres_url, env=site.env))
            for _ in range(2)
        )

        def save(api, name, version, text):
            return api.put(
                f"/api/lists/{name}", json={"version": version, "text": text}
            ).status_code

        assert [save(api, "watch", 0, "王明远") for api in (one, one)] == [200, 200]
        assert save(two, "watch", 0, "青川市") == 409
        assert [save(two, "watch", 1, None), save(one, "watch", 2, "王明远")] == [200, 200]
        assert save(two, "words", 0, "王明远 PER") == 200
        assert [(m["name"], m["version"]) for m in site.messages(layout.LISTS)] == [
            ("watch", 1), ("watch", 2), ("watch", 3), ("words", 1),
        ]  # fmt: skip
        worker.says("version 3 of the page's list")

        # The long pause is a break only to the replay.
        segments = [
            {
                "channel": "city",
                "text": text,
                "start": 5 * n + 40 * (n > 3),
                "end": 5 * n + 40 * (n > 3) + 4,
            }
            for n, text in enumerate(SPEECH)
        ]
        segments[-1]["boundary"] = "story"
        one.post("/api/segments", json=segments).raise_for_status()
        [first] = until(lambda: got(two, "/api/stories")["stories"])
        path = f"/api/stories/{first['story']['id']}/corrections"
        edits = {
            "headline": "北京明天有小雪，留意路面结冰",
            "names": {"王明远": "王鸣远"},
            "version": 0,
        }
        assert one.post(path, json=edits).status_code == 200
        assert two.post(path, json={"headline": "另一个标题", "version": 0}).status_code == 409

        def replayed(count, *flags):
            done = site.run("replay", "--channel", "city", "--engine", "classic", *flags)
            assert done.returncode == 0, done.stderr
            until(lambda: (len(got(two, "/api/stories")["stories"]) > 1) == (count > 1))
            found = got(one, "/api/stories")["stories"][::-1]
            said = "".join(s["text"] for each in found for s in each["story"]["sentences"])
            assert letters(said) == "".join(SPEECH)
            assert found[-1]["story"]["display"]["headline"] == edits["headline"]
            assert "王鸣远" in [name.get("canonical") for name in found[0]["story"]["names"]]
            [kept] = got(two, "/api/alerts")["alerts"]
            assert kept["story"] == first["story"]["id"]

        replayed(2, "--pause-seconds", 10)
        replayed(1, "--stories", "given")
        undone = two.post(path.replace("corrections", "restore"), json={"to": 0}).json()
        assert undone["story"]["display"] == undone["original"] and undone["version"] == 2

"""The desk's files, alerts and the page, on a real broker."""

import jsonschema
import msgspec

from devtools import schemas
from jianbao.base.messages import Segment
from jianbao.runtime.kafka import layout
from tests.runtime.kafka.site import SPEECH, until
from tests.web.served import Served


def test_alerts_lists_and_channel_settings_reach_the_page(site, tmp_path):
    files = {"word-list": "跨江大桥 LOC", "watch-list": "王明遠", "channels": "[other]\nratio = 1"}
    flags = ["--engine", "classic", "--stories", "given", "--idle-seconds", 3600]
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
        flags += [f"--{name}", tmp_path / name]
    worker = site.worker("all", *flags)
    with Served(tmp_path, env=site.env) as served:
        site.send_raw(layout.ALERTS, [(b"news", b"{}")])
        speech = [Segment("news", text) for text in SPEECH * 3]
        site.send(speech)
        until(lambda: served.ask("alerts")["alerts"])
        until(lambda: any(each["draft"] for each in served.ask("page/on-air")["channels"]))
        assert (served.status(), served.ask("stories")["stories"]) == ("live", [])
        assert "cannot be read" in served.log()
        record = site.records(layout.ALERTS)[1]
        alert = msgspec.json.decode(record.value)
        jsonschema.validate(alert, msgspec.json.decode(schemas.generate()["alerts.schema.json"]))
        assert (record.key, alert["name"], alert["heard"]) == (b"news", "王明遠", "王明远")
        assert alert["time"] and "王明远" in alert["sentence"]

        # With no more speech, the channel's new idle time ends its story.
        (tmp_path / "channels").write_text("[news]\nidle-seconds = 1\nsentences = 1")
        (story,) = site.heard(speech)
        assert (story["closed_by"], len(story["selected"])) == ("silence", 1)
        assert {"text": "跨江大桥", "type": "LOC", "count": 3, "key": "跨江大桥"} in story["names"]
        assert until(lambda: served.ask("stories")["stories"])[0]["watched"] == ["王明遠"]
        until(lambda: not served.ask("page/on-air")["channels"])

        (tmp_path / "watch-list").write_text("陈思雨", "utf-8")
        (tmp_path / "word-list").unlink()
        worker.says("last good version")
        site.send([Segment("sport", "王明远在跨江大桥接见陈思雨", boundary="story")])
        alerts = until(lambda: served.ask("alerts", channel="sport")["alerts"])
        assert [raised["alert"]["name"] for raised in alerts] == ["陈思雨"]
        until(lambda: served.ask("stories", channel="sport", name="跨江大桥")["stories"])
        assert served.stop() == 0 and "Traceback" not in served.log()

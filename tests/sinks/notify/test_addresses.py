"""One post to each kind of address. Nothing is sent but to servers of these tests."""

import json
import ssl
from email import message_from_bytes, policy
from zoneinfo import ZoneInfo

import jsonschema
import pytest
import standardwebhooks
import trustme
from aiosmtpd.controller import Controller
from msgspec.structs import replace

from devtools import services
from devtools.stand_in import Reply
from jianbao.base.errors import InputError
from jianbao.sinks.notify.address import Undelivered
from jianbao.sinks.notify.robots import feishu_signature
from jianbao.sinks.notify.urls import long_form, open_address
from jianbao.sinks.notify.webhook import signature, signing_key
from jianbao.sinks.notify.wording import Wording
from tests.sinks.news import BRIDGE, alert, story
from tests.sinks.notify.services import ROBOTS, SECRET, TOKEN, robot, text_of

WORDING = Wording("https://desk.example/", ZoneInfo("Asia/Shanghai"))
HOSTILE = (
    '周明远@all @所有人 <!channel> <at user_id="all">x</at> [点我](http://evil.example/a) '
    "www.evil.example\r\nBcc: spy@evil.example"
)


def message(sentence=None):
    heard = alert(story("a", BRIDGE), "周明远")
    if sentence:
        heard = replace(heard, sentence=sentence, span=(0, 3), channel=sentence, name=sentence[:30])
    return WORDING.alerts([heard], False)


@pytest.mark.parametrize("service", ROBOTS)
def test_a_robot_gets_the_name_sentence_channel_time_and_link(stand_in, service):
    open_address(robot(stand_in, service)).send([message()])
    text = text_of(stand_in.requests[0])
    for part in ("提及：周明远", "车程将缩短一半", "city", "3月2日 19:00", "desk.example/?alert="):
        assert part in text


@pytest.mark.parametrize("service", ROBOTS)
def test_a_refusal_is_seen_even_with_http_200(stand_in, service):
    wrong = robot(stand_in, service).replace(TOKEN, "wrong-token").replace(SECRET, "wrong-secret")
    with pytest.raises(Undelivered) as refusal:
        open_address(wrong).send([message()])
    assert not refusal.value.is_passing
    stand_in.replies.append(ROBOTS[service][2])
    with pytest.raises(Undelivered) as throttled:
        open_address(robot(stand_in, service)).send([message()])
    assert throttled.value.is_passing and throttled.value.wait >= 30


@pytest.mark.parametrize("service", ROBOTS)
def test_a_long_message_is_cut_to_the_limit(stand_in, service):
    long = replace(message(), text=message().text + "\n很长的一行" * 9000)
    open_address(robot(stand_in, service)).send([long])
    text = text_of(stand_in.requests[0])
    assert text.endswith("……") and "?alert=" in text


@pytest.mark.parametrize("service", ROBOTS)
def test_speech_mentions_nobody_and_links_to_nothing(stand_in, service):
    open_address(robot(stand_in, service)).send([message(HOSTILE)])
    text = text_of(stand_in.requests[0])
    assert "所有人" in text and text.count("://") == 1
    assert not any(sign in text for sign in ("@", "<", "](", "evil.example", "\nBcc"))


def test_the_signatures_of_the_published_examples():
    assert feishu_signature("demo", 1599360473) == "l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8="
    key = signing_key("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
    signed = signature(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, b'{"test": 2432232314}')
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


@pytest.mark.parametrize("secret", [SECRET, f"whsec_{SECRET}", "a+b/" * 8 + "cd=="])
def test_a_webhook_is_signed_and_has_its_schema(stand_in, secret):
    open_address(f"{stand_in.url}/hook?desk=1#secret={secret}").send([message()])
    [request] = stand_in.requests
    verified = standardwebhooks.Webhook(secret).verify(request.body, dict(request.headers))
    assert (verified["id"], request.query) == (request.headers["webhook-id"], {"desk": "1"})
    schema = json.loads((services.ROOT / "schemas" / "notification.schema.json").read_bytes())
    jsonschema.validate(request.json, schema)


def test_a_redirect_is_not_followed_and_an_echo_shows_no_secret(stand_in):
    stand_in.replies.append(Reply(f"see /hook/{TOKEN}", 307, {"Location": f"{stand_in.url}/other"}))
    address = open_address(f"{stand_in.url}/hook/{TOKEN}")
    with pytest.raises(Undelivered, match="HTTP 307") as failure:
        address.send([message()])
    assert len(stand_in.requests) == 1 and TOKEN not in f"{failure.value} {address.label}"


@pytest.mark.parametrize("secret", ["my-own-secret", "whsec_", "密钥"])
def test_a_secret_that_no_receiver_could_decode_is_refused(secret):
    with pytest.raises(InputError, match="base64"):
        open_address(f"http://127.0.0.1/hook#secret={secret}")


def test_a_login_that_is_echoed_is_not_shown(stand_in):
    stand_in.answer = lambda request: Reply(f"bad: {request.headers['Authorization']}", 401)
    with pytest.raises(Undelivered) as failure:
        open_address(stand_in.url.replace("//", "//desk:p%40ss@")).send([message()])
    assert str(failure.value).rstrip("=") == "HTTP 401: bad: Basic …"


@pytest.mark.parametrize(
    "answer",
    [
        {"errcode": 660026, "errmsg": ""},
        {"errcode": 1, "errmsg": "sending too many messages per minute"},
    ],
)
def test_too_fast_is_known_by_its_code_or_its_words(stand_in, answer):
    stand_in.replies.append(Reply(answer))
    with pytest.raises(Undelivered) as throttled:
        open_address(robot(stand_in, "dingtalk")).send([message()])
    assert throttled.value.is_passing and throttled.value.wait == 60


def test_a_slack_workflow_takes_a_variable_and_answers_in_json(stand_in):
    stand_in.replies += [Reply({"ok": True}), Reply({"ok": False, "error": "trigger_not_found"})]
    address = open_address(f"slack+{stand_in.url}/triggers/T0/1/{TOKEN}")
    address.send([message()])
    assert stand_in.requests[0].json == {"text": message().text} and (10, 62) in address.limits
    with pytest.raises(Undelivered, match="trigger_not_found"):
        address.send([message()])


@pytest.fixture
def mail():
    class Mailbox(list):
        async def handle_RCPT(self, server, session, envelope, address, options):
            if address.startswith("nobody"):
                return "550 no such user"
            envelope.rcpt_tos.append(address)
            return "250 OK"

        async def handle_DATA(self, server, session, envelope):
            letter = message_from_bytes(envelope.content, policy=policy.default)
            self.append((envelope.rcpt_tos, letter))
            return "250 OK"

    box, port = Mailbox(), services.free_port()
    box.url = f"mailto://{services.HOST}:{port}?from=jianbao@desk.example&to=editor@desk.example"
    server = Controller(box, services.HOST, port)
    server.start()
    yield box
    server.stop()


def test_mail_arrives_and_speech_adds_no_header(mail):
    open_address(mail.url).send([message(HOSTILE)])
    [(recipients, letter)] = mail
    assert recipients == ["editor@desk.example"] and "Bcc" not in letter
    assert "周明远" in letter["Subject"] and "?alert=" in letter.get_content()


@pytest.mark.parametrize("scheme", ["mailto", "mailtos"])
def test_mail_begins_with_tls_on_a_port_that_is_for_that(mail, scheme, tmp_path, monkeypatch):
    """2465 is treated as 465 is, and needs no root."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(services.HOST).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    server = Controller(mail, services.HOST, 2465, ssl_context=context, ready_timeout=60)
    server.start()
    try:
        open_address(f"{scheme}://{services.HOST}:2465?{mail.url.split('?')[1]}").send([message()])
    finally:
        server.stop()
    assert len(mail) == 1


@pytest.mark.parametrize(
    ("place", "mode"),
    [
        ("smtp.desk.example:465", "ssl"),
        ("qq.com:465", "ssl"),
        ("163.com:587", "starttls"),
        ("smtp.desk.example:465?mode=starttls", "starttls"),
    ],
)
def test_a_mail_port_outranks_the_providers_mode_but_not_the_users(place, mode):
    [plugin] = open_address(f"mailtos://desk:{SECRET}@{place}")._service
    assert plugin.secure_mode == mode


def test_mail_that_is_refused_is_told_from_a_server_that_is_down(mail):
    with pytest.raises(Undelivered, match="550") as refused:
        open_address(mail.url.replace("editor", "nobody")).send([message()])
    down = f"mailto://desk:{SECRET}@{services.HOST}:{services.free_port()}?from=a@desk.example"
    with pytest.raises(Undelivered, match="refused") as failure:
        open_address(down + "&mode=insecure").send([message()])
    assert (refused.value.is_passing, failure.value.is_passing) == (False, True)
    assert SECRET not in str(failure.value)


@pytest.mark.parametrize(
    ("short", "service"),
    [
        ("dingtalk://SEC1@abc", "dingtalk"),
        ("feishu://a-b", "feishu"),
        ("wecombot://a-b", "wecom"),
        ("slack://T1/B1/c", "slack"),
    ],
)
def test_a_robot_is_known_by_its_host_or_its_short_form(short, service):
    for url in (short, long_form(short)):
        assert open_address(url).label.startswith(f"{service}-")


@pytest.mark.parametrize(
    "url",
    [TOKEN, f"pigeon://{TOKEN}", f"irc+http://127.0.0.1/{TOKEN}", f"http://127.0.0.1/#{TOKEN}"],
)
def test_a_bad_address_is_refused_without_being_shown(url):
    with pytest.raises(InputError) as error:
        open_address(url)
    assert TOKEN not in str(error.value)

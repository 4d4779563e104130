"""What may be at an address: a recording, a stream, HLS or a list. Every server is on loopback."""

import json
import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from math import isnan

import pytest
import trustme

from devtools import broadcast, services
from jianbao.base.errors import InputError, Outage
from jianbao.base.options import Options
from jianbao.runtime.inputs import Inputs
from jianbao.runtime.kafka.settings import MetricsSettings
from jianbao.sources.audio import RATE
from jianbao.sources.audio.opening import open_address
from jianbao.sources.audio.playlists import Address, Stream, chosen, parse_list
from jianbao.sources.audio.settings import AudioSettings
from tests.runtime.kafka.site import until
from tests.sources.audio.station import Answer, Station
from tests.sources.audio.test_streams import Figures

SAID = "青云大桥今天通车。"
HLS = {
    "plain": [],
    "bare": ["-hls_segment_filename", "bare%d"],
    "ranges": ["-hls_segment_type", "fmp4", "-hls_flags", "single_file"],
    "secret": ["-hls_enc", 1, "-hls_enc_key", "0123456789abcdef"],
}


@pytest.fixture(scope="module")
def folder(short, tmp_path_factory):
    """One sentence, in each form."""
    folder = tmp_path_factory.mktemp("station")
    outputs = ["news.mp3", "news.m4a", "-write_xing", 0, "live.mp3"]
    for name, flags in HLS.items():
        outputs += ["-f", "hls", "-hls_time", 2, "-hls_list_size", 0, *flags, f"{name}.m3u8"]
    subprocess.run(broadcast.ffmpeg("-i", short[0], *outputs), check=True, cwd=folder)
    return folder


@pytest.fixture
def station(folder):
    with Station(folder) as server:
        live = (folder / "live.mp3").read_bytes()
        server.answers["/live"] = lambda _: Answer(live, headers={"Content-Length": None})
        yield server


@pytest.fixture
def listen(recognizer):
    """Reads inputs on a thread, as a command does. Gives their segments, errors and that thread."""

    @contextmanager
    def listening(*names, channel=None, channels=None, **settings):
        given = AudioSettings(recognizer=recognizer.base, **settings)
        segments, errors, options = [], [], Options(channels=channels)
        names = list(map(str, names))
        inputs = Inputs(names, options, given, MetricsSettings(), errors.append, channel)

        def read():
            for source in inputs.sources():
                try:
                    for segment in source.segments:
                        segments.append(segment)
                except InputError as error:
                    errors.append(error)

        with inputs:
            (thread := threading.Thread(target=read, daemon=True)).start()
            yield segments, errors, thread

    return listening


@pytest.fixture
def heard(listen):
    """The texts and the errors of inputs that come to an end."""

    def read(*names, **settings):
        with listen(*names, **settings) as (segments, errors, thread):
            until(lambda: not thread.is_alive())
        return [s.text for s in segments if s.text], " ".join(map(str, errors))

    return read


def seconds_at(url, **settings):
    with open_address(Address(url), url, AudioSettings(**settings)) as track:
        seconds = sum(len(samples) for samples in track.samples(60)) / RATE
        assert track.damage is None
    return seconds


def in_turn(*answers):
    """The last is given from then on."""
    waiting = list(answers)
    return lambda request: (waiting.pop(0) if waiting[1:] else waiting[0])(request)


@pytest.mark.parametrize("name", ["news.mp3", "news.m4a", *(f"{name}.m3u8" for name in HLS)])
def test_each_form_plays_whole_over_tls_and_through_a_redirect(
    folder, short, tmp_path, monkeypatch, name
):
    (authority := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with Station(folder, authority) as secure, Station(tmp_path) as front:
        front.answers["/a/b"] = lambda _: Answer(b"", 302, {"Location": f"{secure.url}/{name}"})
        seconds = seconds_at(f"{front.url}/a/b", header=["Referer: http://radio.example/"])
    assert seconds == pytest.approx(short[1][1] + 1, abs=0.3)
    assert {headers["Referer"] for _, headers in secure.requests} == {"http://radio.example/"}


@pytest.mark.parametrize("fault", ["authority", "host"])
@pytest.mark.parametrize("name", ["plain.m3u8", "secret.m3u8"])
def test_segments_from_an_untrusted_host_are_refused(folder, tmp_path, monkeypatch, fault, name):
    (authority := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    wrong = (trustme.CA(),) if fault == "authority" else (authority, "radio.example")
    shutil.copy(folder / "secret.m3u8.key", tmp_path)
    with Station(tmp_path, authority) as trusted, Station(folder, *wrong) as other:
        text = (folder / name).read_text().replace(f"\n{name[:-5]}", f"\n{other.url}/{name[:-5]}")
        (tmp_path / name).write_text(text)
        with pytest.raises(Outage, match="CERTIFICATE_VERIFY_FAILED"):
            seconds_at(f"{trusted.url}/{name}")
    assert other.requests == []


@pytest.mark.parametrize("scheme", ["rtmps", "rtsps"])
@pytest.mark.parametrize("is_trusted", [True, False])
def test_other_protocols_speak_only_to_a_trusted_host(tmp_path, monkeypatch, scheme, is_trusted):
    (authority := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    context, received = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    (authority if is_trusted else trustme.CA()).issue_cert("localhost").configure_cert(context)

    def answer():
        with suppress(OSError), context.wrap_socket(server.accept()[0], True) as secured:
            received.append(secured.recv(1))

    with socket.create_server((services.HOST, 0)) as server:
        (thread := threading.Thread(target=answer, daemon=True)).start()
        with pytest.raises(Outage):
            seconds_at(f"{scheme}://localhost:{server.getsockname()[1]}/live/1")
        thread.join()
    assert any(received) == is_trusted


def test_a_missing_segment_is_damage_and_the_rest_is_heard(station, heard):
    station.answers["/plain1.ts"] = lambda _: Answer(status=404)
    texts, errors = heard(f"{station.url}/plain.m3u8")
    assert texts and "damaged or cut short" in errors and "HTTP 404" in errors


def test_a_password_goes_only_to_the_host_that_was_given(station, folder):
    with Station(folder) as other:
        elsewhere = f"{other.url.replace(services.HOST, 'localhost')}/news.mp3"
        station.answers["/news"] = lambda _: Answer(b"", 302, {"Location": elsewhere})
        seconds_at(f"{station.url}/news", header=["Cookie: key=1", "User-Agent: A Player/1"])
    for server, cookie in ((station, "key=1"), (other, None)):
        headers = server.requests[0][1]
        assert (headers["Cookie"], headers.get_all("User-Agent")) == (cookie, ["A Player/1"])


def test_a_lists_cookie_goes_to_its_entry_and_the_users_stays_with_the_list(
    station, folder, listen, tmp_path
):
    with Station(folder) as other:
        elsewhere = other.url.replace(services.HOST, "localhost")
        text = f"{elsewhere}/news.mp3|Cookie=entry\n{elsewhere}/news.m4a\n/live.mp3\n"
        station.answers["/tv.m3u"] = lambda _: Answer(text.encode())
        (path := tmp_path / "channels.toml").write_text(
            f'[one]\nstream = "{station.url}/tv.m3u"\nheaders = ["Cookie: user"]\n'
        )
        with listen(channels=path, header=["Authorization: flag"]):
            until(lambda: station.count("/live.mp3"))
    requests = (*station.requests, *other.requests)
    assert {(path, h["Cookie"], h["Authorization"]) for path, h in requests} == {
        ("/tv.m3u", "user", "flag"),
        ("/live.mp3", "user", "flag"),
        ("/news.mp3", "entry", None),
        ("/news.m4a", None, None),
    }


def test_dash_is_refused_at_once(station, short, folder, heard):
    subprocess.run(broadcast.ffmpeg("-i", short[0], "news.mpd"), check=True, cwd=folder)
    texts, errors = heard(f"{station.url}/news.mpd")
    assert not texts and "DASH cannot be played" in errors and len(station.requests) == 1


def test_a_web_page_is_named_as_one_and_tried_again(station, heard, caplog):
    page = Answer("<!-- 青川电台 -->\n<!DOCTYPE html>\n<title>收听直播</title>".encode())
    station.answers["/news.mp3"] = in_turn(*[lambda _: page] * 2, station.file)
    assert heard(f"{station.url}/news.mp3") == ([SAID], "") and "it is a web page" in caplog.text


def test_a_saved_hls_playlist_plays_only_files(station, folder, heard, tmp_path):
    assert heard(folder / "plain.m3u8") == ([SAID], "")
    text = (folder / "plain.m3u8").read_text().replace("\nplain", f"\n{station.url}/plain")
    (tmp_path / "saved.m3u8").write_text(text)
    assert "give the address" in heard(tmp_path / "saved.m3u8")[1] and not station.requests


def test_a_digest_login_is_answered(station):
    asks = Answer(b"", 401, {"WWW-Authenticate": 'Digest realm="tuner", nonce="1"'})
    station.answers["/news.mp3"] = lambda r: (
        station.file(r) if 'username="desk"' in r.headers.get("Authorization", "") else asks
    )
    assert seconds_at(station.url.replace("://", "://desk:hunter2@") + "/news.mp3") > 3


def test_headers_come_from_flags_or_the_variable_and_are_one_line(monkeypatch):
    monkeypatch.setenv("KEY", "k=1")
    lines, headers = ["User-Agent: A Player", "Cookie: ${KEY}"], {"user-agent": "A Player"}
    for given in (lines, " ".join(lines).split()):
        assert dict(AudioSettings(header=given).headers) == headers | {"cookie": "k=1"}
    for bad in ("Referer", "Referer: a\r\nCookie: b"):
        with pytest.raises(InputError, match="Name: value"):
            AudioSettings(header=[bad])


def test_a_stream_that_wants_a_referer_gets_it_from_the_flag(station, recognizer, jianbao):
    station.answers["/news.mp3"] = lambda r: (
        station.file(r) if r.headers["Referer"] == "http://radio.example/" else Answer(status=403)
    )
    with pytest.raises(Outage, match=r"403.*--header"):
        seconds_at(f"{station.url}/news.mp3")
    flags = ["--header", "Referer: http://radio.example/", "--recognizer", recognizer.base]
    result = jianbao("run", f"{station.url}/news.mp3", "srt://127.0.0.1:9", *flags, "--json")
    assert json.loads(result.stdout)["sentences"][0]["text"] == SAID
    assert result.returncode == 2 and "srt://127.0.0.1:9 cannot be played" in result.stderr


def test_a_recording_that_breaks_off_is_resumed_or_else_heard_so_far(station, folder, heard):
    station.answers["/news.mp3"] = in_turn(
        *[lambda r: station.file(r)._replace(share=0.5)] * 4, station.file
    )
    assert heard(f"{station.url}/news.mp3") == ([SAID], "")
    station.answers["/news.mp3"] = lambda _: Answer((folder / "news.mp3").read_bytes(), share=0.75)
    texts, errors = heard(f"{station.url}/news.mp3")
    assert texts == [SAID] and "cut short" in errors


@pytest.mark.parametrize("name", ["news.mp3", "live.mp3", "plain.m3u8"])
def test_a_recording_that_fails_to_open_at_first_is_heard_once(station, heard, name):
    station.answers[f"/{name}"] = in_turn(*[lambda _: Answer(status=503)] * 2, station.file)
    assert heard(f"{station.url}/{name}") == ([SAID], "")


@pytest.mark.parametrize(
    "habit",
    [
        {"headers": {"Content-Length": 2147483647}},
        {"headers": {"Content-Length": 54_000_000}},
        {"headers": {"Content-Length": 221183499, "icy-name": "Radio"}},
        {"headers": {"Content-Length": None}, "protocol": "ICY"},
    ],
)
def test_a_stream_is_heard_and_opened_again_whatever_it_declares(station, folder, listen, habit):
    station.answers["/radio"] = lambda _: Answer((folder / "live.mp3").read_bytes(), **habit)
    with listen(f"{station.url}/radio") as (segments, errors, _):
        until(lambda: station.count("/radio") > 2 and segments)
    assert segments[0].text == SAID and segments[0].time and not errors


@pytest.mark.parametrize(
    "text",
    [
        "{0}/gone\n{0}/live\n",
        "#EXTM3U\r\n#EXTINF:-1,青川电台\r\ngone\r\n#EXTINF:-1,青川电台\r\n/live\r\n",
        "[playlist]\nFile1={0}/gone\nTitle1=One\nFile2={0}/live\nTitle2=Two\nNumberOfEntries=2\n",
    ],
)
def test_a_stations_list_is_followed_to_an_address_that_works(station, listen, text):
    station.answers["/radio"] = lambda _: Answer(text.format(station.url).encode("gbk"))
    with listen(f"{station.url}/radio") as (segments, _, _):
        until(lambda: segments)
    assert (segments[0].channel, segments[0].text) == ("radio", SAID)


@pytest.mark.parametrize("is_local", [True, False])
def test_an_iptv_list_gives_named_channels_with_their_headers(station, listen, tmp_path, is_local):
    station.answers["/two"] = station.answers["/live"]
    text = f"""#EXTM3U
#EXTINF:-1 tvg-id="1" group-title="新闻,地方",青川一套
#EXTVLCOPT:http-referrer=http://radio.example/
#EXTVLCOPT:http-user-agent=A Player/1
{station.url}/live
#EXTINF:-1,青川二套
{station.url}/two|User-Agent=Kodi
#EXTINF:-1,青川三套
srt://127.0.0.1:9
"""
    (tmp_path / "tv.m3u").write_text(text)
    station.answers["/tv.m3u"] = lambda _: Answer(text.encode())
    name = tmp_path / "tv.m3u" if is_local else f"{station.url}/tv.m3u"
    with listen(name) as (segments, errors, _):
        until(lambda: errors and {s.channel for s in segments} == {"青川一套", "青川二套"})
    sent = {path: (h["Referer"], h["User-Agent"]) for path, h in station.requests}
    assert sent["/live"] == ("http://radio.example/", "A Player/1") and sent["/two"][1] == "Kodi"
    assert "青川三套: srt://127.0.0.1:9 cannot be played" in str(errors[0])
    with listen(name, channel="青川二套") as (segments, _, _):
        until(lambda: segments)
    assert {segment.channel for segment in segments} == {"青川二套"}


def test_a_list_of_recordings_is_heard_in_turn_and_names_no_file_from_the_network(
    station, folder, heard
):
    (folder / "all.m3u").write_text("news.mp3\nnews.m4a\n")
    assert heard(folder / "all.m3u") == heard(f"{station.url}/all.m3u") == ([SAID] * 2, "")
    station.answers["/file.m3u"] = lambda _: Answer(f"file://{folder}/news.mp3".encode())
    texts, errors = heard(f"{station.url}/file.m3u")
    assert not texts and "cannot be played" in errors


def test_lists_that_lead_nowhere_are_refused(station, heard):
    station.answers["/loop.m3u"] = lambda _: Answer(b"loop.m3u\n")
    assert "name each other" in heard(f"{station.url}/loop.m3u")[1]
    with pytest.raises(InputError, match="no address in it"):
        parse_list("#EXTM3U\n", "tv.m3u", "tv.m3u")
    many = [Stream(f"频道{number}", ()) for number in range(201)]
    for channel, cause in (
        (None, "201 channels"),
        ("青川", "no channel '青川'; it begins with 频道0"),
    ):
        with pytest.raises(InputError, match=cause):
            chosen(many, channel, "tv.m3u")


def test_the_channels_file_adds_and_removes_streams_without_a_restart(
    station, listen, tmp_path, monkeypatch, caplog
):
    path, figures = tmp_path / "channels.toml", Figures()
    monkeypatch.setattr("jianbao.runtime.inputs.unmetered", figures)
    station.answers["/two"] = station.answers["/live"]
    one = f'[one]\nstream = "{station.url}/live"\n'
    path.write_text(one)
    with listen(channels=path) as (segments, _, _):
        until(lambda: segments)
        path.write_text(f'{one}[two]\nstream = "{station.url}/two"\nheaders = ["Referer: a"]\n')
        until(lambda: any(segment.channel == "two" for segment in segments))
        path.write_text('[three]\nstream = "srt://127.0.0.1:9"\n')
        until(lambda: "The streams stay as they were" in caplog.text)
        path.write_text(f'[four]\nstream = "{station.url}/news.mp3"\n')
        until(lambda: ("four" in {s.channel for s in segments}) and station.count("/news.mp3"))
        asked, polled = station.count("/live"), station.count("/news.mp3")
        until(lambda: station.count("/news.mp3") > polled + 3)
        assert station.count("/live") == asked
        assert [s.text for s in segments if s.text and s.channel == "four"] == [SAID]
    assert isnan(figures["stream_up"])
    assert {headers["Referer"] for path, headers in station.requests if path == "/two"} == {"a"}

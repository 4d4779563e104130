"""A file is decoded rightly, or its fault is named. The texts are invented."""

import json

import pytest

from jianbao import InputError, Options, Pipeline, read_transcript
from jianbao.config.files import open_config
from jianbao.text.encoding import read_text

LINES = ["图书馆明天闭馆", "后天照常开放", "请读者提前还书"]
RAW = "\n".join(LINES).encode()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "talk.txt"


def test_a_cut_character_is_named_wherever_it_is_and_the_rest_is_read(path):
    for at in (index for index, byte in enumerate(RAW) if byte > 127):
        path.write_bytes(RAW[:at] + RAW[at + 1 :])
        errors = []
        text = "".join(s.text for s in read_transcript(path, on_error=errors.append))
        whole = RAW[:at].decode(errors="ignore")
        assert (
            text == "\n".join(LINES).replace("\n".join(LINES)[: len(whole) + 1], whole + "�") + "\n"
        )
        (error,) = errors
        line = whole.count("\n") + 1
        assert f"talk.txt:{line}: this is not text in utf-8: a character is cut" in str(error)


@pytest.mark.parametrize("text", [*LINES, "周明远", "周明远\n林小梅"])
def test_a_short_text_that_is_cut_never_passes_for_gbk(path, text):
    for raw in (text.encode()[:-1], text.encode()[:-2], text.encode()[1:]):
        path.write_bytes(raw)
        with pytest.raises(InputError, match=r"cut|damaged"):
            read_text(path)


@pytest.mark.parametrize("kind", ["watch_list", "word_list"])
@pytest.mark.parametrize("text", ["郑伟", "谢英\n叶茂\n"])
def test_a_list_in_gbk_that_passes_for_utf8_is_refused(path, text, kind):
    path.write_bytes(text.encode("gbk"))
    with pytest.raises(InputError, match=r"talk.txt:1: .* neither Chinese nor Latin.*--encoding"):
        open_config(Options(**{kind: path}))


@pytest.mark.parametrize(
    ("encoding", "said"),
    [("gbk", "gb18030"), ("utf-16", "utf-16"), ("utf-8", None), ("utf-8-sig", None)],
)
def test_a_list_that_is_not_utf8_is_announced_once(path, caplog, encoding, said):
    path.write_bytes("# 关注名单\n周明远\n林小梅\nＡＩ\nα射线\n".encode(encoding))
    files = open_config(Options(watch_list=path))
    files.reloaded()
    expected = (
        f"{path} is read as {said}, and begins with '周明远'; if that is wrong, give --encoding"
    )
    assert caplog.messages == [expected] * bool(said)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("郑伟", "gbk"), ("谢英\n叶茂 PER\n", "gbk"), ("韩菊", "gbk"), ("謝鳳", "big5")],
)
def test_a_few_characters_that_fit_two_encodings_need_the_flag(path, text, encoding):
    path.write_bytes(text.encode(encoding))
    assert read_text(path, encoding) == text
    assert "".join(s.text for s in read_transcript(path, encoding=encoding)).strip() == text.strip()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("José\nBeyoncé", "utf-8"),
        ("周明远\n林小梅", "gbk"),
        ("周明远 PER\n林小梅 PER\n", "utf-16-le"),
    ],
)
def test_a_short_list_that_is_clear_needs_none(path, text, encoding):
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("gbk", "this is UTF-8, and --encoding says gbk"), ("gkb", "unknown"), ("hex", "unknown")],
)
def test_a_wrong_encoding_is_refused(path, encoding, cause):
    path.write_bytes(RAW)
    with pytest.raises(InputError, match=cause):
        next(read_transcript(path, encoding=encoding))
    with pytest.raises(InputError, match=cause):
        Pipeline(engine="classic", watch_list=path, encoding=encoding)


def test_the_flag_reaches_transcripts_lists_and_the_collection(jianbao, path):
    path.write_bytes("郑伟".encode("gbk"))
    lists = ["--watch-list", path, "--word-list", path, "--collection", path]
    result = jianbao("run", path, *lists, "--encoding", "gbk", "--json", "--engine", "classic")
    assert result.returncode == 0 and "关注：郑伟" in result.stderr
    assert json.loads(result.stdout)["summary"] == "郑伟。"

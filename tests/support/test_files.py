import pytest

from nandnet import NandnetError
from nandnet.support.files import read_text, replacing, transaction


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "empty"), (b" \r\n", "empty"), ("é".encode("utf-16"), "UTF-8"), (b"a" * 11, "limit")],
)
def test_unreadable_text_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(NandnetError, match=message):
        read_text(tmp_path / "f", limit=10)


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    def fail_halfway():
        with replacing(tmp_path / "f") as scratch:
            scratch.write_text("new")
            raise KeyboardInterrupt

    (tmp_path / "f").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        fail_halfway()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("f", "old")]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (tmp_path / "f").touch(0o600)
    (tmp_path / "link").symlink_to("f")
    with replacing(tmp_path / "link") as scratch:
        scratch.write_text("new")
    assert (tmp_path / "f").read_text() == "new"
    assert (tmp_path / "f").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", [".", "missing/f"])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(NandnetError, match="cannot write"), replacing(tmp_path / name):
        pass


def test_a_rename_that_fails_puts_the_other_files_back(tmp_path):
    def write_three():
        with transaction():
            for name in ("old", "new", "blocked"):
                with replacing(tmp_path / name) as scratch:
                    scratch.write_text("written")
            (tmp_path / "blocked").mkdir()

    (tmp_path / "old").write_text("old")
    with pytest.raises(NandnetError, match=r"cannot write .*blocked"):
        write_three()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["blocked", "old"]
    assert (tmp_path / "old").read_text() == "old"

"""Writes keep what they need not touch, and leave every file whole."""

import codecs
import os
import subprocess
import sys
import threading

import pytest

from wikigraph.base.errors import WikigraphError
from wikigraph.edit import lock
from wikigraph.edit.files import read_file, save
from wikigraph.policy.project import Project

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes, links or limits")
LONG_LOG = "# Log\n" + "".join(f"\n## [2026-01-01] ingest | Source {n}\n" for n in range(2000))


def contents(folder):
    return {
        file.relative_to(folder.root).as_posix(): file.read_bytes()
        for file in folder.root.rglob("*")
        if file.is_file()
    }


def edit(folder, name, old, new):
    project = Project(folder.wiki)
    found = read_file(project, folder.wiki / name)
    return save(project, [found.changed_to(found.text.replace(old, new))])


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "cp1252"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_stay(folder, bom, encoding, end):
    folder.write({"a.md": bom + f"café{end}last".encode(encoding)})
    edit(folder, "a.md", "last", "new\nlast")
    assert contents(folder) == {"wiki/a.md": bom + f"café{end}new{end}last".encode(encoding)}


def test_each_line_keeps_its_own_end(folder):
    folder.write({"a.md": "a\r\nb\nc\r\nd\x0c\u2028e\r\n"})
    edit(folder, "a.md", "b\n", "B\n")
    edit(folder, "a.md", "c\n", "c\nnew\n")
    assert (folder.wiki / "a.md").read_bytes().decode() == "a\r\nB\nc\r\nnew\r\nd\x0c\u2028e\r\n"


@pytest.mark.parametrize(("old", "new"), [("caf", "梟"), ("end", "naïve"), ("é x", "é"), ("café x\n", "")])
def test_an_edit_that_rests_on_a_guessed_encoding_is_refused(folder, old, new):
    folder.write({"a.md": b"caf\xe9 x\nend"})
    with pytest.raises(WikigraphError, match="Save the file as UTF-8"):
        edit(folder, "a.md", old, new)


@pytest.mark.parametrize(
    ("encoding", "word"), [("shift_jis", "表、"), ("big5", "許功"), ("gbk", "乗"), ("cp1251", "Ѓора")]
)
def test_fix_keeps_the_text_of_a_page_in_any_encoding(folder, encoding, word):
    page = f"---\ntitle: A: {word}\nnote: B: c\n---\n{word} and [[Hoot]] {word}\n"
    folder.write({"a.md": page.encode(encoding), "Owl.md": "---\naliases: [Hoot]\n---\n"})
    folder.run("fix", "--write")
    assert "a.md:2: warning[bad-encoding]" in folder.run("check").stdout
    after = (folder.wiki / "a.md").read_bytes().decode(encoding)
    assert after.replace('"B: c"', "B: c") == page.replace("[[Hoot]]", "[[Owl|Hoot]]")


def test_text_of_a_guessed_encoding_is_not_copied_to_the_index(folder):
    page = "---\ndescription: 日本語\n---\n".encode("shift_jis")
    folder.write({"a.md": "", "b.md": page, "index.md": "- [[a]]\n"}).run("fix", "--write")
    assert (folder.wiki / "index.md").read_bytes() == b"- [[a]]\n- [[b]]\n"


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_save_between_two_renames_is_kept(folder, monkeypatch, is_removed):
    project, rename = Project(folder.write(dict.fromkeys(["a.md", "b.md", "c.md"], "old")).wiki), os.replace
    a, b, c = (read_file(project, folder.wiki / name) for name in ("a.md", "b.md", "c.md"))
    monkeypatch.setattr(os, "replace", lambda *files: (rename(*files), folder.write({"b.md": "theirs"})))
    later = [b.removed(), c.removed()] if is_removed else [b.changed_to("ours"), c.changed_to("ours")]
    with pytest.raises(
        WikigraphError, match=r"(?s)b\.md changed after.*1 had been written by then: wiki/a\.md"
    ):
        save(project, [a.changed_to("ours"), *later])
    assert contents(folder) == {"wiki/a.md": b"ours", "wiki/b.md": b"theirs", "wiki/c.md": b"old"}


@pytest.mark.parametrize("before", ["old", None])
def test_a_file_that_changed_or_appeared_stops_every_write(folder, before):
    folder.write({"a.md": "old"} | ({"b.md": before} if before else {}))
    project = Project(folder.wiki)
    changes = [read_file(project, folder.wiki / name).changed_to("ours") for name in ("a.md", "b.md")]
    folder.write({"b.md": "theirs"})
    with pytest.raises(WikigraphError, match="changed after it was read"):
        save(project, changes)
    assert contents(folder) == {"wiki/a.md": b"old", "wiki/b.md": b"theirs"}


def test_many_files_are_written_and_removed(folder):
    project = Project(folder.write({"old.md": "x"}).wiki)
    changes = [read_file(project, folder.wiki / f"{n}.md").changed_to(str(n)) for n in range(150)]
    save(project, [*changes, read_file(project, folder.wiki / "old.md").removed()])
    assert contents(folder) == {f"wiki/{n}.md": str(n).encode() for n in range(150)}


@posix_only
def test_the_mode_stays_and_a_read_only_file_is_refused(folder):
    file = folder.write({"a.md": "old"}).wiki / "a.md"
    file.chmod(0o640)
    edit(folder, "a.md", "old", "new")
    assert file.stat().st_mode & 0o777 == 0o640
    file.chmod(0o444)
    with pytest.raises(WikigraphError, match="read-only"):  # For root too.
        edit(folder, "a.md", "new", "newer")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o444)


@posix_only
def test_links_are_followed_only_inside_the_project(folder, tmp_path):
    folder.write({"a.md": "old", "../../outside/log.md": "old"})
    (folder.wiki / "b.md").symlink_to("a.md")
    edit(folder, "b.md", "old", "new")
    assert (folder.wiki / "b.md").is_symlink() and (folder.wiki / "a.md").read_text() == "new"
    (folder.wiki / "log.md").symlink_to(tmp_path / "outside/log.md")
    (folder.wiki / "decisions").symlink_to(tmp_path / "outside")
    assert "leads out of the project" in folder.run("record", "lint", exits=(2,)).stderr
    folder.run("record", "spec_hardened", stdin="Text", exits=(2,))
    assert [file.read_text() for file in (tmp_path / "outside").iterdir()] == ["old"]


@pytest.mark.parametrize("folders_lock", [True, False])
def test_a_second_writer_waits_and_then_gives_up(folder, monkeypatch, folders_lock):
    monkeypatch.setattr(lock, "PATIENCE_SECONDS", 0.1)
    if not folders_lock:
        monkeypatch.setattr(lock, "_lock_folder", lambda *_: False)
    project, errors = Project(folder.write({"a.md": "old"}).wiki), []

    def write():
        try:
            edit(folder, "a.md", "old", "new")
        except WikigraphError as error:
            errors.append(str(error))

    with lock.locked(project):
        thread = threading.Thread(target=write)
        thread.start()
        thread.join()
    assert "Another wikigraph" in errors[0] and (folder.wiki / "a.md").read_text() == "old"
    assert edit(folder, "a.md", "old", "new") == [folder.wiki / "a.md"]


def new_page_after(folder, prelude):
    program = f"import os, resource, signal, sys\n{prelude}\nfrom wikigraph.__main__ import main\nmain()"
    command = [
        sys.executable,
        "-B",
        "-c",
        program,
        "new",
        "concept",
        "Owl",
        "--no-cache",
        "--today",
        "2026-06-30",
    ]
    return subprocess.run(command, cwd=folder.root, capture_output=True, text=True, check=False)


NO_ROOM = """
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))"""


@posix_only
def test_a_full_disk_leaves_everything_as_it_was(folder):
    before = contents(folder.write({"index.md": "# Index\n", "log.md": LONG_LOG}))
    done = new_page_after(folder, NO_ROOM)
    assert done.returncode == 2 and "log.md could not be written" in done.stderr
    assert contents(folder) == before


@posix_only
def test_a_process_killed_in_mid_write_leaves_pages_whole_and_the_lock_free(folder):
    before = contents(folder.write({"index.md": "# Index\n", "log.md": LONG_LOG}))
    assert new_page_after(folder, NO_ROOM + "; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)").returncode < 0
    after = contents(folder)
    assert [len(data) for name, data in after.items() if name.endswith(".tmp")] == [9000]
    assert {name: data for name, data in after.items() if name.endswith(".md")} == before
    folder.run("new", "concept", "Owl")


@posix_only
@pytest.mark.parametrize("renames", [0, 1, 2])
def test_a_process_killed_between_files_leaves_each_old_or_new(folder, renames):
    before = contents(folder.write({"index.md": "# Index\n", "log.md": LONG_LOG}))
    prelude = (
        f"left = iter(range({renames}, -1, -1))\n"
        "sys.addaudithook(lambda name, _: name == 'os.rename' "
        "and not next(left) and os.kill(os.getpid(), 9))"
    )
    assert new_page_after(folder, prelude).returncode == -9
    after = contents(folder)
    assert after["wiki/log.md"] == before["wiki/log.md"]
    assert after["wiki/index.md"] == b"# Index\n" + (b"\n## Concepts\n\n- [[Owl]]\n" if renames == 2 else b"")
    assert after.get("wiki/concepts/Owl.md", b"").endswith(b"# Owl\n") == (renames > 0)

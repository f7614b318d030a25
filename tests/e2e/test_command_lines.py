"""What the programs' command lines have in common."""

import re

import pytest

from harness import BOT, ROOT, SERVER, VIEW, run

each_program = pytest.mark.parametrize("program", [SERVER, VIEW, BOT], ids=lambda path: path.name)


@each_program
def test_every_option_is_in_the_man_page_the_completions_and_the_manual(program):
    assert re.fullmatch(rf"{program.name} \d+\.\d+\.\d+\n", run(program, "--version").stdout)
    options = re.findall(r"^  (--[\w-]+)", run(program, "--help").stdout, re.M)
    assert len(options) > 6
    texts = [run(program, f"--help={form}").stdout for form in ("man", "bash", "zsh")]
    texts[0] = texts[0].replace("\\-", "-").replace("\\&", "")  # roff's hyphen, and its character of no width
    for text in (*texts, " ".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))):
        assert [option for option in options if option not in text] == []


@each_program
def test_wrong_usage_is_named_and_exits_2(program):
    for words, message in ((["--nonsense"], "unknown option '--nonsense'"), (list("abc"), "unexpected argument")):
        result = run(program, *words)
        assert result.returncode == 2 and message in result.stderr


@pytest.mark.parametrize("words, message", [
    (["--prot", "1"], "did you mean '--port'"), (["--port"], "--port needs a value"), (["--hz=0"], "1 to 240"),
    (["--port", "http"], "not 'http'"), (["--watch=yes"], "takes no value"), (["-hz", "5"], "did you mean '--hz'"),
])
def test_a_wrong_option_is_named(words, message):
    result = run(SERVER, *words)
    assert result.returncode == 2 and message in result.stderr


@pytest.mark.parametrize("typed, offered", [("--ro", "--rotate"), ("--rotate 1", "180")])
def test_bash_completes(typed, offered):
    script = run(VIEW, "--help=bash").stdout + \
        f'COMP_WORDS=(view {typed}); COMP_CWORD={len(typed.split())}; _scenecast-view; echo "${{COMPREPLY[*]}}"'
    assert run("bash", "-c", script).stdout == offered + "\n"

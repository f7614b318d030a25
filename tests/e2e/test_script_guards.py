"""A scene may be wrong in any way, and the show goes on."""

import os
import subprocess

import pytest

from harness import PATIENCE_S, SERVER, Process, run, run_scene, wait_until

HEAD = 'local sc = require "scenecast"\n'
GOES_ON = '\nsc.on("tick", function(tick) if tick == 9 then print "still here" end end)'


def play(source):
    result = run_scene(HEAD + source + GOES_ON, ticks=10)
    assert (result.returncode, result.stdout) == (1, "still here\n"), result.stderr
    return result.stderr


def test_an_error_in_a_callback_is_logged_once_with_its_traceback():
    log = play('local function inner(tick) error("bad tick " .. tick) end\n'
               'sc.on("tick", function(tick) inner(tick) end)')
    assert log.count("bad tick") == 1
    assert "main.lua:2: bad tick 0" in log and "main.lua:3" in log


@pytest.mark.parametrize("loop", [
    "while true do pcall(function() while true do end end) end",
    "while true do pcall(coroutine.wrap(function() while true do end end)) end",
    "xpcall(error, function() while true do end end) while true do end",
])
def test_a_runaway_loop_is_stopped(loop):
    assert "main.lua:2: stopped a runaway loop" in play(f"sc.after(0, function() {loop} end)")


def test_the_guard_lets_a_deep_recursion_finish():
    # The strings spread the frames through memory, so that one visit to them all outlasts the guard's period.
    result = run_scene('''local padding, kept = ("x"):rep(400), {}
        local function keep() kept[#kept + 1] = padding .. #kept end
        local function work() for _ = 1, 5e7 do end print(#kept) end
        local function deeper() keep() if #kept < 900000 then deeper() else work() end end
        deeper()''')
    assert (result.returncode, result.stdout) == (0, "900000\n"), result.stderr


def test_a_callback_that_keeps_running_away_is_rested():
    log = play('sc.on("tick", function() io.stderr:write "called\\n" while true do end end)')
    assert log.splitlines().count("called") == 2
    assert "will not be called for 60 s" in log


def test_a_runaway_allocation_is_stopped():
    # Most is taken while loading: a machine that is slow to give memory would end the callback for its time first.
    log = play('local hoard, piece = {}, ("x"):rep(1 << 23) for i = 1, 56 do hoard[i] = piece .. i end\n'
               'sc.after(0, function() while true do hoard[#hoard + 1] = piece .. #hoard end end)')
    assert "main.lua:3: stopped a runaway allocation" in log


def test_endless_recursion_and_what_no_hook_could_stop():
    log = play('''sc.after(0, function() local function deeper() return 1 + deeper() end deeper() end)
        sc.after(0, function() setmetatable({}, { __gc = function() while true do end end }) end)
        sc.after(0, function() table.move({}, 1, 1 << 50, 2) end)
        sc.after(0, function() error { "a table" } end)
        assert((""):rep(1 << 50) == "")''')
    for words in ("stack overflow", "__gc", "table.move", "the error is a table value"):
        assert words in log


def test_the_guarded_library_behaves_like_luas_own():
    result = run_scene('''local counter = coroutine.wrap(function(a)
          print(xpcall(function(b) error(coroutine.yield(a + b), 0) end, string.upper, 2))
        end)
        print(counter(1))
        counter "late"
        print(select(2, pcall(counter)), ("ab"):rep(2, "-"), table.move({ 7 }, 1, 1, 2)[2])
        print(pcall(function() return (("x"):rep()) end))
        print(pcall(function() setmetatable({}, 1) end))''')
    lines = result.stdout.splitlines()
    assert lines[:3] == ["3", "false\tLATE", "cannot resume dead coroutine\tab-ab\t7"], result.stderr
    assert "main.lua:7: bad argument #1 to 'rep'" in lines[3]
    assert "main.lua:8: bad argument #2 to 'setmetatable'" in lines[4]


def test_what_a_scene_prints_before_it_exits_is_not_lost(tmp_path):
    (tmp_path / "main.lua").write_text(HEAD + 'sc.after(0, function() print(("x"):rep(500000)) os.exit(3) end)')
    result = run(SERVER, tmp_path, "--port", 0)
    assert result.returncode == 3 and result.stdout.endswith("\n" + "x" * 500000 + "\n")


def test_touch_callbacks_cannot_inject_without_end():
    result = run_scene(HEAD + '''local function press() sc.stage:inject("began", { { id = 0, x = 1, y = 1 } }) end
        sc.stage:add_touch_handler { began = press }
        press()''')
    assert result.returncode == 0 and "more than 1000 batches" in result.stderr


def test_an_errors_text_cannot_forge_a_log_line():
    log = play(r'sc.after(0, function() error "\27[2J\nerror: forged" end)')
    assert "\x1b" not in log and "\nerror: forged" not in log


def test_files_as_people_save_them(tmp_path):
    folder = tmp_path / "Ma scène? v2"
    (folder / "lib").mkdir(parents=True)
    (folder / "main.lua").write_bytes(
        b'\xef\xbb\xbf#!/usr/bin/env lua\r\nprint(require "lib.word", dofile "n.lua")\r\n')
    (folder / "lib/word.lua").write_bytes(b'\xef\xbb\xbfreturn "caf\xc3\xa9"\r\n')
    (folder / "n.lua").write_text("return 3")
    assert run(SERVER, folder, "--ticks", 1).stdout == "café\t3\n"
    (folder / "main.lua").write_text("print(1)", "utf-16")
    result = run(SERVER, folder, "--ticks", 1)
    assert result.returncode == 1 and "main.lua:1: it is saved as UTF-16" in result.stderr


@pytest.mark.parametrize("line", ["local\u00a0a = 1", "print(\u201chi\u201d)", "local café = 1"])
def test_a_pasted_character_is_named_as_the_cause(line):
    result = run_scene(line)
    assert result.returncode == 1 and ":1: " in result.stderr and "no-break space, a curly quote" in result.stderr


def test_a_file_that_a_task_runs_may_wait(tmp_path):
    (tmp_path / "main.lua").write_text('require("scenecast").task(function() print(dofile "part.lua") end)')
    (tmp_path / "part.lua").write_text('require("scenecast").wait(0) return 1, 2')
    assert run(SERVER, tmp_path, "--ticks", 3).stdout == "1\t2\n"


def test_a_stalled_reader_of_the_output_does_not_stall_the_tick(tmp_path):
    marker = tmp_path / "got past it"
    scene = tmp_path / "main.lua"
    scene.write_text(HEAD + '''sc.on("tick", function(tick)
        if tick < 5 then for _ = 1, 1000 do print(("x"):rep(999)) end end
        if tick == 5 then io.open(sc.args[1], "w"):close() end
    end)''')
    read, write = os.pipe()
    command = [SERVER, scene, "--port", "0", "--", marker]
    with subprocess.Popen(command, stdout=write, stderr=subprocess.DEVNULL) as server:
        os.close(write)
        try:
            wait_until(marker.exists, "the sixth tick")
            with Process("cat", f"/dev/fd/{read}", pass_fds=[read]) as reader:
                reader.wait_for("lines were dropped")
                server.terminate()
                assert server.wait(PATIENCE_S) == 0 and reader.stop(None) == 0
        finally:
            server.kill()
            os.close(read)


@pytest.mark.parametrize("call", [
    "name:match(pattern)",
    "while true do pcall(string.gsub, name, pattern, print) end",
    "coroutine.wrap(function() for _ in name:gmatch(pattern) do end end)()",
])
def test_a_backtracking_pattern_is_stopped_and_left_as_it_was(call):
    log = play(f'local name, pattern = (" "):rep(4000), "(.-)%s*(.-)%s*#(%d+)" sc.after(0, function() {call} end)\n'
               'sc.after(0.05, function() io.stderr:write(pattern, " ", ("a b #12"):match(pattern)) end)')
    assert "main.lua:2: stopped a runaway" in log and "(.-)%s*(.-)%s*#(%d+) a b12" in log


def test_matches_on_long_text_behave_as_in_plain_lua():
    result = run_scene(r'''local text = ("key=value "):rep(500)
        assert(select("#", text:find("(%w+)=(%w+)", 11)) == 4 and text:match("(%w+)=(%w+) $", 4991) == "key")
        assert(select(2, text:gsub("(%w+)=(%w+)", function(_, v) return v:match(("%a*"):rep(9)) end, 7)) == 7)
        local count = 0
        for key, value in text:gmatch "(%w+)=(%w+)" do count = count + #key + #value end
        print(count, select(2, pcall(string.gsub, text, "%w+=%w+", function() error({ 1 }) end))[1])
        text:match "%w+=%w+["''')
    assert result.stdout == "4000\t1\n" and "main.lua:7: malformed pattern" in result.stderr


def test_the_stage_past_the_limit_is_an_error():
    result = run_scene(HEAD + """local stages = { sc.stage }
        sc.on("tick", function()
          for _ = 1, 4096 do
            local made, stage = pcall(sc.new_stage)
            if not made then return print(#stages, stage) end
            stages[#stages + 1] = stage
          end
        end)""", ticks=64)
    assert set(result.stdout.splitlines()) == {"262144\ta scene holds at most 262144 stages, overlays included"}

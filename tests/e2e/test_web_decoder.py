"""The parts of the browser viewer that need no browser, run by Node."""

import subprocess

from harness import BUILD, ROOT, run


def record(file, *arguments):
    with open(file, "wb") as output:
        subprocess.run([BUILD / "tests/tools/record_stream", *map(str, arguments)], stdout=output, cwd=ROOT, check=True)
    return file


def ticks_that_agree(recordings):
    result = run("node", ROOT / "tests/web/replay.mjs", *recordings)
    assert result.returncode == 0, result.stderr[-2000:]
    return [int(count) for count in result.stdout.split()]


def test_both_decoders_have_one_hash_on_random_scenes(tmp_path):
    recordings = [record(tmp_path / f"seed-{seed}", seed, seed % 3 * 20, seed % 3 * 20 + 299) for seed in range(1, 31)]
    assert ticks_that_agree(recordings) == [300] * 30


def test_both_decoders_have_one_hash_on_swarm(tmp_path):
    recordings = [record(tmp_path / "-".join(["swarm", *variant]), "tests/bench/swarm.lua", 30, 629, 500, *variant)
                  for variant in ([], ["stop-go"], ["jitter"])]
    assert ticks_that_agree(recordings) == [600] * 3


def test_f1_f2_f8_the_session_in_virtual_time():
    result = run("node", ROOT / "tests/web/session.test.mjs")
    assert result.returncode == 0, "\n".join(line[:200] for line in result.stdout.splitlines()) + result.stderr

import sys
from pathlib import Path

import pytest

from harness import SERVER, run

HERE = Path(__file__).parent


@pytest.mark.parametrize("cases", sorted(path.name for path in HERE.glob("*.jsonl")))
def test_cases(cases):
    result = run(sys.executable, HERE / "through-lua", SERVER, HERE / cases, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr

"""scripts/check-layers finds each kind of fault in a small tree of sources."""

import pytest

from harness import ROOT, run


def check(tree, sources):
    for name, text in sources.items():
        source, built = tree / name, (tree / "build/obj" / name).with_suffix(".o")
        for path in (source, built):
            path.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(text + "\n")
        if source.suffix == ".c":
            assert run("cc", "-I", tree, "-c", source, "-o", built).returncode == 0
    return run(ROOT / "scripts/check-layers", "build", cwd=tree)


def function(name, callee=None):
    return f"void {callee}(void); void {name}(void) {{ {callee}(); }}" if callee else f"void {name}(void) {{}}"


def circle(folder, size):
    return {f"{folder}/f{i}.c": function(f"f{i}", f"f{(i + 1) % size}") for i in range(size)}


@pytest.mark.parametrize("sources", [
    {"server/app/a.c": function("a", "b"), "server/net/b.c": function("b")},
    circle("server/api", 4),
    circle("server/engine", 5),
    {"shared/a.h": "typedef struct thing thing;", "shared/a.c": '#include "shared/a.h"\nstruct thing { int x; };'},
])
def test_a_tree_in_order_passes(tmp_path, sources):
    result = check(tmp_path, sources)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("sources, fault", [
    ({"server/app/a.c": function("a"), "server/net/b.c": function("b", "a")}, "server/net may not call a"),
    ({"server/engine/a.h": "", "server/fanout/b.c": '#include "server/engine/a.h"'}, "may not include server/engine"),
    ({"server/engine/a.c": "#include <time.h>"}, "may not include time.h"),
    ({"protocol/encoder/a.c": function("a"), "protocol/b.c": function("b", "a"),
      "server/fanout/c.c": function("c", "b")}, "must link without the encoder"),
    (circle("server/api", 5), "5 files call each other in a circle"),
    ({"shared/a.c": "typedef struct { int x; } entry;", "protocol/b.c": "typedef void (*entry)(int);"},
     "the type entry is defined more than once"),
    ({"server/elsewhere/a.c": function("a")}, "has no place in the table"),
])
def test_a_fault_is_named(tmp_path, sources, fault):
    result = check(tmp_path, sources)
    assert result.returncode == 1 and fault in result.stderr, result.stderr

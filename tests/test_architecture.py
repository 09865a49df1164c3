import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import networkx

import nandnet

PACKAGE = Path(nandnet.__file__).parent
ROWS = [
    {"support"},
    {"ir"},
    {"logic"},
    {"frontend", "layout"},
    {"mapping", "optimize"},
    {"recovery"},
    {"runtime"},
    {"draw", "export", "learning"},
    {"proof"},
    {"api"},
    {"__init__"},
    {"playground"},
    {"cli"},
    {"__main__"},
]
TOOLBOXES = {"support", "logic"}
ROW = {part: number for number, row in enumerate(ROWS) for part in row}


def imports():
    """For each import of the package: the file, its part, and the dotted name below `nandnet`."""
    for file in PACKAGE.rglob("*.py"):
        place = file.relative_to(PACKAGE)
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{file} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    top, *name = f"{prefix}{alias.name}".split(".")
                    if top == "nandnet":
                        yield str(place), place.parts[0].removesuffix(".py"), name


def test_a_part_imports_only_from_rows_above_it():
    upward = []
    for file, part, name in imports():
        imported = name[0] if name and name[0] in ROW else "__init__"
        if imported != part and ROW[imported] >= ROW[part]:
            upward.append((file, imported))
    assert upward == []


def test_a_part_does_not_reach_into_the_modules_of_another():
    """The outermost parts may, so that a heavy library loads only in the call that needs it."""
    reaching = [
        (file, ".".join(name))
        for file, part, name in imports()
        if len(name) > 2 and name[0] not in {part, *TOOLBOXES} and ROW[part] < ROW["api"]
    ]
    assert reaching == []


def test_no_modules_import_each_other_in_a_circle():
    """Not even inside a function. A package's `__init__` may gather its own modules."""
    graph = networkx.DiGraph()
    for file, _, name in imports():
        while name and not PACKAGE.joinpath(*name).with_suffix(".py").exists():
            if PACKAGE.joinpath(*name).is_dir():
                name = [*name, "__init__"]
            else:
                name.pop()
        graph.add_edge(file.removesuffix(".py"), "/".join(name or ["__init__"]))
    assert [each for each in networkx.strongly_connected_components(graph) if len(each) > 1] == []


def test_no_two_classes_share_a_name():
    trees = (ast.parse(file.read_text(encoding="utf-8")) for file in PACKAGE.rglob("*.py"))
    nodes = (node for tree in trees for node in ast.walk(tree))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_file_name_stands_more_than_twice():
    names = Counter(file.name for file in PACKAGE.rglob("*.py") if file.name != "__init__.py")
    assert [name for name, count in names.items() if count > 2] == []


def test_a_compile_as_written_loads_no_optimiser(tmp_path):
    script = """if True:
        import sys, nandnet
        product = "module m[N = 1, M = 2](a[N], b[N]) -> (y[M]) { y = a * b }"
        for layout, bits in (("layered", 14), ("skip", 32)):
            nandnet.compile(product, params={"N": bits, "M": 2 * bits}, opt=0, layout=layout)
        print(*sorted({"aigverse", "numba"} & set(sys.modules)))
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout.strip()) == (0, b""), done.stderr


def test_a_small_circuit_needs_no_heavy_library(tmp_path):
    script = """if True:
        import sys, nandnet
        net = nandnet.compile("s = a ^ b ^ c; k = a & b | c & (a ^ b)")
        net(a=1, b=1, c=0), net.save("net.npz"), net.draw("net.svg")
        print(*sorted({"matplotlib", "numba", "onnx", "torch"} & set(sys.modules)))
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout.strip()) == (0, b""), done.stderr

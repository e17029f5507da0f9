"""The layout rules of docs/architecture.md: import order and unique names."""

import ast
import tomllib
from collections import Counter
from functools import cache
from importlib.util import resolve_name

from harness import ROOT

# A package imports only from itself and from earlier rows. "model" and "processing" stand for the
# entry point modules directly in those directories.
IMPORT_ORDER = """
    model.common
    model.schema
    model.parsing model.rules model.spatial
    model.mapping
    model.io
    model.inference model.hazard model.inspections
    model.deterioration model.training model.explanation
    model.planning
    model.reports
    model
    processing.framework
    processing.sources processing.sinks processing.sampling processing.styles
    processing.layouts
    processing.algorithms
    processing.gui
    processing
"""
ROW_INDEX = {
    package: index for index, row in enumerate(IMPORT_ORDER.splitlines()) for package in row.split()
}
SOURCE_PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path
    for directory in ("model", "processing")
    for path in sorted((ROOT / directory).rglob("*.py"))
}


@cache
def list_nodes(module):
    return list(ast.walk(ast.parse(SOURCE_PATHS[module].read_text(encoding="utf-8"))))


def get_package(module):
    """Return the entry of IMPORT_ORDER that contains `module`."""
    return ".".join(module.split(".")[:-1][:2])


def iter_imported_names(module, nodes):
    """Yield the absolute dotted name of everything that `nodes` of `module` import."""
    parent = f"bridge_risk.{module}".rpartition(".")[0]
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), parent)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def find_imported_modules(module, nodes):
    """Return the keys of SOURCE_PATHS that `nodes` of `module` import."""
    modules = set()
    for name in iter_imported_names(module, nodes):
        if name.startswith("bridge_risk."):
            name = name.removeprefix("bridge_risk.")
            parent = name.rpartition(".")[0]
            candidates = (name, f"{name}.__init__", parent, f"{parent}.__init__")
            modules.add(next((key for key in candidates if key in SOURCE_PATHS), None))
    return sorted(modules - {None})


def list_import_edges():
    return [
        (module, imported)
        for module in SOURCE_PATHS
        for imported in find_imported_modules(module, list_nodes(module))
    ]


def test_import_order_lists_all_packages():
    assert {get_package(module) for module in SOURCE_PATHS} <= ROW_INDEX.keys()


def test_imports_between_packages_follow_import_order():
    violations = [
        f"{module} -> {imported}"
        for module, imported in list_import_edges()
        if get_package(module) != get_package(imported)
        and ROW_INDEX[get_package(imported)] >= ROW_INDEX[get_package(module)]
    ]
    assert violations == []


def test_imports_in_model_exclude_qgis():
    violations = [
        f"{module} -> {name}"
        for module in SOURCE_PATHS
        if module.startswith("model.")
        for name in iter_imported_names(module, list_nodes(module))
        if {"qgis", "processing"} & set(name.split("."))
    ]
    assert violations == []


def test_imports_between_algorithms_are_absent():
    registered = find_imported_modules("processing.provider", list_nodes("processing.provider"))
    algorithms = {module for module in registered if get_package(module) == "processing.algorithms"}
    algorithms.discard("processing.algorithms.base")
    assert "processing.algorithms.classify" in algorithms
    assert [edge for edge in list_import_edges() if algorithms.issuperset(edge)] == []


def test_imports_in_functions_exclude_project_modules():
    violations = [
        f"{module}.{node.name} -> {imported}"
        for module in SOURCE_PATHS
        for node in list_nodes(module)
        # Only the desktop calls `initGui`, which imports the widgets.
        if isinstance(node, ast.FunctionDef) and node.name != "initGui"
        for imported in find_imported_modules(module, ast.walk(node))
    ]
    assert violations == []


def test_names_of_modules_and_classes_are_unique():
    names = Counter(path.stem for path in SOURCE_PATHS.values() if path.stem != "__init__")
    for module in SOURCE_PATHS:
        names.update(node.name for node in list_nodes(module) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_pyproject_lists_all_model_packages():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    directories = (path.parent.relative_to(ROOT) for path in (ROOT / "model").rglob("__init__.py"))
    expected = {".".join(("bridge_risk", *directory.parts)) for directory in directories}
    assert expected - set(settings["tool"]["setuptools"]["packages"]) == set()

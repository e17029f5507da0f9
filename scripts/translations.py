"""Update the Qt translation files from the source, retaining existing translations.

Qt's extractor does not recognise `tr`, `translatable` or the report templates.
"""

from __future__ import annotations

import ast
import re
from pathlib import Path
from xml.etree import ElementTree

import harness
from harness import ROOT

harness.load_package()

from bridge_risk.model.inference.model_file import load_rulebook
from bridge_risk.model.schema.attribute_types import CLASSES
from bridge_risk.model.schema.risks import BUILTIN_RULEBOOK_RECORD

_TEMPLATE_MESSAGE_PATTERN = re.compile(
    r"""\btr\(\s*((?:(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*)+)"""
)


def extract_messages() -> list[str]:
    """Return the distinct translatable messages of the source, templates and rulebook."""
    messages = []
    for path in sorted(
        [
            *ROOT.glob("model/**/*.py"),
            *ROOT.glob("processing/**/*.py"),
            *ROOT.glob("scripts/build_*"),
        ]
    ):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            messages += _extract_call_messages(node) if isinstance(node, ast.Call) else []
    for path in sorted(ROOT.glob("model/data/*.html")):
        messages += [
            ast.literal_eval(f"({text})")
            for text in _TEMPLATE_MESSAGE_PATTERN.findall(path.read_text(encoding="utf-8"))
        ]
    return list(dict.fromkeys([*messages, *_extract_rulebook_labels()]))


def _extract_call_messages(call: ast.Call) -> list[str]:
    """Return the string literals that `call` translates or marks for translation."""
    function_name = getattr(call.func, "id", "") or getattr(call.func, "attr", "")
    arguments = call.args[:1] if function_name in ("tr", "translatable") else []
    if function_name == "translatable_dict":
        arguments = [keyword.value for keyword in call.keywords]
    if function_name == "translatable_paragraphs":  # a placeholder is a paragraph marked elsewhere
        texts = [node.value for node in ast.walk(call) if isinstance(node, ast.Constant)]
        paragraphs = "".join(map(str, texts)).split("\n\n")
        return [" ".join(paragraph.split()) for paragraph in paragraphs if paragraph.strip()]
    return [str(node.value) for node in arguments if isinstance(node, ast.Constant)]


def _extract_rulebook_labels() -> list[str]:
    """Return the built-in rulebook's titles, labels and values, which the trace displays."""
    texts = [risk["title"] for risk in BUILTIN_RULEBOOK_RECORD["risks"]]
    texts += [
        step[key]
        for step in BUILTIN_RULEBOOK_RECORD["steps"]
        for key in ("label", "ours")
        if key in step
    ]
    texts.append(load_rulebook().defect_rule.record["source"])
    answers = (value for step in load_rulebook().steps.values() for value in step.values)
    return [*texts, *(value for value in answers if value[0] not in "<>" and value not in CLASSES)]


def read_translations(path: Path) -> dict[str, str]:
    """Return the translation of each source message in the .ts file `path`."""
    entries = ElementTree.parse(path).iter("message")
    return {entry.findtext("source", ""): entry.findtext("translation", "") for entry in entries}


def write_translations(path: Path, translations: dict[str, str]) -> None:
    """Write all current messages to the .ts file `path`, with their `translations`."""
    root = ElementTree.Element(
        "TS", version="2.1", language=path.stem.rpartition("_")[2], sourcelanguage="en"
    )
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = "BridgeRisk"
    for source in extract_messages():
        entry = ElementTree.SubElement(context, "message")
        translated = translations.get(source)
        ElementTree.SubElement(entry, "source").text = source
        ElementTree.SubElement(
            entry, "translation", {} if translated else {"type": "unfinished"}
        ).text = translated
    ElementTree.indent(root)
    header = '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE TS>\n'
    path.write_text(
        header + ElementTree.tostring(root, encoding="unicode") + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    for language in ROOT.glob("i18n/*.ts"):
        write_translations(language, read_translations(language))

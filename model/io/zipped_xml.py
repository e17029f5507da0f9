"""Reads the XML parts of a workbook archive.

Small parts use an XML parser. Sheets are only validated by it and are tokenized with regular
expressions, since a Python callback for each tag would make an import 50% slower.
"""

from __future__ import annotations

import codecs
import html
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from xml.parsers import expat

from ..common.messages import BridgeRiskError
from ..common.progress import Progress
from .sheet_cells import create_invalid_file_error

_CHUNK_BYTES = 2**18
_ATTRIBUTE = re.compile(r"""\s([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)


# The attributes of elements, without namespace prefixes, by the name of their parent.
Elements = dict[str, list[dict[str, str]]]


@contextmanager
def open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open the ZIP archive `path`, converting any parse error to `BridgeRiskError`."""
    archive_errors = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError)
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except BridgeRiskError:
        raise
    except (*archive_errors, expat.ExpatError, LookupError, OverflowError, ValueError) as error:
        raise create_invalid_file_error(path) from error


def _reject_entity(*_: object) -> None:
    raise ValueError("XML entity declarations are rejected, since they can expand without limit")


def _create_parser() -> expat.XMLParserType:
    parser = expat.ParserCreate()
    parser.EntityDeclHandler = _reject_entity
    return parser


def read_elements(archive: zipfile.ZipFile, part: str) -> Elements:
    """Return all elements of the small XML `part`, or none if it does not exist."""
    elements: Elements = defaultdict(list)
    open_names = [""]

    def start_element(name: str, attributes: dict[str, str]) -> None:
        local = {key.rpartition(":")[2]: value for key, value in attributes.items()}
        elements[open_names[-1]].append(local)
        open_names.append(name.rpartition(":")[2])

    parser = _create_parser()
    parser.StartElementHandler = start_element
    parser.EndElementHandler = lambda _: open_names.pop()
    if part in archive.namelist():
        with archive.open(part) as file:
            parser.ParseFile(file)
    return elements


def iter_xml_chunks(
    archive: zipfile.ZipFile, part: str, tag_name: str, progress: Progress
) -> Iterator[str]:
    """Yield the text of the XML `part` in chunks that end after a `tag_name` element."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    last_end = re.compile(rf".*</(?:\w+:)?{tag_name}>", re.DOTALL)
    validator = _create_parser()  # the patterns require well-formed XML
    buffer = ""
    with archive.open(part) as file:
        while chunk := file.read(max(_CHUNK_BYTES, len(buffer))):
            progress.check_cancelled()
            validator.Parse(chunk)
            buffer += decoder.decode(chunk)
            if "<![" in buffer:
                buffer = _CDATA.sub(lambda match: html.escape(match[1]), buffer)
            if match := last_end.match(buffer):
                yield match[0]
                buffer = buffer[match.end() :]
    validator.Parse(b"", True)
    yield buffer


def build_content_pattern(tag_pattern: str) -> str:
    """Return a pattern for XML content up to the next opening or closing `tag_pattern`."""
    return rf"[^<]*(?:<(?!/?{tag_pattern}[\s>/])[^<]*)*"


@lru_cache(maxsize=1024)
def parse_attributes(tag: str) -> dict[str, str]:
    if tag.count('"') % 2:
        raise ValueError("tag is truncated at a '>' inside an attribute value")
    return {key: unescape_text(double or single) for key, double, single in _ATTRIBUTE.findall(tag)}


def unescape_text(text: str) -> str:
    return html.unescape(text.replace("\r\n", "\n"))

"""The `Sink` protocol, which copies input batches with added columns, and its implementations."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from qgis.core import QgsFields

from ...model.common.files import create_write_error
from ...model.common.messages import tr
from ..framework.fields import (
    ColumnValues,
    convert_to_attribute_values,
    convert_to_native_values,
    serialize_json_cell,
)
from ..framework.layer import FeatureBatch
from ..framework.storage import quote_identifier
from .staged_layer import StagedLayer
from .writer import RowWriter

_MAX_SQL_VARIABLES = 32766 if sqlite3.sqlite_version_info >= (3, 32) else 999


class Sink(Protocol):
    """An open output layer that receives the input's rows with added columns."""

    def write(self, batch: FeatureBatch, columns: Mapping[str, ColumnValues]) -> None:
        """Write `batch` with `columns`, each of shape (len(batch),), by field name.

        Every added field needs a column. Other keys are ignored.
        """


class FieldMapping(NamedTuple):
    """The origin of each output field: the retained input fields, then the added ones."""

    input_fields: QgsFields
    retained_indexes: Sequence[int]  # into input_fields
    added_types: Mapping[str, type]
    json_indexes: Collection[int]  # output fields to serialize as text


class GeoPackageInput(NamedTuple):
    """An input table whose rows SQLite can copy directly."""

    path: Path
    table: str
    id_column: str
    geometry_column: str  # empty without geometry


@contextmanager
def open_batch_sink(
    writer: RowWriter, mapping: FieldMapping, input_table: GeoPackageInput | None
) -> Iterator[Sink]:
    """Yield a sink that fills `writer`'s layer, by SQL if it and `input_table` are compatible."""
    if input_table and (staged_layer := writer.staged_layer) and writer.suffix == ".gpkg":
        with _open_staged_table(writer, staged_layer) as (database, table):
            database.execute("ATTACH ? AS source", [str(input_table.path)])
            if _can_copy_geometries(database, input_table, table):
                with ThreadPoolExecutor(1) as thread:
                    sink = SqlJoinSink(writer, mapping, input_table, database, table, thread)
                    yield sink
                    sink.wait_for_inserts()
                return
        Path(staged_layer.sink_uri).unlink()
        writer.open()
    yield FeatureSink(writer, mapping)


def write_columns(
    writer: RowWriter, types: Mapping[str, type], batches: Iterable[Mapping[str, ColumnValues]]
) -> None:
    """Fill the table of `writer`, which has no geometry, with the columns `types` of `batches`."""
    staged_layer = writer.staged_layer
    if not (staged_layer and writer.suffix == ".gpkg"):
        for batch in batches:
            columns = [convert_to_attribute_values(batch[name], types[name]) for name in types]
            writer.write(list(map(list, zip(*columns))))
        return
    with _open_staged_table(writer, staged_layer) as (database, table):
        names = ", ".join(map(quote_identifier, writer.fields.names()))
        placeholders = ", ".join("?" * len(types))
        insert = f"INSERT INTO {quote_identifier(table)} ({names}) VALUES ({placeholders})"  # nosec B608
        for batch in batches:
            columns = [_convert_to_sql_values(batch[name], types[name]) for name in types]
            database.executemany(insert, zip(*columns))
            writer.row_count += len(columns[0])


class FeatureSink:
    """A `Sink` for any format, which writes one QgsFeature per row."""

    def __init__(self, writer: RowWriter, mapping: FieldMapping) -> None:
        self._writer = writer
        self._mapping = mapping

    def write(self, batch: FeatureBatch, columns: Mapping[str, ColumnValues]) -> None:
        input_fields, retained_indexes, added_types, json_indexes = self._mapping
        added_columns = [
            convert_to_attribute_values(columns[name], value_type)
            for name, value_type in added_types.items()
        ]
        rows = batch.rows
        if len(retained_indexes) < len(input_fields):
            rows = [[row[index] for index in retained_indexes] for row in rows]
        for row, values in zip(rows, zip(*added_columns)):
            row += values
        for index in json_indexes:
            for row in rows:
                row[index] = serialize_json_cell(row[index])
        self._writer.write(rows, batch.features)


class SqlJoinSink:
    """A GeoPackage `Sink` that joins the columns to the input's rows without decoding those.

    SQLite inserts one batch in `thread` while the caller computes the next.
    """

    def __init__(
        self,
        writer: RowWriter,
        mapping: FieldMapping,
        source: GeoPackageInput,
        database: sqlite3.Connection,
        table: str,
        thread: ThreadPoolExecutor,
    ) -> None:
        self._writer = writer
        self._added_types = mapping.added_types
        self._database = database
        self._thread = thread
        self._pending: list[Future[sqlite3.Cursor]] = []
        targets = writer.fields.names()
        names = mapping.input_fields.names()
        values = [f"old.{quote_identifier(names[index])}" for index in mapping.retained_indexes]
        values += [f"new.column{index + 2}" for index in range(len(mapping.added_types))]
        if source.geometry_column:
            targets.append(_read_geometry_definition(database, "main", table)[0])
            values.append(f"old.{quote_identifier(source.geometry_column)}")
        target_list = ", ".join(map(quote_identifier, targets))
        # The SQL before and after a VALUES list whose rows are (feature id, *added values).
        self._insert = (
            f"INSERT INTO main.{quote_identifier(table)} ({target_list}) "  # nosec B608
            f"SELECT {', '.join(values)} FROM (VALUES ",
            f") AS new CROSS JOIN source.{quote_identifier(source.table)} AS old "
            f"ON old.{quote_identifier(source.id_column)} = new.column1",
        )

    def write(self, batch: FeatureBatch, columns: Mapping[str, ColumnValues]) -> None:
        width = 1 + len(self._added_types)
        values: list[Any] = [None] * (width * len(batch))  # row-major
        values[::width] = batch.ids.tolist()
        for index, (name, value_type) in enumerate(self._added_types.items(), 1):
            values[index::width] = _convert_to_sql_values(columns[name], value_type)
        chunk_size = max(1, _MAX_SQL_VARIABLES // width) * width
        chunks = [values[start : start + chunk_size] for start in range(0, len(values), chunk_size)]
        prefix, suffix = self._insert
        row_placeholder = f"({','.join('?' * width)})"
        self.wait_for_inserts()
        for chunk in chunks:
            statement = prefix + ",".join([row_placeholder] * (len(chunk) // width)) + suffix
            self._pending.append(self._thread.submit(self._database.execute, statement, chunk))
        self._writer.row_count += len(batch)

    def wait_for_inserts(self) -> None:
        while self._pending:
            self._pending.pop(0).result()


def _read_geometry_definition(
    database: sqlite3.Connection, schema: str, table: str
) -> tuple[Any, ...]:
    """Return the geometry's column, type, srs_id, z and m, or () if `table` has no geometry."""
    if not database.execute(f"PRAGMA {schema}.table_info(gpkg_geometry_columns)").fetchall():
        return ()
    query = (
        "SELECT column_name, upper(geometry_type_name), srs_id, z, m "  # nosec B608
        f"FROM {schema}.gpkg_geometry_columns WHERE table_name = ? COLLATE NOCASE"
    )
    return database.execute(query, [table]).fetchone() or ()


def _can_copy_geometries(database: sqlite3.Connection, source: GeoPackageInput, table: str) -> bool:
    """Return whether the staged `table` accepts the geometries of `source` unmodified."""
    expected = _read_geometry_definition(database, "main", table)[1:]
    actual = _read_geometry_definition(database, "source", source.table)[1:]
    # A generic GEOMETRY column needs an extension registered for each curve type.
    return not source.geometry_column or (actual == expected and "GEOMETRY" not in expected)


@contextmanager
def _open_staged_table(
    writer: RowWriter, staged_layer: StagedLayer
) -> Iterator[tuple[sqlite3.Connection, str]]:
    """Close `writer`, and yield a connection to its empty GeoPackage, and the table's name.

    GDAL's feature count is updated once after the block, instead of by a trigger for each row.
    """
    writer.close()  # QGIS has created the table, so every sink produces the same schema
    try:
        with closing(sqlite3.connect(staged_layer.sink_uri, check_same_thread=False)) as database:
            # No journal is needed: the staged file is deleted on failure.
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            row = database.execute("SELECT table_name FROM gpkg_contents").fetchone()
            if row is None:
                raise create_write_error(staged_layer.storage, tr("it was cut short"))
            query = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
            triggers = dict(database.execute(query, row))
            for name in triggers:
                database.execute(f"DROP TRIGGER {quote_identifier(name)}")
            yield database, row[0]
            count = f"SELECT count(*) FROM main.{quote_identifier(row[0])}"  # nosec B608
            database.execute(f"UPDATE main.gpkg_ogr_contents SET feature_count = ({count})")  # nosec B608
            for statement in triggers.values():
                database.execute(statement)
            database.commit()
    except sqlite3.Error as error:
        raise create_write_error(staged_layer.storage, error) from error


def _convert_to_sql_values(column: ColumnValues, value_type: type) -> Sequence[Any]:
    values = convert_to_native_values(column, value_type)
    if value_type is not date:
        return values
    texts = {day: day and day.isoformat() for day in set(values)}
    return list(map(texts.__getitem__, values))

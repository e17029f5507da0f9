"""Staging of a table in PostGIS or on another database server."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsException,
    QgsProcessingContext,
    QgsProviderConnectionException,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ...model.common.files import create_write_error
from ...model.common.messages import BridgeRiskError, tr
from ...model.schema.layer_metadata import LayerMetadata
from ..framework.storage import Storage, quote_identifier
from .staged_layer import StagedLayer

_SET_LOCK_TIMEOUT_SQL = "SET LOCAL lock_timeout = '10s'; "
_MAX_NAME_BYTES = 63  # PostgreSQL truncates longer names, which could then collide
_GEOMETRY_COLUMN = (
    "SELECT f_geometry_column::text FROM geometry_columns WHERE f_table_name = {table}"
)
_TRIAL_DROP = """
    BEGIN DROP TABLE IF EXISTS {table}; RAISE SQLSTATE 'BR001';
    EXCEPTION WHEN SQLSTATE 'BR001' THEN END
"""
INDEX_NAMES = """
    SELECT relname::text FROM pg_index JOIN pg_class ON oid = indexrelid
    WHERE indrelid = to_regclass({old})
"""
# Objects that RECREATE_OBJECTS does not reproduce.
UNSUPPORTED_OBJECTS = """
    SELECT 'RULE ' || rulename FROM pg_rewrite WHERE ev_class = to_regclass({old})
    UNION ALL SELECT 'INHERITS ' || inhparent::regclass FROM pg_inherits
        WHERE inhrelid = to_regclass({old})
    UNION ALL SELECT 'PARTITION BY' FROM pg_class WHERE oid = to_regclass({old}) AND relkind = 'p'
    UNION ALL SELECT 'PUBLICATION ' || pubname FROM pg_publication_rel
        JOIN pg_publication ON pg_publication.oid = prpubid WHERE prrelid = to_regclass({old})
    UNION ALL SELECT 'GENERATED ' || attname FROM pg_attribute
        WHERE attrelid = to_regclass({old}) AND attgenerated <> '' AND NOT attisdropped
"""
# ALTER DEFAULT PRIVILEGES may grant on the new table what was revoked on the old one.
REVOKE_DEFAULT_PRIVILEGES = """
    SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', {new},
                           CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM pg_class, aclexplode(relacl)
    WHERE oid = to_regclass({new}) AND grantee <> relowner AND to_regclass({old}) IS NOT NULL
"""
# Ordered statements that recreate the old table's objects on the renamed new table.
RECREATE_OBJECTS = """
    WITH old_table AS (SELECT * FROM pg_class WHERE oid = to_regclass({old})),
    common_columns AS (
        SELECT a.* FROM pg_attribute a JOIN pg_attribute b USING (attname)
        WHERE a.attrelid = to_regclass({old}) AND b.attrelid = to_regclass({new})
            AND a.attnum > 0 AND NOT a.attisdropped
    ),
    user_constraints AS (
        SELECT * FROM pg_constraint
        WHERE conrelid = to_regclass({old}) AND contype IN ('p', 'u', 'x', 'c', 'f')
            AND NOT (contype = 'p' AND starts_with(conname, 'bridge_risk_new_'))
    ),
    grants AS (
        SELECT '' AS columns, acl.* FROM old_table, aclexplode(relacl) acl
        UNION ALL
        SELECT format('(%I)', attname), acl.* FROM common_columns, aclexplode(attacl) acl
    ),
    statements (step, statement) AS (
        SELECT 1, format('ALTER TABLE %s DROP CONSTRAINT %I', {old}, conname) FROM pg_constraint
        WHERE conrelid = to_regclass({new}) AND contype = 'p'
            AND EXISTS (SELECT FROM user_constraints WHERE contype = 'p')
        UNION ALL
        SELECT 2, format('ALTER TABLE %s ALTER %I SET NOT NULL', {old}, attname)
        FROM common_columns WHERE attnotnull AND NOT EXISTS (
            SELECT FROM pg_constraint
            WHERE conrelid = attrelid AND contype = 'p' AND attnum = ANY (conkey)
        )
        UNION ALL
        SELECT 2, format('ALTER TABLE %s ALTER %I SET DEFAULT %s', {old}, attname,
                         pg_get_expr(adbin, adrelid))
        FROM common_columns JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
        WHERE pg_get_serial_sequence({old}, attname) IS NULL
        UNION ALL
        SELECT 3, pg_get_indexdef(indexrelid) FROM pg_index
        WHERE indrelid = to_regclass({old}) AND NOT EXISTS (
            SELECT FROM pg_constraint
            WHERE conrelid = indrelid AND conindid = indexrelid AND contype <> 'f'
        )
        UNION ALL
        SELECT CASE contype WHEN 'f' THEN 5 ELSE 4 END,
            format('ALTER TABLE %s ADD CONSTRAINT %I %s', {old}, conname, pg_get_constraintdef(oid))
        FROM user_constraints
        UNION ALL
        SELECT 6, pg_get_triggerdef(oid) || format(
            '; ALTER TABLE %s %s TRIGGER %I', {old},
            CASE tgenabled WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA'
                WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE' END,
            tgname)
        FROM pg_trigger WHERE tgrelid = to_regclass({old}) AND NOT tgisinternal
        UNION ALL
        SELECT 7, format('CREATE POLICY %I ON %s AS %s FOR %s TO %s%s%s',
            policyname, {old}, permissive, cmd,
            (SELECT string_agg(quote_ident(role), ', ') FROM unnest(roles) role),
            ' USING (' || qual || ')', ' WITH CHECK (' || with_check || ')')
        FROM pg_policies, old_table
        WHERE tablename = relname AND quote_ident(schemaname) = relnamespace::regnamespace::text
        UNION ALL
        SELECT 8, format('ALTER TABLE %s %s ROW LEVEL SECURITY, %s ROW LEVEL SECURITY', {old},
            CASE WHEN relrowsecurity THEN 'ENABLE' ELSE 'DISABLE' END,
            CASE WHEN relforcerowsecurity THEN 'FORCE' ELSE 'NO FORCE' END)
        FROM old_table
        UNION ALL
        SELECT 9, format('ALTER TABLE %s OWNER TO %s', {old}, relowner::regrole) FROM old_table
        UNION ALL
        SELECT 10, format('GRANT %s %s ON %s TO %s%s', privilege_type, columns, {old},
            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
            CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
        FROM grants
    )
    SELECT statement FROM statements ORDER BY step
"""


@contextmanager
def _open_connection(storage: Storage) -> Iterator[Any]:
    metadata = QgsProviderRegistry.instance().providerMetadata(storage.provider)
    if metadata is None:
        raise create_write_error(storage, tr("QGIS does not know this kind of database"))
    try:
        yield metadata.createConnection(storage.uri, {})
    except (QgsProviderConnectionException, QgsException) as error:  # the latter in 3.22
        # The text before the server's message repeats the statement or the URI.
        _, separator, reason = str(error).partition("ERROR:")
        reason = re.split("HINT:|CONTEXT:", reason)[0]
        reason = " ".join(reason.split()) if separator else tr("the database cannot be reached")
        raise create_write_error(storage, reason) from error


def _execute_sql(storage: Storage, statement: str) -> list[list[Any]]:
    with _open_connection(storage) as connection:
        return connection.executeSql(statement)


def _quote_postgres_literal(text: str) -> str:
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


def _get_schema(storage: Storage) -> str:
    schema = QgsDataSourceUri(storage.uri).schema()
    if schema or storage.provider != "postgres":
        return schema
    return _execute_sql(storage, "SELECT current_schema()::text")[0][0]


def is_same_schema(output: Storage, other: Storage) -> bool:
    """Return whether two tables are in the same schema of the same database.

    PostgreSQL is queried, since different URIs can denote one database.
    """
    is_query = (other.table or "").startswith("(")
    if not is_query and _get_schema(output) != _get_schema(other):
        return False
    if output.provider != "postgres":
        return QgsDataSourceUri(output.uri).database() == QgsDataSourceUri(other.uri).database()
    identity = "SELECT extract(epoch FROM pg_postmaster_start_time()) || current_database()"
    return _execute_sql(output, identity) == _execute_sql(other, identity)


class PostgisTable(StagedLayer):
    """A PostGIS table, replaced with its indexes, constraints, triggers and privileges."""

    staged_provider = "postgres"

    def __init__(self, storage: Storage, context: QgsProcessingContext) -> None:
        super().__init__(storage)
        self._store = context.temporaryLayerStore()
        self._rollback_statements: list[str] = []
        self._schema = _get_schema(storage)
        if not 0 < len(self.table.encode()) <= _MAX_NAME_BYTES:
            raise create_write_error(storage, tr("a table's name takes 1 to 63 characters"))
        # A view would follow the renamed old table. The trial also checks the privileges.
        trial = _TRIAL_DROP.format(table=self._qualify_name(self.table))
        _execute_sql(storage, f"{_SET_LOCK_TIMEOUT_SQL}DO {_quote_postgres_literal(trial)}")
        if unsupported := self._query_catalog(UNSUPPORTED_OBJECTS):
            reason = tr("replacing it would lose: {objects}", objects=", ".join(unsupported))
            raise create_write_error(storage, reason)
        uri = QgsDataSourceUri(storage.uri)
        uri.setDataSource(
            self._schema, self.staging_table, uri.geometryColumn(), "", uri.keyColumn()
        )
        self.sink_uri = f"postgis:{uri.uri(False)}"

    def _qualify_name(self, table: str) -> str:
        return f"{quote_identifier(self._schema)}.{quote_identifier(table)}"

    def _query_catalog(self, query: str) -> list[str]:
        """Return the first column of `query`, with {old} and {new} set to the two table names."""
        names = {
            "old": self._qualify_name(self.table),
            "new": self._qualify_name(self.staging_table),
        }
        query = query.format(**{key: _quote_postgres_literal(name) for key, name in names.items()})
        return [row[0] for row in _execute_sql(self.storage, query)]

    def _run_transaction(self, statements: list[str]) -> None:
        _execute_sql(self.storage, _SET_LOCK_TIMEOUT_SQL + "; ".join(statements))

    def verify_layer(self, sink_source: str, row_count: int, metadata: LayerMetadata) -> str:
        self._store.removeMapLayer(sink_source)  # QGIS may have opened the staging table
        new = self._qualify_name(self.staging_table)
        actual_count = _execute_sql(self.storage, f"SELECT count(*) FROM {new}")[0][0]  # nosec B608
        self.check_row_count(actual_count, row_count)
        statements = self._query_catalog(REVOKE_DEFAULT_PRIVILEGES)
        self._run_transaction(
            [*statements, f"COMMENT ON TABLE {new} IS {_quote_postgres_literal(self.abstract)}"]
        )
        query = _GEOMETRY_COLUMN.format(table=_quote_postgres_literal(self.staging_table))
        geometry = next((column for (column,) in _execute_sql(self.storage, query)), "")
        uri = QgsDataSourceUri(self.storage.uri)
        uri.setDataSource(self._schema, self.staging_table, geometry)
        self.staged_source = uri.uri(False)
        uri.setTable(self.table)
        return uri.uri(False)

    def commit(self) -> None:
        """Exchange the tables and recreate the old one's objects, all in one transaction."""
        table = self._qualify_name(self.table)
        renames = [("TABLE", self.table, self.backup_table)]
        # Index names are unique in a schema, and the new table's indexes need them.
        indexes = self._query_catalog(INDEX_NAMES)
        renames += [("INDEX", name, f"{self.backup_table}_{n}") for n, name in enumerate(indexes)]
        statements = [self._format_rename(*rename) for rename in renames]
        statements.append(self._format_rename("TABLE", self.staging_table, self.table))
        self._run_transaction(statements + self._query_catalog(RECREATE_OBJECTS))
        self._rollback_statements = [
            f"DROP TABLE {table}",
            *(self._format_rename(kind, backup, name) for kind, name, backup in renames),
        ]

    def _format_rename(self, kind: str, name: str, new_name: str) -> str:
        source = self._qualify_name(name)
        return f"ALTER {kind} IF EXISTS {source} RENAME TO {quote_identifier(new_name)}"

    def rollback(self) -> None:
        try:
            if self._rollback_statements:
                self._run_transaction(self._rollback_statements)
        except BridgeRiskError as error:
            raise self.build_rollback_error() from error

    def cleanup(self) -> None:
        for table in (self.staging_table, self.backup_table):
            with suppress(BridgeRiskError):
                self._run_transaction([f"DROP TABLE IF EXISTS {self._qualify_name(table)}"])


class NewServerTable(StagedLayer):
    """A new table on a server where QGIS may be unable to rename, so nothing is replaced."""

    def __init__(self, storage: Storage, context: QgsProcessingContext) -> None:
        super().__init__(storage)
        self.sink_uri = f"{storage.provider}:{storage.uri}"
        self._store = context.temporaryLayerStore()
        self._is_committed = False
        with _open_connection(storage) as connection:
            if connection.tableExists(_get_schema(storage), storage.table):
                reason = tr("the table exists, and cannot be replaced safely")
                raise create_write_error(storage, reason)

    def verify_layer(self, sink_source: str, row_count: int, metadata: LayerMetadata) -> str:
        self._store.removeMapLayer(sink_source)
        layer = QgsVectorLayer(self.storage.uri, "", self.storage.provider)
        self.check_row_count(layer.featureCount(), row_count)
        self.staged_source = layer.source()
        self.staged_provider = self.storage.provider
        return self.staged_source

    def commit(self) -> None:
        self._is_committed = True

    def rollback(self) -> None:
        self._is_committed = False

    def cleanup(self) -> None:
        if not self._is_committed:
            with suppress(BridgeRiskError), _open_connection(self.storage) as connection:
                connection.dropVectorTable(_get_schema(self.storage), self.storage.table)

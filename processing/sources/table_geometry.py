"""Detects the coordinate columns and the CRS of a table, and builds its geometries."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsGeometry,
    QgsPointXY,
    QgsWkbTypes,
)

from ...model.common.messages import SetupRequiredError, tr
from ...model.io import coordinate_columns
from ...model.io.coordinate_columns import Columns, PositionColumns
from ...model.io.crs_suggestions import suggest_table_crs
from ...model.io.sheet_cells import RowChunk
from ...model.io.table import Table
from ...model.parsing import coordinates
from ...model.schema.tokenization import convert_to_text
from ..framework.geometry import compute_midpoint, create_wgs84_crs

_WKT = re.compile(
    r"\s*(?:SRID=(\d+);)?\s*((?:MULTI)?(?:POINT|LINESTRING|POLYGON)\b.*)", re.IGNORECASE | re.DOTALL
)


class TableGeometry:
    """Converts the rows of a table to geometries. `detect_table_geometry` creates it."""

    def __init__(
        self,
        headers: Sequence[str],
        sample: Columns,
        crs: QgsCoordinateReferenceSystem,
        columns: Sequence[int],
    ) -> None:
        self.crs = crs
        self.coordinate_columns = PositionColumns(headers, sample, self._is_projected, columns)
        pairs = self.coordinate_columns.pairs
        self.columns = pairs[0].columns if pairs else ()
        self.wkb_type = QgsWkbTypes.Type.Point if self.columns else QgsWkbTypes.Type.NoGeometry
        self.is_wkt = False

    def detect_format(
        self, table: Table, sample: Columns, has_selected_crs: bool, as_points: bool
    ) -> None:
        """Adopt the CRS that `table` declares, and the WKT type or axis order of `sample`."""
        if self.columns and (declared := self._find_declared_crs(table, sample)):
            self._apply_declared_crs(declared, is_selected=has_selected_crs)
            if not has_selected_crs and self._is_projected:
                self.coordinate_columns = PositionColumns(table.names, sample, True, self.columns)
        cells = sample[self.columns[0]] if len(self.columns) == 1 else ()
        matches = list(filter(None, map(_WKT.match, cells)))
        self.is_wkt = bool(matches)
        if matches:
            if matches[0][1] and not has_selected_crs:
                self.crs = QgsCoordinateReferenceSystem(f"EPSG:{matches[0][1]}")
            self._detect_wkt_type([match[2] for match in matches], as_points)
        elif self.columns:
            self.coordinate_columns.resolve_axis_order(self._get_valid_area())

    def _find_declared_crs(self, table: Table, sample: Columns) -> str:
        """Return the CRS that the coordinate headers name, else the one that a column names."""
        pair = self.coordinate_columns.pairs[0]
        declared = self.coordinate_columns.get_header_crs(pair)
        declared = declared or self._read_table_crs(table, sample)
        if declared == coordinate_columns.ROMA40:
            # From Greenwich, every Italian longitude is larger than any from Monte Mario.
            smaller = np.abs(pair.read_points(sample, projected=False)).min(axis=0)
            if 2 * (smaller < coordinates.ITALY[0]).sum() > np.isfinite(smaller).sum():
                return coordinate_columns.ROMA40_FROM_ROME
        return declared

    def _read_table_crs(self, table: Table, sample: Columns) -> str:
        """Return the CRS in a Datum column or a title, unless it describes other coordinates."""
        header = next(filter(coordinate_columns.is_crs_header, table.names), None)
        titles = (cells for number, cells in table.skipped_rows if table.is_above_header(number))
        declared = coordinate_columns.parse_crs_titles(chain.from_iterable(titles))
        if not (header or declared):
            return ""
        is_degrees, *others = (
            coordinates.are_degrees(pair.read_points(sample, projected=False)).any()
            for pair in self.coordinate_columns.pairs
        )
        if is_degrees and not all(others):
            return ""
        if header:
            values = map(convert_to_text, table.count_values(table.names.index(header)))
            declared = coordinate_columns.parse_crs_column(header, values) or declared
        crs = QgsCoordinateReferenceSystem(declared if declared.startswith("EPSG:") else "")
        return "" if is_degrees and crs.isValid() and not crs.isGeographic() else declared

    def _apply_declared_crs(self, identifier: str, is_selected: bool) -> None:
        """Adopt the CRS `identifier`. If the user has chosen a CRS, raise if the two conflict."""
        declared = QgsCoordinateReferenceSystem(identifier)
        if not is_selected:
            if not (identifier.startswith("EPSG:") and declared.isValid()):
                raise SetupRequiredError(
                    tr("QGIS does not know the coordinate system {crs}.", crs=identifier),
                    tr("Choose the right one in CRS of 'Import a table of bridges'."),
                )
            self.crs = declared
        elif identifier.startswith("EPSG:") and _has_ellipsoid_conflict(declared, self.crs):
            message = tr(
                "The table says that its coordinates are in {declared}, but {chosen} was chosen.",
                declared=declared.userFriendlyIdentifier(),
                chosen=self.crs.userFriendlyIdentifier(),
            )
            advice = tr("Choose a system on that datum, or correct the table.")
            raise SetupRequiredError(message, advice)

    @property
    def _is_projected(self) -> bool:
        return not self.crs.isGeographic()

    def _get_valid_area(self) -> coordinates.Area:
        """Return the CRS's bounds, buffered because zones are used beyond their edges."""
        if not self._is_projected:
            return coordinates.WORLD
        context = QgsCoordinateTransformContext()
        transform = QgsCoordinateTransform(create_wgs84_crs(), self.crs, context)
        try:
            box = transform.transformBoundingBox(self.crs.bounds())
        except QgsCsException:
            return coordinates.WORLD
        box.grow(min(box.width(), box.height()))
        return box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()

    def _detect_wkt_type(self, texts: list[str], as_points: bool) -> None:
        geometries = [item for item in map(QgsGeometry.fromWkt, texts) if not item.isEmpty()]
        corners = [(geometry.vertexAt(0).x(), geometry.vertexAt(0).y()) for geometry in geometries]
        coordinates.check_coordinate_units(np.array(corners).reshape(-1, 2).T, self._is_projected)
        kinds = {QgsWkbTypes.multiType(QgsWkbTypes.flatType(item.wkbType())) for item in geometries}
        if not as_points and len(kinds) == 1 and kinds != {QgsWkbTypes.Type.MultiPoint}:
            self.wkb_type = kinds.pop()

    def read(self, chunk: RowChunk) -> list[QgsGeometry | None]:
        """Return the geometry of each row of `chunk`, or None where it is invalid."""
        if self.is_wkt:
            return [self._parse_wkt(cell) for cell in chunk.columns[self.columns[0]]]
        points, _ = self.coordinate_columns.read_points(chunk.columns)
        return [
            QgsGeometry.fromPointXY(QgsPointXY(x, y)) if is_located else None
            for x, y, is_located in zip(*points.tolist(), np.isfinite(points[0]).tolist())
        ]

    def _parse_wkt(self, cell: str) -> QgsGeometry | None:
        match = _WKT.match(cell)
        geometry = QgsGeometry.fromWkt(match[2] if match else "")
        point = compute_midpoint(geometry)
        if point is None or not (point.x() or point.y()):
            return None
        if not self._is_projected and not coordinates.are_degrees(np.array([point.x(), point.y()])):
            return None
        if self.wkb_type == QgsWkbTypes.Type.Point:
            return QgsGeometry.fromPointXY(point)
        return next(iter(geometry.coerceToType(self.wkb_type)), None)


def detect_table_geometry(
    table: Table,
    crs: QgsCoordinateReferenceSystem | None = None,
    columns: Sequence[int] = (),
    as_points: bool = False,
) -> TableGeometry:
    """Detect the `crs` and the coordinate `columns` of `table`, where they are not given.

    With `as_points`, WKT lines and polygons become their midpoints.
    """
    sample = _read_sample(table)
    geometry = TableGeometry(table.names, sample, crs or create_wgs84_crs(), columns)
    try:
        geometry.detect_format(table, sample, crs is not None, as_points)
    except SetupRequiredError as error:
        codes = list_crs_suggestions(table, columns)
        if not codes or geometry.crs.authid() in codes:
            raise
        hint = tr("The values fit: {systems}.", systems=", ".join(codes))
        raise SetupRequiredError(f"{error.cause} {hint}", error.advice) from error
    return geometry


def list_crs_suggestions(table: Table, columns: Sequence[int]) -> list[str]:
    """Return the systems that fit the coordinates of `table`, or those in `columns`."""
    try:
        return suggest_table_crs(table.names, _read_sample(table), columns)
    except SetupRequiredError:  # the coordinate columns are ambiguous
        return []


def _read_sample(table: Table) -> Columns:
    first_chunk = next(table.iter_chunks(), None)
    return first_chunk.columns if first_chunk else [[""]] * len(table.names)


def _has_ellipsoid_conflict(
    declared: QgsCoordinateReferenceSystem, selected: QgsCoordinateReferenceSystem
) -> bool:
    """Return whether the two CRSs have different ellipsoids, treating GRS 80 as WGS 84."""
    ellipsoids = {crs.ellipsoidAcronym().replace("7019", "7030") for crs in (declared, selected)}
    is_comparable = declared.isValid() and all(name.startswith("EPSG:") for name in ellipsoids)
    return is_comparable and len(ellipsoids) > 1

"""The wizard pages that map columns to attributes and values to categories."""

from __future__ import annotations

from functools import partial
from html import escape
from itertools import islice

from qgis.PyQt.QtWidgets import QCheckBox

from ...model.common.messages import tr
from ...model.mapping.key_columns import get_role_label
from ...model.mapping.setup import COLUMN_ROLES
from ...model.mapping.units import get_unit_labels
from ...model.parsing.cell_formatting import NOT_RECORDED
from ...model.schema.attributes import ATTRIBUTES
from ...model.schema.display_labels import get_attribute_label, get_value_label
from .setup_review import (
    CODE,
    MAX_UNRECOGNISED_VALUES,
    NAME,
    UNUSED,
    InventorySnapshot,
    SetupReview,
    ValueEntry,
    assign_column_role,
    assign_unit,
    assign_value_meaning,
    map_column_roles,
)
from .widgets import (
    CodeComboBox,
    ReadOnlyTable,
    SetupPage,
    create_value_box,
    format_cell_value,
    get_meaning_labels,
)
from .wizard_session import WizardSession

_SAMPLED_ROWS = 500
_MAX_SAMPLES = 8
_MAX_NOTICES = 4
_HEADER, _ROLE, _UNIT, _MEANING = 0, 2, 3, 3  # column indices


class ColumnsPage(SetupPage):
    """Assigns a role and a unit to each column."""

    def __init__(self, session: WizardSession) -> None:
        instructions = tr(
            "Say what each column is. Those in doubt come first, then those that were not "
            "recognised. Leave the ones that do not matter as they are."
        )
        super().__init__(session, tr("Columns"), instructions)
        labels = [tr("Column"), tr("Sample values"), tr("What it is"), tr("Unit")]
        self.table = ReadOnlyTable(labels, (19, 36, 28, 17))
        self.body.addWidget(self.table)
        self._headers: list[str] = []

    def initializePage(self) -> None:
        """Sort the rows once, so that editing a row does not move it."""
        snapshot = self.session.snapshot
        review = self.session.review
        if snapshot is None or review is None:
            return
        errors = _collect_column_errors(review)
        coordinates = self.session.get_resolved_setup().table.coordinates
        column_roles = map_column_roles(review.setup, snapshot.cells)

        def get_sort_key(header: str) -> tuple[bool, ...]:
            is_known = column_roles[header] != UNUSED or header in coordinates
            return header not in errors, header not in review.remarks, is_known

        self._headers = sorted(snapshot.cells, key=get_sort_key)
        for column, on_selected in ((_ROLE, self._set_role), (_UNIT, self._set_unit)):
            boxes = [CodeComboBox(partial(on_selected, header)) for header in self._headers]
            self.table.set_column_widgets(column, boxes)
        super().initializePage()

    def isComplete(self) -> bool:
        review = self.session.review
        return super().isComplete() and review is not None and not _collect_column_errors(review)

    def _set_role(self, header: str, role: str) -> None:
        previous_header = self.session.get_resolved_setup().get_headers().get(role, "")
        self.session.apply_setup(
            assign_column_role(self.session.setup, header, role, previous_header)
        )

    def _set_unit(self, header: str, unit: str) -> None:
        attribute = self.table.cellWidget(self._headers.index(header), _ROLE).currentData()
        if attribute in ATTRIBUTES:
            self.session.apply_setup(assign_unit(self.session.setup, attribute, header, unit))

    def show_review(self, snapshot: InventorySnapshot, review: SetupReview) -> None:
        errors = _collect_column_errors(review)
        coordinates = self.session.get_resolved_setup().table.coordinates
        roles = {CODE: tr("Bridge code"), NAME: tr("Bridge name")}
        roles.update({role: get_role_label(role) for role in COLUMN_ROLES})
        roles.update({name: get_attribute_label(name) for name in ATTRIBUTES})
        column_roles = map_column_roles(review.setup, snapshot.cells)
        for row, header in enumerate(self._headers):
            is_highlighted = header in errors or header in review.remarks
            texts = map(format_cell_value, snapshot.cells.get(header, [])[:_SAMPLED_ROWS])
            samples = islice(dict.fromkeys(filter(None, texts)), _MAX_SAMPLES)
            self.table.set_cell_texts(row, (header, " · ".join(samples)), is_highlighted)
            # The notice shows at most _MAX_NOTICES messages.
            if message := errors.get(header) or review.remarks.get(header):
                self.table.item(row, _HEADER).setToolTip(f"<p>{escape(message)}</p>")
            unused_label = tr("Position") if header in coordinates else tr("(not used)")
            options = {UNUSED: unused_label, **roles}
            role = column_roles.get(header, UNUSED)
            if header in review.ambiguities:
                options = {"": tr("Choose…"), **options}
                role = ""
            self.table.cellWidget(row, _ROLE).set_options(options, role)
            self._show_unit(row, role, review)
        missing_message = tr(
            "The setup names what the inventory no longer has: {names}.",
            names=", ".join(self.session.missing_columns),
        )
        notices = list(dict.fromkeys((*errors.values(), *review.remarks.values())))
        self.notice.show_messages(
            missing_message if self.session.missing_columns else "", *notices[:_MAX_NOTICES]
        )

    def _show_unit(self, row: int, role: str, review: SetupReview) -> None:
        units = get_unit_labels(ATTRIBUTES[role]) if role in ATTRIBUTES else {}
        combo_box = self.table.cellWidget(row, _UNIT)
        combo_box.setEnabled(len(units) > 1)
        if role in review.errors and units:
            combo_box.set_options({"": tr("Choose…"), **units}, review.setup.sources[role].unit)
        else:
            combo_box.set_options(units, review.units.get(role) or next(iter(units), ""))


def _collect_column_errors(review: SetupReview) -> dict[str, str]:
    """Return the ambiguities and errors in `review` that would fail a run, by header."""
    columns = review.setup.get_headers()
    attribute_errors = {
        columns[name]: cause for name, cause in review.errors.items() if name in columns
    }
    return {**review.ambiguities, **attribute_errors}


class ValuesPage(SetupPage):
    """Assigns a meaning to each unrecognised value."""

    def __init__(self, session: WizardSession) -> None:
        instructions = tr(
            "Say what these values mean. Any that you leave stays unknown, and is named in the "
            "bridge's notes."
        )
        super().__init__(session, tr("Words"), instructions)
        labels = [tr("Attribute"), tr("Value"), tr("Bridges"), tr("Means")]
        self.table = ReadOnlyTable(labels, (25, 29, 8, 38))
        self.show_all = QCheckBox(tr("Also show the words that were understood"))
        self.show_all.toggled.connect(self.initializePage)
        self.body.addWidget(self.table)
        self.body.addWidget(self.show_all)
        self._entries: list[ValueEntry] = []

    def initializePage(self) -> None:
        """Create the rows once, so that resolving a value does not remove its row."""
        review = self.session.review
        names = list(ATTRIBUTES)
        self._entries = sorted(
            (
                entry
                for entry in (review.value_entries if review else [])
                if self.show_all.isChecked() or not entry.recognised_as
            ),
            key=lambda entry: (
                bool(entry.recognised_as),
                names.index(entry.attribute),
                -entry.bridge_count,
            ),
        )
        boxes = [
            create_value_box(entry.attribute, partial(self._set_meaning, entry))
            for entry in self._entries
        ]
        self.table.set_column_widgets(_MEANING, boxes)
        super().initializePage()

    def isComplete(self) -> bool:
        return super().isComplete() and not self._list_errors()

    def _list_errors(self) -> list[str]:
        review = self.session.review
        if review is None:
            return []
        return [
            cause for name, cause in review.errors.items() if name in review.setup.get_headers()
        ]

    def _set_meaning(self, entry: ValueEntry, meaning: str) -> None:
        self.session.apply_setup(
            assign_value_meaning(self.session.setup, entry.attribute, entry.value, meaning)
        )

    def show_review(self, snapshot: InventorySnapshot, review: SetupReview) -> None:
        for row, entry in enumerate(self._entries):
            meaning = self.session.setup.value_map.get(entry.attribute, {}).get(entry.value, "")
            texts = (get_attribute_label(entry.attribute), entry.value, str(entry.bridge_count))
            self.table.set_cell_texts(row, texts, not meaning and not entry.recognised_as)
            self.table.cellWidget(row, _MEANING).set_options(_list_meaning_options(entry), meaning)
        remarks = self._list_errors()
        if not self._entries:
            remarks.append(tr("Every value was understood."))
        if sum(not entry.recognised_as for entry in self._entries) >= MAX_UNRECOGNISED_VALUES:
            remarks.append(
                tr("Only the {count} most frequent are listed.", count=MAX_UNRECOGNISED_VALUES)
            )
        self.notice.show_messages(*remarks)


def _list_meaning_options(entry: ValueEntry) -> dict[str, str]:
    meaning_labels = get_meaning_labels(ATTRIBUTES[entry.attribute])
    if entry.attribute == "static_scheme":
        meaning_labels["Beams; continuous=No"] = tr("Simply supported beams")
        meaning_labels["Beams; continuous=Yes"] = tr("Continuous beams")
    options = {"": tr("(not understood)")}
    if entry.recognised_as:
        label = " / ".join(map(get_value_label, entry.recognised_as))
        options[""] = tr("{meaning} (as understood)", meaning=label)
    if entry.suggestion in meaning_labels:
        options[entry.suggestion] = tr(
            "{meaning} (suggested)", meaning=meaning_labels.pop(entry.suggestion)
        )
    return {**options, **meaning_labels, NOT_RECORDED: tr("Not recorded")}

"""Widgets that the wizard and the panel share, and the wizard's base page."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any

from qgis.PyQt.QtCore import Qt, QUrl
from qgis.PyQt.QtGui import QColor, QDesktopServices
from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
    QWizardPage,
)

from ...model.common.messages import format_number, tr
from ...model.schema.attribute_types import Attribute, Choice
from ...model.schema.attributes import ATTRIBUTES
from ...model.schema.display_labels import get_value_label
from ...model.schema.tokenization import convert_to_text
from .setup_review import InventorySnapshot, SetupReview
from .wizard_session import WizardSession

# Translucent, for both light and dark themes.
WARNING_COLOUR = QColor(255, 170, 0, 60)
_MAX_TOOLTIP_LENGTH = 1000


def create_label(text: str = "", is_bold: bool = False) -> QLabel:
    """Create a wrapping label whose text is never interpreted as HTML."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    label.setMinimumWidth(1)  # a long file name must not widen the dock
    if is_bold:
        label.setStyleSheet("font-weight: bold")
    return label


def set_optional_text(label: QLabel, text: str) -> None:
    label.setText(text)
    label.setVisible(bool(text))


def create_button(text: str, on_clicked: Callable[[], object]) -> QPushButton:
    button = QPushButton(text)
    button.clicked.connect(lambda: on_clicked())
    return button


def create_row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    return row


def create_scroll_area(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    return area


def open_path(path: str) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def create_column(parent: QWidget | None, *items: QWidget | QLayout) -> QVBoxLayout:
    """Lay out `items` from top to bottom, in `parent` if there is one."""
    layout = QVBoxLayout(parent)
    layout.setSpacing(4)
    for item in items:
        if isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def push_message(bar: Any, text: str, details: Sequence[str], level: Any) -> None:
    """Show `text` in the message `bar`. A message with `details` stays until it is closed."""
    details_html = "".join(f"<p>{escape(detail)}</p>" for detail in details)
    bar.pushMessage("Bridge Risk", escape(text), details_html, level, 0 if details else -1)


class CodeComboBox(QComboBox):
    """A combo box of labelled codes. `on_selected` is called only for user input."""

    def __init__(self, on_selected: Callable[[str], None], editable: bool = False) -> None:
        super().__init__()
        self._on_selected = on_selected
        self._options: Mapping[str, str] = {}
        self._current_code = ""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(25)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(12)
        self.activated.connect(self._on_activated)
        if editable:
            self.setEditable(True)
            self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            self.setCompleter(None)
            self.lineEdit().editingFinished.connect(self._on_editing_finished)

    def set_options(self, options: Mapping[str, str], current: str) -> None:
        """Set `options` (code to label) and select `current`, adding it if it is not listed."""
        options = {**options, current: options.get(current, current)}
        if self.isEditable() and self.lineEdit().isModified():
            return
        if options != self._options:
            self._options = options
            self.clear()
            for code, label in options.items():
                self.addItem(label, code)
            # A narrow box would clip its list too.
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0))
        self._current_code = current
        self.setCurrentIndex(self.findData(current))

    def _on_activated(self, index: int) -> None:
        self._select_code(self.itemData(index))

    def _on_editing_finished(self) -> None:
        if self.lineEdit().isModified():
            self.lineEdit().setModified(False)
            index = self.findText(self.currentText())
            self._select_code(self.itemData(index) if index >= 0 else self.currentText().strip())

    def _select_code(self, code: str) -> None:
        if code != self._current_code:
            self._current_code = code
            self._on_selected(code)

    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # scrolling the table must not change the selection


class NoticeLabel(QLabel):
    """A highlighted message, hidden when empty."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        colour = ", ".join(map(str, WARNING_COLOUR.getRgb()))
        self.setStyleSheet(f"QLabel {{ background: rgba({colour}); padding: 6px }}")
        self.hide()

    def show_messages(self, *messages: str) -> None:
        set_optional_text(self, "\n".join(dict.fromkeys(filter(None, messages))))


class SetupPage(QWizardPage):
    """A wizard page with instructions, a body, a notice and a status line."""

    def __init__(self, session: WizardSession, title: str, instructions: str) -> None:
        super().__init__()
        self.session = session
        self.setTitle(title)
        self.body = QVBoxLayout()
        self.notice = NoticeLabel()
        self.status = QLabel()
        self.status.setWordWrap(True)
        layout = create_column(
            self, create_label(instructions), self.body, self.notice, self.status
        )
        layout.setStretchFactor(self.body, 1)
        session.changed.connect(self._on_session_changed)

    def refresh(self) -> None:
        """Update the widgets from the session."""
        if self.session.snapshot and self.session.review:
            self.show_review(self.session.snapshot, self.session.review)
        else:
            self.notice.show_messages(self.session.error_message)

    def show_review(self, snapshot: InventorySnapshot, review: SetupReview) -> None:
        raise NotImplementedError

    def initializePage(self) -> None:
        self.refresh()
        self.status.setText(_format_status(self.session))

    def isComplete(self) -> bool:
        return self.session.review is not None and not self.session.is_busy

    def _on_session_changed(self) -> None:
        if self.wizard().currentPage() is self:
            if not self.session.is_busy:
                self.refresh()
            self.status.setText(_format_status(self.session))
            self.completeChanged.emit()


def _format_status(session: WizardSession) -> str:
    if session.is_busy:
        return tr("Reading…") + (f" {session.percent_read}%" if session.percent_read else "")
    if session.review is None or session.snapshot is None:
        return ""
    audit = session.review.audit
    ready = tr(
        "{ready} of {count} bridges are ready.", ready=audit.ready_count, count=audit.row_count
    )
    sentences = [f"<b>{ready}</b>"]
    if audit.ready_count < audit.row_count:
        if count := audit.missing_pga_count:
            sentences.append(tr("Without a PGA: {count}.", count=count))
        if count := audit.missing_structure_count:
            sentences.append(
                tr("Without span, span count, scheme or material: {count}.", count=count)
            )
    if not session.snapshot.is_complete:
        sentences.append(tr("These are the first ones only; all will be classified."))
    return " ".join(sentences)


class ReadOnlyTable(QTableWidget):
    """A non-editable table whose column widths are `percentages` of its width."""

    def __init__(self, labels: Sequence[str] = (), percentages: Sequence[int] = ()) -> None:
        super().__init__(0, len(labels))
        self._percentages = percentages
        self.setHorizontalHeaderLabels(labels)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def set_cell_texts(self, row: int, texts: Iterable[str], is_highlighted: bool = False) -> None:
        """Fill the first columns of `row`."""
        for column, text in enumerate(texts):
            item = QTableWidgetItem(" ".join(text.split()))
            item.setToolTip(f"<p>{escape(text[:_MAX_TOOLTIP_LENGTH])}</p>" if text else "")
            if is_highlighted:
                item.setBackground(WARNING_COLOUR)
            self.setItem(row, column, item)

    def set_column_widgets(self, column: int, widgets: Sequence[QWidget]) -> None:
        """Give the table a row for each of `widgets`."""
        self.setRowCount(len(widgets))
        for row, widget in enumerate(widgets):
            self.setCellWidget(row, column, widget)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        for column, percentage in enumerate(self._percentages):
            self.setColumnWidth(column, self.viewport().width() * percentage // 100)


def format_cell_value(value: object) -> str:
    return format_number(value, ".10g") if isinstance(value, float) else convert_to_text(value)


def create_value_box(attribute_name: str, on_selected: Callable[[str], None]) -> CodeComboBox:
    """Create a combo box for an attribute's values. A number may also be typed."""
    return CodeComboBox(on_selected, editable=not isinstance(ATTRIBUTES[attribute_name], Choice))


def get_meaning_labels(attribute: Attribute) -> dict[str, str]:
    """Return the labels of a Choice's categories, or of a Quantity's named bands, by code."""
    if isinstance(attribute, Choice):
        return {category: get_value_label(category) for category in attribute.categories}
    return {band: band.replace("<=", "≤ ").replace(">=", "≥ ") for band in attribute.words}

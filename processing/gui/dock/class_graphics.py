"""The icon of a class, and the bar of a bridge's probabilities."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPixmap
from qgis.PyQt.QtWidgets import QWidget

from ....model.schema.attribute_types import CLASSES
from ....model.schema.display_labels import CLASS_COLOURS, format_probability, get_value_label

_FIRST_DARK_LEVEL = 3
_OUTLINE_COLOUR = "#808080"  # visible in light and dark themes


def create_class_icon(level: int) -> QIcon:
    pixmap = QPixmap(14, 14)
    pixmap.fill(QColor(_OUTLINE_COLOUR))
    painter = QPainter(pixmap)
    painter.fillRect(1, 1, 12, 12, QColor(CLASS_COLOURS[level]))
    painter.end()
    return QIcon(pixmap)


def format_probabilities(probabilities: NDArray[np.float64]) -> list[str]:
    """Format each of the (5,) `probabilities` with its class, or as "" if it is zero."""
    return [
        f"{get_value_label(code)} {format_probability(probability)}" if probability > 1e-9 else ""
        for code, probability in zip(CLASSES, probabilities.tolist())
    ]


class ProbabilityBar(QWidget):
    """A stacked bar of the five classes, from L to H."""

    def __init__(self) -> None:
        super().__init__()
        self.probabilities = np.zeros(len(CLASSES))
        self.setFixedHeight(self.fontMetrics().height() + 2)

    def set_probabilities(self, probabilities: NDArray[np.float64]) -> None:
        self.probabilities = np.nan_to_num(probabilities)
        self.setToolTip("\n".join(filter(None, format_probabilities(self.probabilities))))
        self.setAccessibleName(self.toolTip())
        self.update()

    def paintEvent(self, event: Any) -> None:
        painter = QPainter(self)
        left = 0.0
        for level, text in enumerate(format_probabilities(self.probabilities)):
            box = QRectF(left, 0, self.probabilities[level] * (self.width() - 1), self.height() - 1)
            left = box.right()
            painter.fillRect(box, QColor(CLASS_COLOURS[level]))
            painter.setPen(QColor(_OUTLINE_COLOUR))
            painter.drawRect(box)
            painter.setPen(QColor("white" if level >= _FIRST_DARK_LEVEL else "black"))
            for candidate in (text, text.rpartition(" ")[2]):
                if self.fontMetrics().horizontalAdvance(candidate) + 2 < box.width():
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, candidate)
                    break
        painter.end()

"""The dock panel in the QGIS desktop, run by test_panel.py."""

import faulthandler
import gc
import os
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

import pyplugin_installer
import qgis.utils
from qgis.core import QgsApplication, QgsProject, QgsRectangle, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, QPoint, Qt, QTimer, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QDockWidget

OUTPUT_DIRECTORY = Path(os.environ["TOUR_DIRECTORY"])
iface = qgis.utils.iface
project = QgsProject.instance()


def wait_until(predicate, timeout=90):
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline and not predicate():
        QTest.qWait(10)
    assert predicate()


def get_panel():
    return qgis.utils.plugins["bridge_risk"].panel


def wait_until_idle():
    session = get_panel().session
    wait_until(lambda: session.run is None and (session.snapshot or session.layer is None))
    wait_until(lambda: not QgsApplication.taskManager().countActiveTasks())
    assert not session.run_error, session.run_error


def start_update():
    panel = get_panel()
    panel.start_page.update_button.click()
    wait_until(lambda: panel.session.run.progress() > 0)


def read_group_counts():
    groups = get_panel().overview_page.groups
    items = map(groups.topLevelItem, range(groups.topLevelItemCount()))
    return {item.text(0): int(item.text(1)) for item in items}


def load_sample():
    pyplugin_installer.instance().installFromZipFile(str(OUTPUT_DIRECTORY / "bridge_risk.zip"))
    get_panel().action.trigger()
    get_panel().start_page.sample_button.click()
    wait_until_idle()
    (layer,) = project.mapLayers().values()
    expected = Counter(feature["top_class"] for feature in layer.getFeatures())
    counts = read_group_counts()
    assert (counts["High"], counts["Medium"]) == (expected["H"], expected["M"])
    assert not get_panel().notice.text()
    return layer


def click_bridge_on_map(layer):
    feature = next(layer.getFeatures("cer_source = 'estimated' AND defect_level IS NULL"))
    canvas = iface.mapCanvas()
    point = canvas.mapSettings().layerToMapCoordinates(layer, feature.geometry().asPoint())
    canvas.setExtent(QgsRectangle(point, point).buffered(canvas.extent().width() / 1000))
    pixel = canvas.getCoordinateTransform().transform(point)
    position = QPoint(round(pixel.x()), round(pixel.y()))
    QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=position)
    page = get_panel().bridge_page
    assert page.isVisible() and feature["name"] in page.title.text()
    assert "Vulnerability" in page.reasons.toPlainText()
    page.tabs.setCurrentIndex(3)
    box = page.combo_boxes["defect_level"]
    box.activated.emit(box.findData("H"))
    assert page.rows["cer"].scenario_bar.probabilities[-1] > feature["cer_p_h"]
    assert not layer.isEditable()
    print_sheet(page)
    return feature


def print_sheet(page):
    class UrlHandler(QObject):
        @pyqtSlot(QUrl)
        def open_url(self, url):
            paths.append(Path(url.toLocalFile()))

    paths, handler = [], UrlHandler()
    QDesktopServices.setUrlHandler("file", handler.open_url)
    page.print_button.click()
    assert not paths  # the click returns before the sheet is printed
    wait_until(lambda: paths)
    QDesktopServices.unsetUrlHandler("file")
    assert paths[0].read_bytes().startswith(b"%PDF")


def switch_style(layer):
    box = get_panel().styles
    box.activated.emit(box.findData("Due dates"))
    assert layer.styleManager().currentStyle() == "Due dates"
    layer.styleManager().setCurrentStyle("Class")
    assert box.currentText() == "Class"


def make_field_kit():
    directory, log = get_panel().session.make_field_kit()
    assert not log.errors
    visits = QgsVectorLayer(f"{directory}/inspections.gpkg|layername=inspections")
    assert visits.featureCount() == 40  # the sample's budget


def edit_bridge(layer, feature):
    panel = get_panel()
    layer.startEditing()
    layer.changeAttributeValue(feature.id(), layer.fields().indexOf("pga"), 0.01)
    wait_until(lambda: "Out of date" in panel.bridge_page.notice.text())
    assert "unsaved edits" in panel.notice.text()
    assert not panel.bridge_page.print_button.isEnabled()
    layer.deleteFeature(feature.id() + 1)
    assert layer.commitChanges()
    wait_until_idle()
    assert read_group_counts()["Out of date"] == 1 and "Out of date" in panel.notice.text()
    assert "599 bridges" in panel.overview_page.summary.text()


def close_project_during_update():
    panel = get_panel()
    panel.start_page.numbers["BUDGET"].setValue(12)
    assert "inputs have changed" in panel.notice.text()
    assert project.write(str(OUTPUT_DIRECTORY / "panel.qgz"))
    start_update()
    project.clear()
    wait_until_idle()
    assert not project.mapLayers() and not panel.start_page.update_button.isEnabled()
    assert project.read(str(OUTPUT_DIRECTORY / "panel.qgz"))
    assert panel.start_page.numbers["BUDGET"].value() == 12
    assert "inputs have changed" in panel.notice.text()


def remove_layer_during_read():
    wait_until(QgsApplication.taskManager().countActiveTasks)
    project.removeAllMapLayers()
    gc.collect()
    wait_until_idle()
    assert read_group_counts() == {}


def reload_plugin_during_update():
    directory = Path(get_panel().session.inputs.parameters["OUTPUT_DIRECTORY"])
    entries = sorted(directory.iterdir())
    start_update()
    assert qgis.utils.unloadPlugin("bridge_risk")
    gc.collect()
    assert qgis.utils.loadPlugin("bridge_risk") and qgis.utils.startPlugin("bridge_risk")
    wait_until_idle()
    assert len(iface.mainWindow().findChildren(QDockWidget, "BridgeRiskPanel")) == 1
    assert sorted(directory.iterdir()) == entries
    assert get_panel().start_page.numbers["BUDGET"].value() == 12


def exit_tour(errors):
    (OUTPUT_DIRECTORY / "errors").write_text(errors)
    os._exit(0)


def run_tour():
    faulthandler.enable(sys.__stderr__)
    faulthandler.dump_traceback_later(180, exit=True, file=sys.__stderr__)
    layer = load_sample()
    switch_style(layer)
    make_field_kit()
    edit_bridge(layer, click_bridge_on_map(layer))
    close_project_during_update()
    remove_layer_during_read()
    reload_plugin_during_update()
    exit_tour("")


sys.excepthook = lambda *error: exit_tour("".join(traceback.format_exception(*error)))
QTimer.singleShot(500, run_tour)

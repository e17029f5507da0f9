"""Import of this checkout as `bridge_risk`, and a headless QGIS, for tests and scripts.

QGIS is imported inside functions, so that `load_package` works without it.
"""

from __future__ import annotations

import atexit
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
# Disables the news feed and the plugin update check.
_OFFLINE_SETTINGS = r"""
[core]
NewsFeed\httpsfeedqgisorg\disabled=true
[app]
news-feed\items\httpsfeedqgisorg\disabled=true
plugin_installer\checkOnStart=false
[plugin-manager]
automatically-check-for-updates=false
"""


def load_package() -> None:
    """Import this checkout as the package `bridge_risk`."""
    # With ROOT on sys.path, this plugin's processing/ would shadow QGIS's.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ROOT]
    spec = importlib.util.spec_from_file_location("bridge_risk", ROOT / "__init__.py")
    if spec and spec.loader and "bridge_risk" not in sys.modules:
        sys.modules["bridge_risk"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["bridge_risk"])


def get_data_directory() -> Path:
    """Return the directory in BRIDGE_RISK_DATA, or exit if the variable is unset."""
    if not os.environ.get("BRIDGE_RISK_DATA"):
        sys.exit("Set BRIDGE_RISK_DATA to the directory of the benchmark data.")
    return Path(os.environ["BRIDGE_RISK_DATA"]).resolve()


@lru_cache(maxsize=1)
def start_qgis() -> tuple[Any, Any]:
    """Start QGIS with a temporary profile, and return the application and the plugin.

    The cache keeps both from being garbage-collected.
    """
    load_package()
    profile = tempfile.mkdtemp(prefix="bridge_risk_profile_")
    atexit.register(shutil.rmtree, profile, ignore_errors=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["QGIS_CUSTOM_CONFIG_PATH"] = profile
    from qgis.core import QgsApplication, QgsCoordinateTransform

    application = QgsApplication([], True)
    application.initQgis()
    # As exitQgis does: a transform that a task cached would be destroyed after PROJ, and crash.
    atexit.register(QgsCoordinateTransform.invalidateCache)
    sys.path.append(str(Path(application.pkgDataPath()) / "python" / "plugins"))
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = sys.modules["bridge_risk"].classFactory(None)
    plugin.initProcessing()
    return application, plugin


def run(algorithm: str, feedback: Any = None, **parameters: Any) -> dict[str, Any]:
    """Call `processing.run`. An `algorithm` id without a provider refers to `bridgerisk`."""
    start_qgis()
    import processing

    values = {
        name: str(value) if isinstance(value, Path) else value for name, value in parameters.items()
    }
    return processing.run(
        algorithm if ":" in algorithm else f"bridgerisk:{algorithm}", values, feedback=feedback
    )


def install_plugin(profiles: Path, archive: Path | None = None) -> dict[str, str]:
    """Install `archive`, or a link to this checkout, in a new profile under `profiles`.

    Return the environment variables that select the profile.
    """
    profile = profiles / "profiles" / "default"
    plugins = profile / "python" / "plugins"
    plugins.mkdir(parents=True)
    if archive:
        shutil.unpack_archive(archive, plugins)
    else:
        (plugins / "bridge_risk").symlink_to(ROOT)
    (profile / "QGIS").mkdir()
    (profile / "QGIS" / "QGIS3.ini").write_text(
        "[PythonPlugins]\nbridge_risk=true\nprocessing=true\n"
    )
    return {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": str(profiles), "QT_QPA_PLATFORM": "offscreen"}


def find_executable(name: str) -> str | None:
    """Return the path of the QGIS executable `name`, or None.

    Prefer `name`.bin, because Debian 12's `qgis_process` launcher always fails.
    """
    from qgis.core import QgsApplication

    directory = Path(QgsApplication.prefixPath()) / "bin"
    return shutil.which(f"{name}.bin", path=directory) or shutil.which(name, path=directory)


def run_desktop_script(
    profiles: Path, script: Path, language: str = "en", timeout: int = 200, **variables: str
) -> subprocess.CompletedProcess[str]:
    """Run `script` in the desktop under Xvfb, with new settings. The script must exit QGIS."""
    settings = profiles / "profiles/default/QGIS/QGIS3.ini"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(_OFFLINE_SETTINGS)
    environment = {**os.environ, **variables, "QT_QPA_PLATFORM": "xcb"}
    environment.pop("QGIS_CUSTOM_CONFIG_PATH")
    command = [
        *(
            "xvfb-run",
            "-a",
            "-s",
            "-screen 0 1400x900x24",
            "timeout",
            str(timeout),
            str(find_executable("qgis")),
        ),
        *(
            "--nologo",
            "--noversioncheck",
            "--lang",
            language,
            "--profiles-path",
            str(profiles),
            "--code",
            str(script),
        ),
    ]
    return subprocess.run(command, env=environment, cwd=profiles, capture_output=True, text=True)

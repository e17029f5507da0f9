"""The public API of Bridge Risk, which needs no QGIS. See docs/python.md."""

from __future__ import annotations

from importlib import import_module
from typing import Any

# Lazy exports: the plugin imports this package at startup, and scikit-learn is optional.
_LAZY_EXPORT_MODULES = {
    **dict.fromkeys(("classify", "train", "search", "evaluate", "from_mlp", "encode"), ".api"),
    **dict.fromkeys(("forecast_risk", "plan_works"), ".ageing_api"),
    **dict.fromkeys(("save", "load"), ".inference.model_file"),
    "BridgeRiskClassifier": ".estimator",
    "BridgeRiskError": ".common.messages",
    "Model": ".inference.classifier",
    "Setup": ".mapping.setup",
    "Progress": ".common.progress",
}
__all__ = [name for name, module in _LAZY_EXPORT_MODULES.items() if module != ".estimator"]


def __getattr__(name: str) -> Any:
    if name not in _LAZY_EXPORT_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY_EXPORT_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_LAZY_EXPORT_MODULES]

"""The tabs of a classified layer's attribute form, from the groups of the field registry."""

from collections.abc import Iterable, Sequence

from ..common.messages import tr
from . import field_registry as registry
from .result_fields import PROBABILITY_FIELDS
from .risks import FORECAST_PREFIX, RISKS

FormTab = dict[str, list[str]]  # field names by group title, which is "" outside a group

_PROBABILITIES = PROBABILITY_FIELDS[::-1]
_CLASS_DETAILS = ("source", "upper", "audit", "notes")


def build_form_tabs(names: Sequence[str]) -> dict[str, FormTab]:
    """Return the tabs by title, with each of `names` that is not internal once.

    The result is empty for a layer without results.
    """
    prefixes = registry.list_result_prefixes(names)
    if not prefixes:
        return {}
    prefixes.sort(key=lambda prefix: (prefix != RISKS["highest"].prefix, prefix == FORECAST_PREFIX))
    current = [prefix for prefix in prefixes if prefix != FORECAST_PREFIX]
    specs = registry.collect_field_specs(names)
    remaining = {name: None for name in names if not (name in specs and specs[name].is_internal)}

    def take_fields(candidates: Iterable[str]) -> list[str]:
        return [name for name in candidates if remaining.pop(name, True) is None]

    def take_results(suffixes: Iterable[str], selected: Sequence[str] = current) -> list[str]:
        return take_fields(f"{prefix}_{suffix}" for prefix in selected for suffix in suffixes)

    def group_results(suffixes: Sequence[str], selected: Sequence[str] = current) -> FormTab:
        return {
            registry.get_prefix_label(prefix): take_results(suffixes, [prefix])
            for prefix in selected
        }

    classes = take_results(["class"])
    forecast = group_results(["class", *_PROBABILITIES, *_CLASS_DETAILS], [FORECAST_PREFIX])
    inspection_fields = [*registry.INSPECTION_FIELDS, *registry.DETAIL_FIELDS]
    result_names = specs.keys() - registry.BRIDGE_FIELDS.keys()
    tabs = {
        tr("Classes"): {"": classes, **group_results([*_PROBABILITIES, *_CLASS_DETAILS])},
        tr("Reasons"): group_results(
            ["why", *registry.EXPLANATION_FIELDS, "was", "cause", "change"]
        ),
        tr("Visits"): {
            "": take_fields(registry.SCHEDULE_FIELDS),
            **group_results(list(registry.PLAN_FIELDS)),
            tr("Inspections"): take_fields(inspection_fields),
        },
        tr("Works and outlook"): {"": take_fields(registry.WORKS_FIELDS), **forecast},
        tr("Bridge"): {"": take_fields(name for name in names if name not in result_names)},
        tr("Other results"): {"": list(remaining)},
    }
    tabs = {
        title: {label: fields for label, fields in tab.items() if fields}
        for title, tab in tabs.items()
    }
    return {title: tab for title, tab in tabs.items() if tab}

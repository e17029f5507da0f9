"""The registry of output fields: the type, alias, precision and value labels of each.

Declare a new field once, in the group of the tool that writes it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from ..common.messages import tr, translatable
from .attribute_types import CLASSES, NO_YES
from .attributes import ATTRIBUTES, PGA
from .display_labels import VALUE_LABELS, get_attribute_label, get_value_label
from .result_fields import CLASS_SUFFIXES, CONFLICT, SUPERSEDED
from .risks import FORECAST_PREFIX, find_risk_by_prefix


@dataclass(frozen=True)
class FieldSpec:
    """The declaration of one field. `alias` and `value_labels` are untranslated."""

    type: type
    alias: str
    value_labels: Mapping[str, str] = field(default_factory=dict)  # by stored code
    decimals: int | None = None  # of the stored value; None keeps full precision
    class_code: str = ""  # its label replaces {level} in `alias`
    is_probability: bool = False  # the form displays it as a percentage
    is_internal: bool = False  # the form hides it
    is_multiline: bool = False

    def get_alias(self) -> str:
        """Return the translated alias."""
        if self.class_code:
            return tr(self.alias, level=get_value_label(self.class_code))
        return tr(self.alias)

    def get_value_labels(self) -> dict[str, str]:
        """Return the translated label of each stored code."""
        return {code: tr(label) for code, label in self.value_labels.items()}


FieldGroup = dict[str, FieldSpec]  # by name, in output order


def _declare_per_class(
    stem: str, field_type: type, alias: str, decimals: int | None = None
) -> FieldGroup:
    """Declare one field for each class, from `stem`_l to `stem`_h."""
    return {
        f"{stem}_{suffix}": FieldSpec(
            field_type, alias, decimals=decimals, class_code=code, is_probability=stem == "p"
        )
        for suffix, code in zip(CLASS_SUFFIXES, CLASSES, strict=True)
    }


_CLASS_LABELS = {code: VALUE_LABELS[code] for code in CLASSES}
_ANSWER_LABELS = {code: VALUE_LABELS[code] for code in reversed(NO_YES)}
_ATTRIBUTE_LABELS = {name: attribute.label for name, attribute in ATTRIBUTES.items()}
_SOURCE_LABELS = {
    "recorded": translatable("recorded"),
    "tables": translatable("from the tables"),
    "estimated": translatable("estimated"),
}
_AUDIT_LABELS = {
    CONFLICT: translatable("Recorded, but impossible under its own facts"),
    SUPERSEDED: translatable("Record superseded by a newer finding"),
}
_PLAN_LABELS = {
    "required": translatable("Inspect: must be included"),
    "risk": translatable("Inspect: highest risk"),
    "random": translatable("Inspect: drawn at random"),
    "overdue": translatable("Inspect: overdue"),
    "due": translatable("Inspect: due"),
    "special": translatable("Inspect: special inspection"),
    "unfunded": translatable("Due, but beyond the budget"),
    "attention": translatable("Needs attention"),
    "later": translatable("Later"),
    "recorded": translatable("Recorded by the owner"),
    "inspected": translatable("Already inspected"),
    "repeated": translatable("Repeated row"),
}
ACTION_LABELS = {
    "repair": translatable("Repair"),
    "rehabilitate": translatable("Rehabilitate"),
    "retrofit": translatable("Retrofit"),
    "replace": translatable("Replace"),
}
_WORKS_LABELS = {
    "funded": translatable("Funded"),
    "unfunded_h": translatable("Unfunded in class H"),
    "inspect": translatable("Inspect first"),
    "attention": translatable("Needs attention"),
    "excluded": translatable("Excluded"),
    "unfunded": translatable("No works"),
    "uninspected": translatable("Not inspected"),
    "repeated": translatable("Repeated row"),
}
_SPOT_LABELS = {
    "hot": translatable("Hot spot: above the mean"),
    "cold": translatable("Cold spot: below the mean"),
    "neither": translatable("Neither"),
}
_DUE_STATE_LABELS = {
    "overdue": translatable("Overdue"),
    "due": translatable("Due within a year"),
    "later": translatable("Due later"),
    "never": translatable("Never inspected"),
    "undated": translatable("Inspected, date unknown"),
    "no_class": translatable("Inspected, but has no class"),
}
_PROBLEM_LABELS = {
    "no_code": translatable("No code"),
    "unmatched_code": translatable("Code not in the census"),
    "ambiguous_code": translatable("Code of more than one bridge"),
    "contradicted_code": translatable("Code contradicted by the name or owner"),
    "not_visited": translatable("Not visited yet"),
    "missing_date": translatable("No date"),
    "unreadable_date": translatable("Date not understood"),
    "future_date": translatable("Date in the future"),
    "vague_date": translatable("Date without a certain day"),
    "unreadable_value": translatable("Value not understood"),
    "unread_finding": translatable("Finding in a column that is not read"),
    "disagreement": translatable("Disagreement on one day"),
    "unknown_order": translatable("Values in unknown order"),
    "edited_value": translatable("Value edited since the last merge"),
    "doubtful_defect": translatable("Defect not fully recorded"),
    "below_proposal": translatable("Engineer's level below the proposed one"),
    "missing_photo": translatable("Photograph not found"),
}
_DEFECT_STATE_LABELS = {
    "present": translatable("Present"),
    "unconfirmed": translatable("To confirm"),
    "repaired": translatable("Repaired"),
    "NP": translatable("Not present (NP)"),
    "NR": translatable("Not detectable (NR)"),
    "NA": translatable("Not applicable (NA)"),
    "uncertain": translatable("Uncertain"),
}

# Fields named after a risk's prefix, as in cer_class.

CLASS_FIELDS = {
    "class": FieldSpec(str, translatable("class"), _CLASS_LABELS),
    "level": FieldSpec(int, translatable("level, 1 to 5"), is_internal=True),
    **_declare_per_class("p", float, translatable("probability of {level}")),
    "conf": FieldSpec(float, translatable("probability of the class"), is_internal=True),
    "score": FieldSpec(float, translatable("expected level"), is_internal=True),
    "upper": FieldSpec(str, translatable("cautious class"), _CLASS_LABELS),
    "source": FieldSpec(str, translatable("origin of the class"), _SOURCE_LABELS),
    "notes": FieldSpec(str, translatable("notes"), is_multiline=True),
}
# Layers of version 0.1 lack these.
CHECK_FIELDS = {
    "audit": FieldSpec(str, translatable("check of the recorded class"), _AUDIT_LABELS),
    "stamp": FieldSpec(int, translatable("checksum of the inputs"), is_internal=True),
}
EXPLANATION_FIELDS = {
    "hazard": FieldSpec(str, translatable("hazard"), _CLASS_LABELS),
    "vulner": FieldSpec(str, translatable("vulnerability"), _CLASS_LABELS),
    "expos": FieldSpec(str, translatable("exposure"), _CLASS_LABELS),
    "best": FieldSpec(str, translatable("best possible class"), _CLASS_LABELS),
    "worst": FieldSpec(str, translatable("worst possible class"), _CLASS_LABELS),
    "ask": FieldSpec(str, translatable("to find out first"), _ATTRIBUTE_LABELS),
    "desk": FieldSpec(str, translatable("to find out from the desk"), _ATTRIBUTE_LABELS),
    "why": FieldSpec(str, translatable("reasons"), is_multiline=True),
    "effect": FieldSpec(str, translatable("effects of the attributes")),
}
PLAN_FIELDS = {
    "rank": FieldSpec(int, translatable("rank in the plan")),
    "plan": FieldSpec(str, translatable("place in the plan"), _PLAN_LABELS),
    "reason": FieldSpec(str, translatable("reason for its place"), is_multiline=True),
    "spent": FieldSpec(float, translatable("running cost")),
    "year": FieldSpec(int, translatable("year of the plan")),
    "visit": FieldSpec(int, translatable("order of the visits")),
    "team": FieldSpec(int, translatable("team")),
}
HOTSPOT_FIELDS = {
    "spot": FieldSpec(str, translatable("hot or cold spot"), _SPOT_LABELS),
    "gi_z": FieldSpec(float, translatable("Gi* statistic")),
    "gi_p": FieldSpec(float, translatable("Gi* p-value")),
    "gi_q": FieldSpec(float, translatable("Gi* corrected p-value")),
    "gi_n": FieldSpec(int, translatable("bridges in the neighbourhood")),
}
COMPARISON_FIELDS = {
    "change": FieldSpec(float, translatable("change in the expected level")),
    "was": FieldSpec(str, translatable("earlier class"), _CLASS_LABELS),
    "cause": FieldSpec(str, translatable("cause of the change"), is_multiline=True),
}
# A new classification invalidates all of these.
PREFIXED_FIELDS = {
    **CLASS_FIELDS,
    **CHECK_FIELDS,
    **EXPLANATION_FIELDS,
    **PLAN_FIELDS,
    **HOTSPOT_FIELDS,
    **COMPARISON_FIELDS,
}

# Fields of a layer of bridges that have no prefix.

PGA_FIELDS = {
    PGA.name: FieldSpec(float, PGA.label),
    "pga_note": FieldSpec(str, translatable("Note on the PGA")),
}
SITE_FIELDS = {
    "soil_from": FieldSpec(str, translatable("Map of the soil")),
    "vs30_from": FieldSpec(str, translatable("Map of the Vs30")),
    "near_slide": FieldSpec(str, translatable("Near a landslide")),
    "slide_from": FieldSpec(str, translatable("Map of the landslides")),
    "in_flood": FieldSpec(str, translatable("In a flood area")),
    "flood_from": FieldSpec(str, translatable("Map of the floods")),
    "site_note": FieldSpec(str, translatable("Note on the site")),
}
DETOUR_FIELDS = {
    "detour_km": FieldSpec(float, translatable("Detour (km)")),
    "cut_off": FieldSpec(int, translatable("People or places cut off")),
    "route_from": FieldSpec(str, translatable("Map of the roads")),
    "route_note": FieldSpec(str, translatable("Note on the detour")),
}
INSPECTION_FIELDS = {
    "insp_date": FieldSpec(date, translatable("Last inspection")),
    "insp_count": FieldSpec(int, translatable("Number of inspections")),
    "insp_log": FieldSpec(str, translatable("History of the inspections"), is_multiline=True),
    "insp_other": FieldSpec(str, translatable("Values from other sources"), is_internal=True),
}
# Written only where the inspections have defects or notes.
DETAIL_FIELDS = {
    "max_defect": FieldSpec(str, translatable("Deciding defect")),
    "defect_log": FieldSpec(str, translatable("History of the defects"), is_internal=True),
    "insp_notes": FieldSpec(
        str, translatable("Inspectors, remarks and photographs"), is_internal=True
    ),
    "works_log": FieldSpec(str, translatable("History of the works")),
}
SCHEDULE_FIELDS = {
    "due_date": FieldSpec(date, translatable("Next inspection")),
    "due_state": FieldSpec(str, translatable("State of the next inspection"), _DUE_STATE_LABELS),
    "due_months": FieldSpec(int, translatable("Months between inspections")),
    "next_step": FieldSpec(str, translatable("Next step"), is_multiline=True),
    "special": FieldSpec(str, translatable("Special inspection")),
}
WORKS_FIELDS = {
    "wrk_action": FieldSpec(str, translatable("First planned action"), ACTION_LABELS),
    "wrk_year": FieldSpec(int, translatable("Year of the first action")),
    "wrk_cost": FieldSpec(float, translatable("Cost of the planned works")),
    "wrk_reason": FieldSpec(
        str, translatable("Reason for the works, or for none"), is_multiline=True
    ),
    "wrk_status": FieldSpec(str, translatable("Status in the works programme"), _WORKS_LABELS),
}
BRIDGE_FIELDS = {
    **PGA_FIELDS,
    **SITE_FIELDS,
    **DETOUR_FIELDS,
    **INSPECTION_FIELDS,
    **DETAIL_FIELDS,
    **SCHEDULE_FIELDS,
    **WORKS_FIELDS,
    "problems": FieldSpec(str, translatable("Problems")),
    "rating_t": FieldSpec(float, translatable("Operating rating (t)")),
}
# Yes/No fields, each with its source field. Without that, the column may be the owner's.
_MAP_ANSWER_SOURCES = {
    "near_slide": "slide_from",
    "in_flood": "flood_from",
    "alternative_routes": "route_from",
}

# Fields of a summary by area, grid cell or road.

TOTAL_FIELDS = {
    "n_bridges": FieldSpec(int, translatable("Bridges")),
    **_declare_per_class("exp", float, translatable("Expected bridges: {level}"), decimals=2),
    "exp_h_min": FieldSpec(int, translatable("High bridges: lower limit (90%)")),
    "exp_h_max": FieldSpec(int, translatable("High bridges: upper limit (90%)")),
    **_declare_per_class("share", float, translatable("Expected share: {level}"), decimals=3),
    **_declare_per_class("n", int, translatable("Most probably: {level}")),
    "n_unknown": FieldSpec(int, translatable("Bridges without a class")),
    "n_recorded": FieldSpec(int, translatable("Bridges with a recorded class")),
    "mean_score": FieldSpec(float, translatable("Mean expected level"), decimals=2),
}
RISKIEST_FIELDS = {
    "worst": FieldSpec(str, translatable("Riskiest bridge")),
    "worst_cls": FieldSpec(str, translatable("Class of the riskiest"), _CLASS_LABELS),
    "worst_scr": FieldSpec(float, translatable("Expected level of the riskiest")),
}
SECTION_FIELDS = {
    "from_km": FieldSpec(float, translatable("From km")),
    "to_km": FieldSpec(float, translatable("To km")),
}
SUMMARY_FIELDS = {**TOTAL_FIELDS, **RISKIEST_FIELDS, **SECTION_FIELDS}

# Fields of generated tables, such as a trace or a list of problems, which hold no owner's column.

SEARCH_FIELDS = {
    "rank": FieldSpec(int, translatable("Rank")),
    "mean_f1": FieldSpec(float, translatable("Mean F1")),
    "sd_f1": FieldSpec(float, translatable("Standard deviation of F1")),
    "layers": FieldSpec(int, translatable("Hidden layers")),
    "neurons": FieldSpec(int, translatable("Neurons")),
    "activation": FieldSpec(str, translatable("Activation")),
    "solver": FieldSpec(str, translatable("Solver")),
    "batch_size": FieldSpec(int, translatable("Batch size")),
    "learn_rate": FieldSpec(float, translatable("Learning rate")),
    "penalty": FieldSpec(float, translatable("L2 penalty")),
    "iterations": FieldSpec(int, translatable("Iterations")),
}
IMPORTANCE_FIELDS = {
    "rank": SEARCH_FIELDS["rank"],
    "attribute": FieldSpec(str, translatable("Attribute")),
    "name": FieldSpec(str, translatable("Name")),
    "mean_drop": FieldSpec(float, translatable("Drop in weighted F1")),
    "sd_drop": FieldSpec(float, translatable("Standard deviation of the drop")),
    "n_shuffles": FieldSpec(int, translatable("Permutations")),
}
DEFECT_FIELDS = {
    "date": FieldSpec(date, translatable("Date")),
    "span": FieldSpec(str, translatable("Span number")),
    "element": FieldSpec(str, translatable("Element")),
    "def_code": FieldSpec(str, translatable("Defect code")),
    "defect": FieldSpec(str, translatable("Defect")),
    "g": FieldSpec(int, translatable("Severity G")),
    "k1": FieldSpec(float, translatable("Extent K1")),
    "k2": FieldSpec(float, translatable("Intensity K2")),
    "ps": FieldSpec(str, translatable("Prejudices stability (PS)"), _ANSWER_LABELS),
    "critical": FieldSpec(str, translatable("Critical element"), _ANSWER_LABELS),
    "state": FieldSpec(str, translatable("State of the defect"), _DEFECT_STATE_LABELS),
    "row_level": FieldSpec(str, translatable("Level of this defect")),
    "elem_index": FieldSpec(float, translatable("Index of the element")),
    "rejected": FieldSpec(str, translatable("Cells not understood")),
    "inspector": FieldSpec(str, translatable("Inspector")),
    "remarks": FieldSpec(str, translatable("Remarks")),
    "photo": FieldSpec(str, translatable("Photograph")),
}
TIMELINE_FIELDS = {
    "year": FieldSpec(int, translatable("Year")),
    **{name: spec for name, spec in TOTAL_FIELDS.items() if name.startswith("exp_")},
}
TABLE_FIELDS = {
    "code": FieldSpec(str, translatable("Code")),
    "name": FieldSpec(str, translatable("Name")),
    "row": FieldSpec(int, translatable("Row")),
    "number": FieldSpec(int, translatable("Number")),
    "table": FieldSpec(str, translatable("Table")),
    "problem": FieldSpec(str, translatable("Problem"), _PROBLEM_LABELS),
    "detail": FieldSpec(str, translatable("Detail")),
    "found_in": FieldSpec(str, translatable("Found in")),
    "attribute": FieldSpec(str, translatable("Attribute")),
    "value": FieldSpec(str, translatable("Value")),
    "means": FieldSpec(str, translatable("Meaning")),
    "count": FieldSpec(int, translatable("Count")),
    "suggestion": FieldSpec(str, translatable("Suggestion")),
    "step": FieldSpec(str, translatable("Step")),
    "inputs": FieldSpec(str, translatable("Inputs")),
    "result": FieldSpec(str, translatable("Result")),
    "source": FieldSpec(str, translatable("Source")),
    **SEARCH_FIELDS,
    **IMPORTANCE_FIELDS,
    **TIMELINE_FIELDS,
    **DEFECT_FIELDS,
}


def get_field_types(group: FieldGroup, prefix: str = "") -> dict[str, type]:
    """Return the type of each field of `group` by name, with `prefix` and _ prepended if given."""
    return {f"{prefix}_{name}" if prefix else name: spec.type for name, spec in group.items()}


def select_fields(group: FieldGroup, names: Iterable[str]) -> FieldGroup:
    """Return the fields `names` of `group`, in the order of `names`."""
    return {name: group[name] for name in names}


def get_prefix_label(prefix: str) -> str:
    """Return the translated name of the results under `prefix`, or else `prefix`."""
    risk = find_risk_by_prefix(prefix)
    return risk.label if risk else tr("Forecast") if prefix == FORECAST_PREFIX else prefix


def list_result_prefixes(names: Sequence[str]) -> list[str]:
    return [name.removesuffix("_p_mh") for name in names if name.endswith("_p_mh")]


def iter_aliases(names: Sequence[str], is_generated_table: bool) -> Iterator[tuple[str, str]]:
    """Yield the name and translated alias of each registered field that a layer may have.

    `names` are the layer's fields. Generic names, such as `code`, are included only where they
    cannot be the owner's.
    """
    yield from ((name, get_attribute_label(name)) for name in ATTRIBUTES)
    fields = {
        **BRIDGE_FIELDS,
        **(TABLE_FIELDS if is_generated_table else {}),
        **(SUMMARY_FIELDS if "n_bridges" in names else {}),
    }
    yield from ((name, spec.get_alias()) for name, spec in fields.items())
    for prefix in list_result_prefixes(names):
        qualifier = get_prefix_label(prefix)
        for suffix, spec in PREFIXED_FIELDS.items():
            alias = spec.get_alias()
            yield f"{prefix}_{suffix}", f"{alias[0].upper()}{alias[1:]} ({qualifier})"


def collect_field_specs(names: Sequence[str], *other_groups: FieldGroup) -> FieldGroup:
    """Return the declarations of `names` that are bridge fields, results or in `other_groups`."""
    specs = {name: spec for group in (BRIDGE_FIELDS, *other_groups) for name, spec in group.items()}
    for prefix in list_result_prefixes(names):
        specs |= {f"{prefix}_{suffix}": spec for suffix, spec in PREFIXED_FIELDS.items()}
    return {name: specs[name] for name in names if name in specs}


def collect_value_labels(
    names: Sequence[str], is_generated_table: bool
) -> dict[str, dict[str, str]]:
    """Return the translated value labels of the coded fields among `names`, by name and code."""
    specs = collect_field_specs(names, SUMMARY_FIELDS, TABLE_FIELDS if is_generated_table else {})
    labels = {name: spec.get_value_labels() for name, spec in specs.items()}
    for name, source_name in _MAP_ANSWER_SOURCES.items():
        if name in names and source_name in names:
            labels[name] = {code: tr(label) for code, label in _ANSWER_LABELS.items()}
    return {name: by_code for name, by_code in labels.items() if by_code}

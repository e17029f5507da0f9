"""The text summary of a study: recommendation, findings, procedure and warnings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from ..common.messages import format_number, tr, translatable_dict
from ..common.optional_packages import get_import_error_message
from ..inference.model_file import get_builtin_model
from ..schema.attribute_types import CLASSES
from ..schema.display_labels import get_attribute_label, get_value_label
from ..training.baselines import BUILT_IN, MAJORITY
from ..training.diagnostics import estimate_training_overlap
from ..training.methods import METHODS
from ..training.metrics import MIN_BOOTSTRAP_GROUPS, Assessment, compute_class_scores
from ..training.study import REPEAT_COUNT, Study

_MAX_VISITS = 40
_MIN_CLASS_COUNT = 10  # labels per class
_MIN_SCORED_COUNT = 50
_MAX_RANDOM_OVERLAP = 0.02
_MAX_IMPOSSIBLE_FRACTION = 0.1
_OVERCONFIDENCE_MARGIN = 0.03  # above the upper bound of the accuracy
_COMPARISONS = translatable_dict(
    higher="Its weighted F1 is clearly higher than that of: {names}.",
    similar="Its weighted F1 does not clearly differ from that of: {names}.",
    lower="Its weighted F1 is clearly lower than that of: {names}.",
)


def outperforms_majority(study: Study, assessment: Assessment) -> bool:
    """Return whether `assessment` is significantly better than the majority classifier.

    Compare accuracy and log loss: on weighted F1, random predictions outperform the majority
    class.
    """
    majority = study.untrained_baselines[tr(MAJORITY)]
    return (
        assessment.compute_difference(majority, "accuracy").low > 0
        or assessment.compute_difference(majority, "log_loss").high < 0
    )


def _get_builtin_assessment(study: Study) -> Assessment | None:
    return None if study.model.card.get("built_in") else study.untrained_baselines.get(tr(BUILT_IN))


def is_recommended(study: Study) -> bool:
    """Return whether `format_recommendation` advises the model of `study`."""
    baseline = _get_builtin_assessment(study)
    return outperforms_majority(study, study.assessment) and (
        baseline is None or study.assessment.compute_difference(baseline, "log_loss").value < 0
    )


def format_recommendation(study: Study) -> str:
    """Recommend a model by log loss, because plans and totals use the probabilities."""
    is_useful = outperforms_majority(study, study.assessment)
    baseline = _get_builtin_assessment(study)
    if baseline is None:
        if is_useful:
            return tr("Use this model: it is clearly better than guessing.")
        return tr(
            "Do not use this model yet: on these labels it is not clearly better than guessing."
        )
    extra_loss = study.assessment.compute_difference(baseline, "log_loss")
    if not (is_useful or extra_loss.low > 0 or outperforms_majority(study, baseline)):
        return tr(
            "These labels cannot choose a model: neither this one nor the built-in one is clearly "
            "better than guessing. Check the labels, and add more."
        )
    if is_useful and extra_loss.high < 0:
        return tr("Use this model: on your bridges it is clearly better than the built-in one.")
    if is_useful and extra_loss.value < 0:
        return tr(
            "Use this model: on your bridges it is a little better than the built-in one, though "
            "that may be chance."
        )
    return tr("Keep the built-in model: on your bridges this one is no better.")


def get_visit_count(study: Study) -> int:
    """Return the inspection count used to compare rankings: at most half the scored bridges."""
    return max(min(_MAX_VISITS, len(study.scored) // 2), 1)


def _describe_inspection_yield(study: Study) -> list[str]:
    high_count = study.scored.class_counts[-1]
    if not high_count:
        return []
    visit_count = get_visit_count(study)
    hit_counts = {tr("this model"): study.assessment.count_high_hits(visit_count)}
    if baseline := _get_builtin_assessment(study):
        hit_counts[tr(BUILT_IN)] = baseline.count_high_hits(visit_count)
    hit_counts[tr("at random")] = visit_count * high_count / len(study.scored)
    by_rank = tr(
        "Of the {total} scored bridges, {high} are of class High. The first {visits} inspections "
        "would find this many of them: {found}.",
        total=len(study.scored),
        high=high_count,
        visits=visit_count,
        found="; ".join(f"{name} {number:.0f}" for name, number in hit_counts.items()),
    )
    by_class = tr(
        "The most probable class is High for {share} of them. Choose bridges by probability, not "
        "by class.",
        share=f"{compute_class_scores(study.assessment.matrix)[1, -1]:.0%}",
    )
    return [f"{by_rank} {by_class}"]


def describe_findings(study: Study) -> list[str]:
    """Return the recommendation, the inspection yield and the main scores of `study`."""
    estimates = study.assessment.estimates
    f1 = estimates["f1_weighted"]
    scores = tr(
        "On {count} labelled bridges the model gave the right class {right} of the time, and "
        "too low a class {low} of the time. Its weighted F1 is {f1} (95% interval {start} to "
        "{end}); 1 would be perfect.",
        count=len(study.scored),
        right=f"{estimates['accuracy'].value:.0%}",
        low=f"{estimates['underestimated'].value:.0%}",
        f1=format_number(f1.value, ".2f"),
        start=format_number(f1.low, ".2f"),
        end=format_number(f1.high, ".2f"),
    )
    return [format_recommendation(study), *_describe_inspection_yield(study), scores]


def describe_comparisons(study: Study, baselines: Mapping[str, Assessment]) -> list[str]:
    """Describe how the weighted F1 of `study` compares with each of `baselines`."""
    groups: dict[str, list[str]] = {outcome: [] for outcome in _COMPARISONS}
    for name, other in baselines.items():
        _, low, high = study.assessment.compute_difference(other)
        # The recommendation already says if the majority class is as good.
        if name != tr(MAJORITY) or outperforms_majority(study, study.assessment):
            groups["higher" if low > 0 else "lower" if high < 0 else "similar"].append(name)
    return [tr(_COMPARISONS[key], names=", ".join(names)) for key, names in groups.items() if names]


def describe_procedure(study: Study) -> Iterator[str]:
    """Describe how the model of `study` was trained and scored."""
    dataset = study.dataset
    yield tr(
        "Of {total} rows, {used} have a usable label in '{field}' and {skipped} were skipped.",
        total=len(dataset.levels),
        used=len(dataset.levels) - len(dataset.unlabelled),
        field=dataset.label,
        skipped=len(dataset.unlabelled),
    )
    yield tr("The labels were taken for: {risk}.", risk=dataset.risk.label)
    if study.is_trained_here:
        yield from _describe_training(study)
    else:
        yield tr("Model: {name}.", name=study.model.name)
    yield tr(
        "Inspection facts and recorded classes were hidden from the model while it was scored."
    )


def _describe_training(study: Study) -> Iterator[str]:
    if study.is_cross_validated:
        yield tr(
            "The scores come from {folds}-fold cross-validation repeated {repeats} times, with "
            "every choice made again inside each fold.",
            folds=len(study.repeats[0]),
            repeats=REPEAT_COUNT,
        )
    else:
        yield tr(
            "The scores come from a test part of {count} bridges, which was scored once and "
            "played no part in training or in any choice.",
            count=len(study.scored),
        )
    title, examples = tr(METHODS[study.final.method].title), study.dataset.examples
    if study.is_refitted:
        yield tr("The saved model ({method}) was then refitted on all the labels.", method=title)
    else:
        yield tr("The saved model ({method}) is the one tested; it was not refitted.", method=title)
    yield from study.final.remarks
    if examples.groups is not None:
        yield tr("Each group stayed on one side of every split.")
    if examples.single_valued:
        yield tr(
            "Only one answer is ever written for these, so they did not teach the model how "
            "common it is: {names}.",
            names=", ".join(map(get_attribute_label, examples.single_valued)),
        )


def _iter_label_warnings(study: Study) -> Iterator[str]:
    counts = dict(zip(map(get_value_label, CLASSES), study.dataset.examples.class_counts))
    if absent := ", ".join(name for name, count in counts.items() if not count):
        effect = ""
        if study.model.rulebook:
            effect = tr("The model keeps five outputs, and the tables can still give such a class.")
        elif study.is_trained_here:
            effect = tr("The model keeps five outputs, but will hardly ever give such a class.")
        cause = tr(
            "No labelled bridge is of class {names}, so nothing was measured there.", names=absent
        )
        yield f"{cause} {effect}".strip()
    if rare := [f"{name} ({n})" for name, n in counts.items() if 0 < n < _MIN_CLASS_COUNT]:
        yield tr(
            "These classes have too few labels for their scores to mean much: {names}.",
            names=", ".join(rare),
        )
    if (count := len(study.scored)) < _MIN_SCORED_COUNT:
        yield tr("Only {count} bridges were scored, so every score is rough.", count=count)
    groups = study.scored.groups
    if groups is not None and len(np.unique(groups)) < MIN_BOOTSTRAP_GROUPS:
        yield tr(
            "Few groups were scored. The intervals treat bridges as independent and are too narrow."
        )
    if (study.impossible_label_count or 0) > _MAX_IMPOSSIBLE_FRACTION * len(study.dataset.examples):
        yield tr(
            "The tables cannot produce many of these labels. Check the labels, the PGA and the "
            "tables."
        )


def _iter_model_warnings(study: Study) -> Iterator[str]:
    model, bridges = study.model, study.scored.bridges
    if not study.is_trained_here:
        overlap = estimate_training_overlap(model.card, bridges)
        if overlap is None:
            yield tr(
                "The model cannot tell whether it was trained on these bridges. If so, scores "
                "flatter."
            )
        elif overlap > _MAX_RANDOM_OVERLAP:
            yield tr(
                "About {share} of these bridges match the model's training data, so the scores "
                "flatter it. Evaluate it on other bridges.",
                share=f"{overlap:.0%}",
            )
        if absent := [extra.name for extra in model.extras if bridges.is_unknown(extra.name).all()]:
            yield tr("The model's extra fields are missing here: {names}.", names=", ".join(absent))
    uses_builtin = model.rulebook is not None or tr(BUILT_IN) in study.untrained_baselines
    uses_builtin &= not model.card.get("built_in")
    if uses_builtin and (estimate_training_overlap(get_builtin_model().card, bridges) or 0) > 0.5:
        yield tr("These bridges taught the built-in model, which flatters it and any guided model.")
    if not outperforms_majority(study, study.assessment):
        yield tr(
            "The model is not clearly better than always giving the commonest class. Do not rely "
            "on it."
        )
    mean_confidence = study.assessment.probabilities.max(axis=2).mean()
    if mean_confidence > study.assessment.estimates["accuracy"].high + _OVERCONFIDENCE_MARGIN:
        yield tr(
            "The model is overconfident: it claims to be right {stated} of the time. Do not take "
            "its probabilities or its cautious class at face value.",
            stated=f"{mean_confidence:.0%}",
        )
    if study.search and study.search.is_truncated:
        yield tr("The search was cut short and kept the best so far. Another run may get further.")


def _iter_shift_warnings(study: Study) -> Iterator[str]:
    if reason := get_import_error_message("scipy.stats"):
        yield f"{tr('The labelled bridges were not compared with the unlabelled ones.')} {reason}"
    elif study.shifted_attributes:
        yield tr(
            "The labelled bridges differ from the unlabelled ones in: {names}. Expect worse "
            "scores on the unlabelled bridges, and inspect a random sample of them to find out.",
            names=", ".join(study.shifted_attributes),
        )


def list_study_warnings(study: Study) -> list[str]:
    """List the warnings about the data, the model and the reliability of its scores."""
    dataset = study.dataset
    shift = _iter_shift_warnings(study) if len(dataset.unlabelled) else ()
    return [*dataset.warnings, *shift, *_iter_model_warnings(study), *_iter_label_warnings(study)]

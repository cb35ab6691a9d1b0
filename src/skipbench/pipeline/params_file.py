"""Reads `params.yaml` into the checked settings of each configuration at the selected scale."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from ruamel.yaml import YAML, YAMLError

from skipbench.errors import UserError, nearest
from skipbench.pipeline.grid import cells
from skipbench.pipeline.params import Experiment, OwnClaim, Params, study_of
from skipbench.pipeline.search import Search
from skipbench.runs import own_code
from skipbench.runs.settings import Strict
from skipbench.study import Study

Block = dict[str, Any]
Grid = dict[str, Annotated[list[Any], Field(min_length=1)]]
MOST_BYTES = 2**20
MOST_RUNS = 100_000


class _File(Strict):
    scale: str
    experiments: dict[str, Block]
    scales: dict[str, dict[str, Block | None]]
    studies: list[str] | None = None
    claims: dict[str, Block] | None = None


class _ExperimentBlock(Strict):
    defaults: Block | None = None
    configs: dict[str, Block | None] = Field(default_factory=dict)
    search: Search | None = None
    grid: Grid = Field(default_factory=dict)


class _Selection(Strict):
    """The keys of a scale's block that are about its configurations, and are not settings."""

    only: list[str] | None = None
    trials: int = Field(0, ge=0, le=10_000)
    configs: dict[str, Block] = Field(default_factory=dict)
    grids: dict[str, Grid] = Field(default_factory=dict)


def load(path: Path, studies: Mapping[str, Study], overrides: Sequence[str] = ()) -> Params:
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path} is larger than the limit of {MOST_BYTES:,} bytes")
    content = _parse(path.read_bytes(), str(path))
    if not isinstance(content, dict):
        raise UserError(f"{path} must hold the keys scale, experiments and scales")
    for override in overrides:
        _override(content, override)
    file = _check(_File, content, "")
    if file.scale not in file.scales:
        raise UserError(f"scale: there is no scale '{file.scale}'; {nearest(file.scale, file.scales)}")
    _check_name(file.scale, "scales")
    for name in file.scales[file.scale].keys() - file.experiments.keys():
        raise UserError(f"scales.{file.scale}.{name}: no such experiment; {nearest(name, file.experiments)}")
    studies = dict(studies)
    for reference in file.studies or ():
        study = _own_study(reference, studies)
        studies[study.name] = study
    listed = {
        name: _experiment(file, name, studies) for name in file.experiments if name in file.scales[file.scale]
    }
    written = {name: list(block.get("configs") or {}) for name, block in file.experiments.items()}
    params = Params(file.scale, listed, tuple(file.scales), studies, written)
    for name, values in (file.claims or {}).items():
        claim = _check(OwnClaim, values, f"claims.{name}")
        with _at(f"claims.{name}"):
            params.claims[name] = params.checked(claim)
    return params


@contextmanager
def _at(path: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def _own_study(reference: str, others: Mapping[str, Study]) -> Study:
    with _at("studies"):
        if not re.fullmatch(own_code.REFERENCE, reference):
            raise UserError(f"write '{reference}' as module:name, such as my_paper:STUDY")
        if not isinstance(study := own_code.load(reference), Study):
            raise UserError(f"{reference} is {type(study).__name__}, and not a skipbench.study.Study")
        if study.name in others:
            raise UserError(f"{reference} is named {study.name}, as another study is")
    _check_name(study.name, "studies")
    return study


def _parse(text: bytes | str, what: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        raise UserError(f"{what} is not valid YAML: {str(error).split('To suppress')[0].strip()}") from error


def _override(content: Block, override: str) -> None:
    key, equals, value = override.partition("=")
    if not equals:
        raise UserError(f"--set {override}: write it as KEY=VALUE, such as scale=small")
    *parents, last = key.strip().split(".")
    for parent in parents:
        if parent not in content:
            raise UserError(f"--set {key}: there is no '{parent}'; {nearest(parent, content)}")
        # A copy, so that a block shared through a YAML anchor changes in this place alone.
        block = {} if content[parent] is None else content[parent]
        if not isinstance(block, dict):
            raise UserError(f"--set {key}: '{parent}' is a value, and has no keys")
        content[parent] = content = dict(block)
    content[last] = _parse(value, f"The value of --set {key}")


def _experiment(file: _File, name: str, studies: Mapping[str, Study]) -> Experiment:
    here, scaled = f"experiments.{name}", f"scales.{file.scale}.{name}"
    _check_name(name, "experiments")
    study = study_of(name, studies)
    block = _check(_ExperimentBlock, file.experiments[name], here)
    scale = dict(file.scales[file.scale][name] or {})
    selection = _check(_Selection, {k: scale.pop(k) for k in _Selection.model_fields if k in scale}, scaled)
    defaults = block.defaults or {}
    for key in sorted(defaults.keys() & scale.keys()):
        raise UserError(f"{here}.defaults.{key} is also set in {scaled}. Set it in one of the two")
    if bool(block.search) != bool(selection.trials):
        raise UserError(f"{scaled}.trials and {here}.search go together: give both or neither")

    lines = _lines(block, selection.trials, here)
    for key in block.grid:
        for path, values in [(f"{here}.defaults", defaults), (scaled, scale), *lines.values()]:
            if key in values:
                raise UserError(f"{here}.grid.{key} is also set in {path}. Set it in one of the two")
    grids = _grids(block.grid, selection.grids, lines, f"{scaled}.grids")
    _check_runs(sum(math.prod(map(len, grid.values())) for grid in grids.values()), here)
    configs, bases = {}, {}
    for base, (path, values) in lines.items():
        gridded = f"{scaled}.grids.{base}" if base in selection.grids else f"{here}.grid"
        for config, cell in cells(base, grids[base]) if block.grid else [(base, {})]:
            if config in configs:
                raise UserError(f"{gridded}: two of its combinations have the name '{config}'")
            layers = {f"{here}.defaults": defaults, scaled: scale, path: values, gridded: cell}
            layers |= {f"{scaled}.configs.{n}": selection.configs.get(n, {}) for n in (base, config)}
            origins = {key: origin for origin, layer in layers.items() for key in layer}
            merged = {key: layers[origin][key] for key, origin in origins.items()}
            configs[config], bases[config] = _check(study.settings, merged, path, origins), base
    for key, named in [("only", selection.only or []), ("configs", selection.configs)]:
        for config in set(named) - configs.keys() - lines.keys():
            raise UserError(
                f"{scaled}.{key}: there is no configuration '{config}'; {nearest(config, configs)}"
            )
    for config, settings in configs.items():
        with _at(f"{here}.configs.{bases[config]}"):
            for reference in settings.own_code():
                own_code.load(reference)
    _check_runs(sum(settings.seeds for settings in configs.values()), here)
    only = selection.only and [config for config in configs if {config, bases[config]} & set(selection.only)]
    allowed = None if only is None else frozenset(only)
    return Experiment(name, study, configs, allowed, tuple(block.grid), bases if block.grid else {})


def _lines(block: _ExperimentBlock, trials: int, here: str) -> dict[str, tuple[str, Block]]:
    """The configurations before any grid, each with the path at which it was written."""
    lines = {config: (f"{here}.configs.{config}", values or {}) for config, values in block.configs.items()}
    for config in lines:
        _check_name(config, f"{here}.configs")
    if block.search:
        drawn = block.search.trials(trials)
        lines |= {f"trial_{n:03}": (f"{here}.search.space", values) for n, values in enumerate(drawn)}
    if not lines and not block.grid:
        raise UserError(f"{here}.configs: there is no configuration")
    return lines or {"": (here, {})}


def _grids(shared: Grid, own: dict[str, Grid], lines: Collection[str], path: str) -> dict[str, Grid]:
    """Each line's grid: the experiment's, with any other values that the scale gives that line."""
    for line, grid in own.items():
        if line not in lines:
            raise UserError(f"{path}: there is no configuration '{line}'; {nearest(line, lines)}")
        for key in grid.keys() - shared.keys():
            raise UserError(f"{path}.{line}.{key}: only a setting of the experiment's grid can be given here")
    return {line: shared | own.get(line, {}) for line in lines}


def _check_runs(runs: int, here: str) -> None:
    if runs > MOST_RUNS:
        raise UserError(
            f"{here}: its configurations and seeds make {runs:,} runs; the limit is {MOST_RUNS:,}"
        )


def _check_name(name: str, path: str) -> None:
    if not re.fullmatch(r"[a-z0-9_]{1,64}", name):
        raise UserError(f"{path}: the name '{name}' may hold only a-z, 0-9 and _, and at most 64 of them")


def _check[Model: BaseModel](
    model: type[Model], values: Block, path: str, origins: Mapping[str, str] = {}
) -> Model:
    """Validates, and names each fault by the path where its value was written."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        lines = []
        for fault in error.errors():
            keys = [str(key) for key in fault["loc"]]
            origin = origins.get(keys[0], path) if keys else path
            message = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                valid = (model if len(keys) == 1 else Search).model_fields
                in_scale = _Selection.model_fields if origin.startswith("scales.") else {}
                message = f"unknown key; {nearest(keys[-1], [*valid, *in_scale])}"
            elif fault["type"] == "literal_error":
                choices = re.findall(r"'(.*?)'", fault["ctx"]["expected"])
                message = f"{message}, not {fault['input']!r}; {nearest(fault['input'], choices)}"
            elif keys and fault["type"] not in ("missing", "value_error"):
                message = f"{message}, not {fault['input']!r:.80}"
            lines.append(f"{'.'.join(filter(None, [origin, *keys]))}: {message}")
        raise UserError("\n".join(lines)) from error

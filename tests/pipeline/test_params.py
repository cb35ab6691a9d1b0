import pytest

from skipbench.errors import UserError
from skipbench.execution.machine import detect
from skipbench.pipeline.project import open_project
from skipbench.pipeline.search import Search

TEXT = """\
scale: demo
experiments:
  multipath_mine:
    defaults: {learning_rate: 0.001, width: 2.0}  # né
    configs:
      one: {paths: 1}
      two: {paths: 2, learning_rate: 0.5}
scales:
  demo:
    multipath_mine: {epochs: 4}
"""
DEFAULTS, SCALE = "experiments.multipath_mine.defaults", "scales.demo.multipath_mine"


@pytest.fixture
def load(tmp_path):
    def load(*overrides, text=TEXT):
        (tmp_path / "params.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return open_project(overrides, tmp_path).params.experiments["multipath_mine"].configs

    return load


def test_a_configuration_overrides_the_defaults_and_the_scale(load):
    configs = load("experiments.multipath_mine.configs.one.epochs=9")
    assert [(each.learning_rate, each.epochs) for each in configs.values()] == [(0.001, 9), (0.5, 4)]


@pytest.mark.parametrize(
    "text",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("0.001", "1e-3"),
        TEXT.replace("width: 2.0", "width: 2"),
        TEXT.removeprefix("scale: demo\n") + "scale: 'demo'",
    ],
    ids=["byte-order mark", "utf-16", "crlf", "exponent", "whole number", "other order"],
)
def test_a_file_as_people_save_it_gives_the_same_runs(load, text):
    def spelled(configs):
        return repr([each.for_training() for each in configs.values()])

    assert spelled(load(text=text)) == spelled(load())


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (f"{DEFAULTS}.learnig_rate=1", f"{DEFAULTS}.learnig_rate: unknown key.*'learning_rate'"),
        (f"{SCALE}.epochs=ten", f"{SCALE}.epochs: .*integer, not 'ten'"),
        (f"{SCALE}.epochs=0", f"{SCALE}.epochs: .*greater than or equal to 1"),
        (f"{SCALE}.epochs=1000000000", "less than or equal to 10000"),
        (f"{SCALE}.seeds=1000000", f"{SCALE}.seeds: .*less than or equal to 1000"),
        (f"{DEFAULTS}.learning_rate=.nan", "finite"),
        (f"{DEFAULTS}.network=resnet_20", "nearest valid name is 'resnet20'"),
        (f"{DEFAULTS}.connection=uniform", "configs.one: connection: uniform needs paths of 2"),
        (f"{DEFAULTS}.epochs=3", f"{DEFAULTS}.epochs is also set in {SCALE}"),
        (f"{SCALE}.only=[twoo]", "nearest valid name is 'two'"),
        (f"{SCALE}.trials=3", "go together"),
        ("experiments.multipath_mine.configs.My Net={}", "may hold only"),
        ("experiments.multipath_min.defaults.width=1", "nearest valid name is 'multipath_mine'"),
        ("scale=smal", "there is no scale 'smal'"),
        ("scale=DEMO", "nearest valid name is 'demo'"),
        ("scal=demo", "scal: unknown key.*'scale'"),
        ("scale", "KEY=VALUE"),
    ],
)
def test_a_fault_is_named_by_its_path(load, override, message):
    with pytest.raises(UserError, match=message):
        load(override)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("two:", "one:"), 'duplicate key "one"'),
        (TEXT.replace("    configs", "\tconfigs"), "(?s)not valid YAML.*line 5"),
        (TEXT.encode("latin-1"), "not valid YAML"),
        ("", "must hold the keys"),
        (TEXT + "#" * 2**20, "limit"),
    ],
    ids=["repeated key", "tab", "latin-1", "empty", "huge"],
)
def test_an_ambiguous_file_is_refused(load, text, message):
    with pytest.raises(UserError, match=message):
        load(text=text)


def test_a_bad_setting_stops_the_command_before_any_work_and_without_a_traceback(make_folder):
    folder = make_folder(share_data=False)
    done = folder.command(
        "skipbench", "run", "--set", "experiments.trophic_start.defaults.hidden_layers=1000000"
    )
    assert done.returncode == 1 and done.stderr.startswith(
        "Error: experiments.trophic_start.defaults.hidden_layers"
    )
    assert len(done.stderr.splitlines()) == 1 and not list(folder.path.iterdir())


def test_a_grid_makes_every_combination_of_each_configuration(load):
    grid = "experiments.multipath_mine.grid={weight_decay: [0, 1e-5], decay_at: [[0.5], []]}"
    configs = load(grid, f"{SCALE}.configs={{two: {{batch_size: 8}}}}")
    assert list(configs)[:2] == ["one_weight_decay_0_decay_at_0p5", "one_weight_decay_0_decay_at"]
    assert {(s.paths, s.batch_size, s.weight_decay, len(s.decay_at)) for s in configs.values()} == {
        (*line, decay, steps) for line in [(1, 128), (2, 8)] for decay in (0, 1e-5) for steps in (0, 1)
    }
    assert len(load(grid, "experiments.multipath_mine.configs={}")) == 4


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("{epochs: [1, 2]}", f"grid.epochs is also set in {SCALE}"),
        ("{paths: [1, 2]}", "grid.paths is also set in .*configs.one"),
        ("{batch_sise: [8]}", "grid.batch_sise: unknown key.*'batch_size'"),
        ("{batch_size: 8}", "grid.batch_size: .*list"),
        ("{batch_size: [8, 8]}", "two of its combinations"),
        (f"{{batch_size: {list(range(2, 999))}, warmup_steps: {list(range(999))}}}", "the limit is 100,000"),
    ],
    ids=range(6),
)
def test_a_faulty_grid_is_refused(load, grid, message):
    with pytest.raises(UserError, match=message):
        load(f"experiments.multipath_mine.grid={grid}")


GRID = "experiments.multipath_mine.grid={weight_decay: [0.1, 0.2], batch_size: [8]}"


def test_a_scale_gives_one_line_of_a_grid_its_own_values(load):
    configs = load(GRID, f"{SCALE}.grids={{two: {{weight_decay: [0.2, 0.4, 0.8]}}}}")
    assert [(s.paths, s.weight_decay, s.batch_size) for s in configs.values()] == [
        *((1, rate, 8) for rate in (0.1, 0.2)),
        *((2, rate, 8) for rate in (0.2, 0.4, 0.8)),
    ]
    assert configs["two_weight_decay_0p2_batch_size_8"] == load(GRID)["two_weight_decay_0p2_batch_size_8"]


@pytest.mark.parametrize(
    ("grids", "message"),
    [
        ("{twoo: {weight_decay: [1]}}", "grids: there is no configuration 'twoo'.*'two'"),
        ("{two: {flip: [true]}}", "grids.two.flip: only a setting of the experiment's grid"),
        ("{two: {weight_decay: []}}", "grids.two.weight_decay: .*at least 1"),
        ("{two: {weight_decay: [-1]}}", "grids.two.weight_decay: .*not -1"),
        ("{two: {weight_decay: [1, 1]}}", "grids.two: two of its combinations"),
        (
            f"{{two: {{batch_size: {list(range(2, 999))}, weight_decay: {list(range(999))}}}}}",
            "the limit is",
        ),
    ],
    ids=range(6),
)
def test_a_lines_faulty_values_are_refused(load, grids, message):
    with pytest.raises(UserError, match=message):
        load(GRID, f"{SCALE}.grids={grids}")


@pytest.mark.parametrize("seed", range(10))
def test_a_search_tries_no_cell_twice(seed):
    search = Search.model_validate({"seed": seed, "space": {"layers": [1, 2], "decay": [0.1, 1]}})
    assert len({repr(each) for each in search.trials(4)}) == len(search.trials(9)) == 4


def test_a_search_keeps_its_draws_when_it_grows():
    space = {"layers": [1, 2, 3], "rate": {"log_uniform": [1e-4, 1e-2]}}
    small, large = (Search.model_validate({"space": each}) for each in (space, {"more": [0, 1]} | space))
    draws = [small.draw(trial) for trial in range(200)]
    assert all(draw.items() <= large.draw(trial).items() for trial, draw in enumerate(draws))
    assert {draw["layers"] for draw in draws} == {1, 2, 3}
    assert 80 < sum(draw["rate"] < 1e-3 for draw in draws) < 120


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "from 1 to"),
        ({"device": "gpu"}, "cpu, cuda"),
        ({"device": "cuda:99"}, "sees"),
        ({"threads": 0}, "--threads"),
    ],
)
def test_an_impossible_machine_is_refused(options, message):
    with pytest.raises(UserError, match=message):
        detect(**options)


@pytest.mark.parametrize(
    ("options", "slots", "processors"),
    [
        ({"device": "cuda", "workers": 6}, 6, 2),
        ({"device": "cuda", "workers": 1}, 1, 1),
        ({"device": "cuda:1,cuda:1"}, 2, 1),
        ({"device": "cuda", "scheduler": "cluster"}, 9, 3),
        ({"device": "cpu", "scheduler": "cluster"}, 9, 9),
    ],
)
def test_runs_that_share_a_gpu_count_it_once(monkeypatch, options, slots, processors):
    monkeypatch.setattr("skipbench.execution.cards.usable", lambda: ["cuda:0", "cuda:1"])
    monkeypatch.setattr("skipbench.execution.cards.memory", lambda _: 10**10)
    monkeypatch.setattr("skipbench.execution.machine.survey", lambda _: ([4, 4, 1], True))
    machine = detect(**options)
    assert (len(machine.slots), machine.processors) == (slots, processors)

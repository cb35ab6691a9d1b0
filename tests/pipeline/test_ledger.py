"""What counts as done, what is shown, and that no job loses a result."""

import gzip
import json
import re
import shutil
from dataclasses import replace

import pytest

from skipbench.errors import UserError
from skipbench.execution.machine import Machine
from skipbench.pipeline import housekeeping, job
from skipbench.pipeline.plan import plan
from skipbench.pipeline.project import open_project
from skipbench.pipeline.report import report
from skipbench.pipeline.standing import survey
from skipbench.pipeline.work import Request, find_work
from skipbench.runs import ledger
from skipbench.studies.registry import STUDIES

CPU = Machine(("cpu",))


@pytest.fixture(scope="module")
def experiments(tiny):
    return {
        "trophic_a": {"one": tiny("trophic", seeds=2), "two": tiny("trophic", width=8)},
        "multipath_a": {"gated": tiny("multipath", epochs=1)},
    }


@pytest.fixture(scope="module")
def published(make_folder, demo, experiments):
    folder = make_folder(share_data=False).give(demo, "emnist", "cifar10").write("small", **experiments)
    folder.run()
    return folder


@pytest.fixture
def copy(make_folder, published):
    """By default what a clone has: no data and no weights."""

    def make(*more):
        folder = make_folder(share_data=False)
        shutil.copy(published.path / "params.yaml", folder.path)
        for name in ("results", ".stages", *more):
            shutil.copytree(published.path / name, folder.path / name)
        return folder

    return make


def entries(folder):
    return ledger.read(folder.path / "results" / "ledger")


def relabel(folder):
    labels = folder.path / "data/raw/emnist/emnist-balanced-test-labels-idx1-ubyte.gz"
    labels.write_bytes(gzip.compress(gzip.decompress(labels.read_bytes())[:8] + bytes(470)))


def test_a_clone_trains_nothing_needs_no_data_and_changes_no_byte(copy, published, trained):
    clone = copy()
    shutil.rmtree(clone.path / "results" / "small")
    clone.run()
    assert not trained() and clone.files() == published.files()
    assert not (clone.path / "data" / "raw").exists()


def test_an_edit_trains_its_own_seeds_and_undoing_it_none(copy, published, experiments, trained):
    clone, one = copy("data"), experiments["trophic_a"]["one"]
    clone.write("other", trophic_b={"renamed": one, "edited": one | {"period": 4}}).run()
    assert trained() == ["trophic_b/edited seed 0, 1"]
    clone.write("small", **experiments).run()
    assert not trained() and clone.files("results/small") == published.files("results/small")
    assert clone.files("results/ledger").items() > published.files("results/ledger").items()


def test_a_job_without_its_data_fails_and_changes_nothing(copy, published, monkeypatch):
    monkeypatch.setenv("SKIPBENCH_REUSE", "0")
    with pytest.raises(UserError, match=r"gzip.zip is missing"):
        (clone := copy()).run()
    assert clone.files() == published.files()


def test_without_reuse_only_runs_trained_here_count_and_both_records_stay(copy, monkeypatch, trained):
    monkeypatch.setenv("SKIPBENCH_REUSE", "0")
    clone = copy("data")
    before = clone.metrics()
    clone.run()
    assert len(trained()) == 3 and len(entries(clone).runs) == 8 and clone.metrics() == before
    clone.run()
    assert not trained()


def test_the_newest_of_two_records_is_shown_as_one_seed(copy):
    clone = copy()
    run = next(run for run in entries(clone).runs.values() if run.config == "two")
    for ended, accuracy in [("2099", 60.0), ("1999", 50.0)]:
        repeat = {
            "ended": ended,
            "weights_hash": ended,
            "history": [run.history[-1] | {"accuracy": accuracy}],
        }
        ledger.enter(clone.path / "results" / "ledger", run.model_copy(update=repeat))
    report(clone.standing())
    assert clone.metrics()["trophic_a"]["two"].items() >= {"accuracy": 60, "seeds": 1}.items()


def test_only_limits_what_trains_and_not_what_is_shown(copy, published, trained):
    clone = copy()
    added = "experiments.trophic_a.configs.new={}"
    project = open_project(
        ["scales.small.trophic_a.only=[]", "scales.small.multipath_a.only=[]", added], clone.path
    )
    job.run(replace(project, overrides=()), Request(), CPU)
    assert not trained() and clone.files() == published.files()


def test_a_report_under_other_values_says_so_and_the_next_has_the_first_numbers(copy, published):
    clone, change = copy("data"), "experiments.trophic_a.configs.two.period=4"
    job.run(open_project([change], clone.path), Request(("trophic",)), CPU)
    for page in ("README.md", "report.html"):
        text = (clone.path / "results" / "small" / page).read_text()
        assert text.index(change) < text.index("Verdicts")
    report(clone.standing())
    assert clone.files("results/small") == published.files("results/small")
    assert len(entries(clone).runs) == 5


def test_other_local_data_retrains_whole_experiments_and_the_plan_says_so(copy, published, capsys):
    relabel(clone := copy("data"))
    report(clone.standing())
    assert clone.metrics() == published.metrics()
    plan(clone.standing(), Request())
    assert re.search(r"records of trophic_a are on other data.*\nRuns to train: 3,", capsys.readouterr().out)
    job.run(open_project(["scales.small.trophic_a.only=[two]"], clone.path), Request(), CPU)
    assert list(clone.metrics()["trophic_a"]) == ["two"]
    clone.run()
    assert len({row["data"] for row in clone.metrics()["trophic_a"].values()}) == 1
    assert len(entries(clone).runs) == 7


def test_the_plan_foresees_that_a_download_is_other_data(copy, experiments, capsys):
    clone = copy().write(
        "small", trophic_a=experiments["trophic_a"] | {"new": experiments["trophic_a"]["two"] | {"period": 4}}
    )
    plan(clone.standing(), Request())
    assert re.search(
        r"are on other data.*\nRuns to train: 4,.* 562.0 MB to download", capsys.readouterr().out
    )


def test_with_no_local_data_the_official_set_is_shown_first_and_alone(copy):
    clone = copy()
    run = next(run for run in entries(clone).runs.values() if run.config == "two")
    official = run.data.model_copy(update={"origin": "official", "hash": "official"})
    ledger.enter(
        clone.path / "results" / "ledger", run.model_copy(update={"data": official, "ended": "1999"})
    )
    report(clone.standing())
    assert [(name, row["data"].split()[1]) for name, row in clone.metrics()["trophic_a"].items()] == [
        ("two", "official")
    ]


def test_a_probe_whose_weights_are_elsewhere_trains_its_run_again(copy, experiments, capsys, trained):
    gated = experiments["multipath_a"]["gated"] | {"gate_figures": True}
    clone = copy("data").write("small", multipath_a={"gated": gated})
    plan(clone.standing(), Request())
    assert "train again, as a probe needs their weights: 1." in capsys.readouterr().out
    clone.run()
    assert trained() == ["multipath_a/gated seed 0"]
    assert "gate_histograms" in [each["probe"] for each in clone.records("multipath_a", "probes")]


def test_damaged_weights_give_no_numbers_and_train_again(copy, experiments, trained):
    clone = copy("data", ".runs")
    weights = clone.path / ".runs" / clone.records("multipath_a")[0]["key"] / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4000] + bytes(4000))
    clone.write("small", multipath_a={"gated": experiments["multipath_a"]["gated"] | {"gate_figures": True}})
    with pytest.raises(UserError, match="was damaged"):
        clone.run()
    clone.run()
    assert trained() == ["multipath_a/gated seed 0"]


def test_a_record_has_the_former_value_of_an_added_setting_never_the_new_default(copy, monkeypatch):
    clone, folder = copy(), "results/ledger"
    for path, run in entries(clone).runs.items():
        path.unlink()
        older = {key: value for key, value in run.settings.items() if key != "backward"}
        ledger.enter(clone.path / folder, run.model_copy(update={"settings": older}))
    for backward, runs in [("exact", 0), ("author", 3)]:
        project = open_project([f"scales.small.trophic_a.backward={backward}"], clone.path)
        assert len(find_work(survey(project, CPU), Request()).runs) == runs


def test_unknown_code_is_not_taken_for_known_code(copy, monkeypatch):
    monkeypatch.setitem(vars(STUDIES["trophic"]), "code", replace(STUDIES["trophic"].code, hash="edited"))
    assert len(find_work(copy().standing(), Request()).runs) == 3


def test_the_store_gives_back_what_a_checkout_took_from_the_ledger(copy, published, trained):
    clone = copy("data", ".runs")
    shutil.rmtree(clone.path / "results")
    clone.run()
    assert not trained() and clone.metrics() == published.metrics() and len(entries(clone).runs) == 4


def test_a_fresh_job_that_was_cut_short_goes_on_and_keeps_the_old_weights(copy, monkeypatch, trained):
    clone, launch = copy("data", ".runs"), job.train.__globals__["launch"]

    def one_then_stop(title, jobs, *rest):
        launch(title, jobs[:1], *rest)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("skipbench.pipeline.train.launch", one_then_stop)
        clone.run("trophic", fresh=True)
    assert trained() == ["trophic_a/one seed 0, 1"] and len(list(clone.path.glob(".runs/*/weights.*"))) == 4
    clone.run("trophic", fresh=True)
    assert trained() == ["trophic_a/two seed 0"]
    clone.run("trophic", fresh=True)
    assert len(trained()) == 2


def test_pruning_takes_no_record_and_no_weights_because_data_is_away(copy, published):
    clone = copy(".runs")
    shutil.rmtree(clone.path / "results" / "small")
    (clone.path / ".runs" / ("a" * 16)).mkdir()
    (clone.path / ".runs" / ("a" * 16) / "checkpoint.pt").touch()
    before = clone.files(".runs")
    housekeeping.prune(clone.standing())
    assert clone.files(".runs") == before and clone.files("results/ledger") == published.files(
        "results/ledger"
    )


def test_a_ledger_file_goes_by_name_or_by_flag(copy, experiments):
    clone = copy("data", ".runs")
    (two,) = (path for path, run in entries(clone).runs.items() if run.config == "two")
    with pytest.raises(UserError, match="has no file"):
        housekeeping.remove_records(clone.standing(), ["run-1"], False)
    housekeeping.remove_records(clone.standing(), [str(two)], False)
    report(clone.standing())
    assert list(clone.metrics()["trophic_a"]) == ["one"]
    housekeeping.remove_records(clone.write("small", trophic_a=experiments["trophic_a"]).standing(), [], True)
    assert [run.config for run in entries(clone).runs.values()] == ["one"] * 2 and not entries(clone).probes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"seed": 0', '"seed": 7'), "was edited"),
        (lambda text: text[:99], "is damaged"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "needs a newer skipbench"),
    ],
)
def test_a_changed_ledger_file_is_named(copy, change, message):
    path = next((clone := copy()).path.glob("results/ledger/multipath/run-*"))
    path.write_text(json.dumps(json.loads(text := path.read_text()), indent=2), newline="\r\n")
    assert len(entries(clone).runs) == 4
    path.write_text(change(text))
    with pytest.raises(UserError, match=f"{path.name}.*{message}"):
        clone.standing()


def test_generated_runs_stay_out_of_the_ledger_so_a_clone_trains_them(make_folder, tiny, trained):
    first, clone = (make_folder().write(trophic_a={"one": tiny("trophic")}) for _ in range(2))
    first.run()
    shutil.copytree(first.path / "results", clone.path / "results")
    report(clone.standing())
    assert clone.files() == first.files() and not (first.path / "results" / "ledger").exists()
    clone.run()
    assert trained() == ["trophic_a/one seed 0"] * 2


def test_shards_are_fixed_balanced_and_keep_an_ensemble_together(repository, tmp_path):
    shutil.copy(repository / "params.yaml", tmp_path)
    standing = survey(open_project(["scale=paper"], tmp_path), CPU)
    names = ("multipath_cifar10", "highway_ensemble")
    shares = [find_work(standing, Request(names, (n, 3))) for n in (1, 2, 3)]
    whole = find_work(standing, Request(names))
    assert sorted((str(c), seed) for each in shares for c, seed in each.runs) == sorted(
        (str(c), s) for c, s in whole.runs
    )
    assert sum(len(each.probes) for each in shares) == len(whole.probes)
    costs = {config: config.study.cost(config.settings, None).work for config in whole.configs}
    loads = [sum(costs[config] for config, _ in each.runs) for each in shares]
    assert max(loads) < 1.2 * min(loads)


def test_a_job_works_seed_by_seed(folder, tiny, trained):
    settings = tiny("multipath", paths=1, epochs=1, seeds=2)
    folder.write(multipath_a={"a": settings, "b": settings | {"width": 2}}).run()
    assert [label.removeprefix("multipath_a/") for label in trained()] == [
        "a seed 0",
        "b seed 0",
        "a seed 1",
        "b seed 1",
    ]

import csv
import os
import re
import shutil

import pytest
from PIL import Image

from skipbench.errors import UserError
from skipbench.execution.acceleration import EAGER
from skipbench.execution.machine import Machine, detect
from skipbench.pipeline import housekeeping
from skipbench.pipeline.plan import announce, plan
from skipbench.pipeline.report import report
from skipbench.pipeline.standing import survey
from skipbench.pipeline.timing import Timed
from skipbench.pipeline.work import Request, find_work

CPU = Machine(("cpu",))


def test_all_three_studies_repeat_bit_for_bit_and_report_from_records_alone(make_folder, tiny):
    experiments = {
        "trophic_connectivity": {"maxdist2": tiny("trophic", seeds=2)},
        "multipath_gates": {"two": tiny("multipath", gate_figures=True)},
        "highway_depth": {"resnet_3": tiny("highway")},
    }
    first, second, bare = (make_folder(share_data=n < 2).write(**experiments) for n in range(3))
    first.run()
    second.run(machine=Machine(("cpu", "cpu")))
    for name in experiments:
        assert all(first.records(name, kind) == second.records(name, kind) for kind in ("runs", "probes"))
    results, rebuilt = (each.path / "results" / "demo" for each in (first, bare))
    for kind in ("runs", "probes", "figures/multipath_gates"):
        shutil.copytree(results / kind, rebuilt / kind)
    assert bare.command("skipbench", "report").returncode == 0
    assert bare.files() == {
        k: v for k, v in first.files().items() if not re.search("examples/|predictions/", k)
    }

    links = re.findall(r"\]\(([^#)]+)\)", (results / "README.md").read_text())
    assert len(links) > 20 and all((results / link).exists() for link in links)
    assert str(first.path).encode() not in b"".join(first.files().values())
    claims = list(csv.DictReader((results / "claims.csv").read_text().splitlines()))
    assert len(claims) >= 20
    assert [claim["claim"] for claim in claims if claim["verdict"] != "not tested"] == [
        "The parameter table is right"
    ]


def test_only_what_changed_trains_again(folder, tiny, trained):
    one, two = tiny("trophic"), tiny("trophic", width=8)
    folder.write(trophic_a={"one": one, "two": two}, trophic_b={"same": one}).run()
    assert trained() == ["trophic_a/one seed 0", "trophic_a/two seed 0"]
    folder.write(trophic_a={"renamed": one | {"seeds": 2}, "two": two | {"epochs": 2}}).run()
    assert trained() == ["trophic_a/two seed 0", "trophic_a/renamed seed 1"]
    assert {name: list(configs) for name, configs in folder.metrics().items()} == {
        "trophic_a": ["renamed", "two"]
    }
    assert not list(folder.path.glob("results/demo/[ft]*/trophic_b*"))
    folder.write(trophic_a={"two": two}).run(fresh=True)
    assert trained() == ["trophic_a/two seed 0"]


def test_a_record_of_other_params_is_never_shown(folder, tiny):
    folder.write(trophic_a={"one": tiny("trophic")}).run()
    report(folder.write(trophic_a={"one": tiny("trophic", width=9)}).standing())
    assert folder.metrics() == {}


def test_missing_data_and_a_diverged_run_cost_the_reader_nothing_else(folder, tiny):
    configs = {
        "sound": tiny("multipath", paths=1),
        "wild": tiny("multipath", paths=1, learning_rate=1e6),
        "starved": tiny("multipath", dataset="imagenet", classes=11),
    }
    with pytest.raises(UserError, match=r"(?s)has 10 class folders.*stopped multipath_a/starved"):
        folder.write(multipath_a=configs).run()
    assert [run["status"] for run in folder.records("multipath_a")] == ["finished", "diverged"]
    metrics = folder.metrics()["multipath_a"].values()
    assert [(m["accuracy"] is None, m["diverged"], m["failed"]) for m in metrics] == [
        (0, 0, 0),
        (1, 1, 0),
        (1, 0, 1),
    ]


def test_a_real_scale_never_falls_back_to_generated_data(make_folder, tiny):
    folder = make_folder(share_data=False).write("small", trophic_a={"one": tiny("trophic")})
    with pytest.raises(UserError, match=r"data/raw/emnist/gzip.zip is missing"):
        folder.run()
    assert not list(folder.path.glob(".runs/*"))


def test_naming_routing_images_draws_them_and_retrains_nothing(folder, tiny, trained):
    settings = tiny("multipath", gate_figures=True, epochs=1)
    folder.write(multipath_gates={"two": settings}).run()
    diagram = folder.path / "results/demo/examples/multipath_gates/two_seed0_routing.png"
    before, names = diagram.read_bytes(), ["a $b$.png", "é.jpg", "c.jpg"]
    folder.write(multipath_gates={"two": settings | {"routing_images": names}})
    with pytest.raises(UserError, match="routing_images: there is no file"):
        folder.run()
    for name in names:
        Image.new("RGB", (70, 50), "red").save(folder.path / name)
    trained()
    folder.run()
    assert not trained() and diagram.read_bytes() != before
    assert not list(
        folder.path.glob("results/demo/figures/*/*.png")
    )  # A user's pictures are never committed.
    folder.write(multipath_gates={"two": settings | {"routing_images": names, "routing_by_name": True}}).run()
    (by_name,) = folder.path.glob("results/demo/figures/*/*.png")
    assert (255, 0, 0) not in [colour for _, colour in Image.open(by_name).convert("RGB").getcolors()]


def test_the_plan_says_what_is_done_and_what_is_left_and_trains_nothing(folder, tiny, capsys):
    folder.write(trophic_a={"one": tiny("trophic")}).run()
    configs = {
        "one": tiny("trophic", seeds=3),
        "wide": tiny("trophic", width=32),
        "again": tiny("trophic", width=32),
    }
    project = folder.write(trophic_a=configs, highway_a={"one": tiny("highway")}).project
    capsys.readouterr()
    plan(survey(project, CPU), Request())
    said = capsys.readouterr().out
    assert re.search(
        r"one +1 done, 2 to do; [\d.]+ s each; width=16\n +wide +1 to do.*width=32\n +again +1 shared", said
    )
    assert re.search(r"Runs to train: 4, .* Expect about [\d.]+ s", said)
    assert len(list(folder.path.glob(".runs/*/outcome.json"))) == 1


def test_more_workers_than_cores_do_not_shorten_the_plan(folder, tiny, capsys, monkeypatch):
    monkeypatch.setattr("skipbench.execution.machine.cpu_count", lambda: 2)
    monkeypatch.setattr(
        "skipbench.pipeline.plan.time_runs", lambda to_do, _: dict.fromkeys(to_do, Timed(EAGER, 6))
    )
    project = folder.write(trophic_a={"one": tiny("trophic", seeds=8)}).project
    for workers in (1, 2, 8):
        plan(survey(project, detect(workers=workers)), Request())
    assert re.findall(r"Expect about (\d+) s", capsys.readouterr().out) == ["48", "24", "24"]


def test_a_long_job_with_a_large_download_says_so_and_downloads_nothing_yet(folder, capsys):
    project = folder.write("paper", trophic_a={"plain": {"seeds": 1000}}).project
    announce(standing := survey(project, CPU), find_work(standing, Request()), Request())
    assert re.search(
        r"Runs to train: 1000, .* 562.0 MB to download. Expect about [\d.]+ (h|days)", capsys.readouterr().out
    )
    assert not (folder.path / "data" / "raw").exists()


@pytest.mark.parametrize(
    "experiment",
    [
        {"multipath_a": {"huge": {"network": "resnet110", "paths": 16, "width": 16}}},
        {"highway_a": {"huge": {"layers": 1000, "width_scale": 16}}},
    ],
)
def test_a_network_that_no_memory_holds_is_refused_before_any_download(folder, experiment):
    with pytest.raises(UserError, match="weights; the limit is"):
        folder.write("paper", **experiment).run()


def test_pruning_and_trimming_take_only_spare_runs(make_folder, tiny, monkeypatch, trained):
    folder, keys = make_folder(share_data=False), []
    for width in (4, 5, 6, 7):
        folder.write(trophic_a={"one": tiny("trophic", width=width, epochs=1)}).run()
        keys.append(folder.records("trophic_a")[0]["key"])
    old, recent, asked_for, recorded = (folder.path / ".runs" / key for key in keys)
    project = folder.write(trophic_a={"one": tiny("trophic", width=6, epochs=1)}).project
    for run in (old, recorded):
        os.utime(run, (0, 0))

    def left():
        return {path.parent for path in folder.path.glob(".runs/*/weights.*")}

    housekeeping.trim(survey(project, CPU))
    assert len(left()) == 4
    monkeypatch.setattr(housekeeping, "MOST_SPARE_BYTES", 0)
    housekeeping.trim(survey(project, CPU))
    assert left() == {recent, asked_for, recorded}
    assert re.search(
        rf"spare .* run {recent.name} \(trophic .*width=5", folder.command("skipbench", "store").stdout
    )
    assert folder.command("skipbench", "prune").returncode == 0
    assert left() == {asked_for, recorded}
    trained()
    folder.run()
    assert not trained()


def test_auto_takes_the_machines_precision_but_a_run_that_has_begun_keeps_its_own(folder, tiny, monkeypatch):
    (config,) = folder.write(multipath_a={"one": tiny("multipath", seeds=2)}).standing().configs
    monkeypatch.setattr("skipbench.execution.machine.has_bfloat16", lambda _: False)
    config.folder(0).folder.mkdir(parents=True)
    monkeypatch.setattr("skipbench.execution.machine.has_bfloat16", lambda _: True)
    folder.run()
    assert [run["provenance"]["precision"] for run in folder.records("multipath_a")] == [
        "float32",
        "bfloat16",
    ]

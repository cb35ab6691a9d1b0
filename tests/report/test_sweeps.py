import csv

from skipbench.pipeline import job
from skipbench.pipeline.gathering import gather
from skipbench.pipeline.project import open_project
from skipbench.pipeline.work import Request
from skipbench.report import sweeps
from skipbench.studies.multipath.figures import figures


def rows(folder, name):
    return list(csv.DictReader((folder.path / "results/demo/tables" / name).read_text().splitlines()))


def test_a_grid_names_its_settings_and_chooses_on_held_out_images(folder, tiny):
    folder.write(multipath_a={"net": tiny("multipath", paths=1, holdout=0.25)})
    project = open_project(["experiments.multipath_a.grid={learning_rate: [0.1, 1e6]}"], folder.path)
    job.run(project, Request(), folder.standing().machine)
    first, second = rows(folder, "multipath_a_sweep.csv")
    assert (first["learning_rate"], second["Diverged"]) == ("0.1", "1") and "Test accuracy (%)" not in first
    assert first["Choice of learning_rate"] == "best, but at the edge: widen the grid"
    assert [path.name for path in folder.path.glob("results/demo/figures/*.png")] == ["multipath_a_sweep.png"]


def test_a_line_that_has_begun_shows_its_missing_values_and_chooses_none(folder, tiny):
    folder.write(multipath_a={f"net{n}": tiny("multipath", paths=n, epochs=1, holdout=0.25) for n in (1, 2)})
    grid = "experiments.multipath_a.grid={learning_rate: [0.1, 0.2]}"
    project = open_project([grid, "scales.demo.multipath_a.only=[net1_learning_rate_0p1]"], folder.path)
    job.run(project, Request(), folder.standing().machine)
    done, missing = rows(folder, "multipath_a_sweep.csv")
    assert (done["Seeds"], done["Missing"]) == ("1", "") and "Choice of learning_rate" not in done
    assert (missing["learning_rate"], missing["Missing"], missing["Held-out accuracy (%)"]) == (
        "0.2",
        "1",
        "",
    )


def test_a_sweep_written_line_by_line_is_not_drawn_as_depth(folder, tiny):
    configs = {f"rate{n}": tiny("multipath", paths=1, epochs=1, learning_rate=n / 10) for n in (1, 2)}
    folder.write(multipath_a=configs).run()
    results = gather(folder.standing())["multipath_a"]
    assert [each.name for each in figures(results)] == ["convergence"]
    assert sweeps.figure(results, ["learning_rate"]).figure.axes[0].get_xlabel() == "learning_rate"
    assert [row["learning_rate"] for row in rows(folder, "multipath_a_sweep.csv")] == ["0.1", "0.2"]


def test_a_row_names_the_word_vectors_that_it_really_used(folder, tiny):
    folder.write(
        highway_a={"word2vec": tiny("highway", epochs=1, vectors="word2vec", glove_50_only=True)}
    ).run()
    assert rows(folder, "highway_a.csv")[0]["Word vectors"] == "50-d GloVe"

"""One folder a poster, and one line here."""

from skipbench.runs.study import Study

STUDIES = {
    study.name: study
    for study in [
        Study("trophic", "Trophic incoherence in feed-forward networks", most_stacked_seeds=5),
        Study("multipath", "Multi-path networks with feature-dependent cross-connections", probed=True),
        Study("highway", "Highway networks for visual question answering", probed=True),
    ]
}

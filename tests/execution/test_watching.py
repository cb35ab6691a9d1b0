"""What the progress display says of a run."""

from skipbench.execution.watching import latest_note


def test_a_stack_shows_the_mean_of_its_seeds():
    epochs = [{"loss": 1.0, "accuracy": 40.0}, {"loss": 2.0, "accuracy": 50.0}]
    assert latest_note(epochs) == "loss 1.500, accuracy 45.0%"


def test_a_run_with_held_out_data_hides_its_test_figures():
    epoch = {"loss": 1.0, "accuracy": 40.0, "holdout_accuracy": 42.0}
    assert latest_note([epoch]) == "held-out accuracy 42.0%"

"""Makes the trophic networks fast. Editing it retrains nothing."""

from skipbench.execution.acceleration import MOST_RUNS_A_CARD, Applied, Method, can_compile, compiled
from skipbench.studies.trophic.settings import Settings
from skipbench.studies.trophic.task import TrophicTask

LEAST_STEPS_COMPILED = 10_000


def accelerate(task: TrophicTask, precision: str) -> Applied:
    """The choice goes by the settings alone, as compiled code rounds differently.

    The author's step updates one layer at a time, too little to repay a call into compiled code.
    """
    is_long = task.epochs * task.steps_per_epoch >= LEAST_STEPS_COMPILED
    if pays := is_long and task.settings.backward == "exact" and can_compile(task.device):
        task.stack.update = compiled(task.stack.update)
    return Applied(compiled=pays)


def fastest(settings: Settings) -> Method:
    return Method(captured=True, sharing=MOST_RUNS_A_CARD)

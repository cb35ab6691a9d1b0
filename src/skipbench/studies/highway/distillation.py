"""Fine-tunes a trained network on a teacher's answers to the test questions. It sees no label."""

from collections.abc import Iterator

from torch import Tensor
from torch.nn.functional import cross_entropy

from skipbench.studies.highway.predictor import Predictor
from skipbench.studies.highway.task import first_epochs, learning_rates
from skipbench.training.batches import shuffled
from skipbench.training.loop import train
from skipbench.training.seeds import generator
from skipbench.training.task import Batch, Metrics, ModuleTask, make_optimizer


def distil(student: Predictor, teacher: Tensor) -> None:
    """`teacher` holds [test question, answer] probabilities."""
    for _ in train(Distillation(student, teacher)):
        pass
    student.model.zero_grad()  # The gradients take as much memory as the weights.


class Distillation(ModuleTask):
    """With the run's last optimiser, at its last rate."""

    def __init__(self, student: Predictor, teacher: Tensor) -> None:
        settings = student.settings
        self.model, self.test = student.model, student.data.test
        self.seeds, self.device = [student.seed], student.device
        self.teacher = teacher / teacher.sum(1, keepdim=True)
        self.batch_size = min(settings.batch_size, len(teacher))
        self.epochs, self.steps_per_epoch = settings.distil_epochs, len(teacher) // self.batch_size
        rates = learning_rates(settings, len(student.data.answerable()) // settings.batch_size)
        self.rate = rates[-1, -1].to(self.device)
        last = settings.second_optimizer if first_epochs(settings) < settings.epochs else settings.optimizer
        self.optimizer = make_optimizer(last, self.model, self.device)

    def batches(self, epoch: int) -> Iterator[Batch]:
        self.model.train()
        order = shuffled(len(self.teacher), self.batch_size, generator(*self.seeds, "distil", epoch))
        for indices in order.to(self.device):
            features = self.test.features[self.test.rows[indices], 0]
            yield self.rate, features, self.test.tokens[indices], self.teacher[indices]

    def loss(self, *batch: Tensor) -> Tensor:
        features, tokens, probabilities = batch
        return cross_entropy(self.model(features, tokens), probabilities)

    def finish_epoch(self, epoch: int) -> list[Metrics]:
        return [{}]

    def facts(self) -> Metrics:
        return {}

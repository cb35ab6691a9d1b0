"""What the training answers alone say: the answer list, the priors, and statistical filtering."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from skipbench.data.vqa import Annotation, Question
from skipbench.studies.highway.scoring import score
from skipbench.studies.highway.text import most_frequent, tokenise


def annotations_of(questions: Sequence[Question]) -> list[Annotation]:
    """Empty for an unlabelled split."""
    return [question.annotation for question in questions if question.annotation]


class AnswersByType:
    """The training answers of each question type.

    A question's type is read from its opening words, since a test question has no annotation to give it.
    """

    def __init__(self, train: Sequence[Question]) -> None:
        self.openings = {tuple(tokenise(each.question_type)) for each in annotations_of(train)}
        grouped = defaultdict(list)
        for question, annotation in zip(train, annotations_of(train), strict=True):
            grouped[self.type_of(question.text)].append(annotation.answer)
        self.counts = {opening: most_frequent(answers) for opening, answers in grouped.items()}
        self.overall = most_frequent(each.answer for each in annotations_of(train))

    def type_of(self, text: str) -> tuple[str, ...]:
        words = tuple(tokenise(text))
        return next((words[:n] for n in range(len(words), 0, -1) if words[:n] in self.openings), ())

    def most_likely(self, text: str) -> str:
        return self.counts.get(self.type_of(text), self.overall)[0][0]

    def allowed(self, question_type: tuple[str, ...], share: float) -> set[str]:
        """The type's most frequent answers, as many as it takes to make up that share of them."""
        answers, counts = zip(*self.counts.get(question_type, self.overall), strict=True)
        needed = share * sum(counts)
        return {
            a
            for a, count, total in zip(answers, counts, accumulate(counts), strict=True)
            if total - count < needed
        }


def baselines(train: Sequence[Question], test: Sequence[Question]) -> dict[str, float]:
    """What a model that has learned nothing scores."""
    if not (annotations := annotations_of(test)):
        return {}
    by_type = AnswersByType(train)
    guesses = {
        "always_yes": ["yes"] * len(test),
        "always_no": ["no"] * len(test),
        "type_prior": [by_type.most_likely(question.text) for question in test],
    }
    return {name: score(said, annotations)["overall"] for name, said in guesses.items()}

"""The faults that other VQA code has had, and the line between training and validation labels."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import timm
import torch
from PIL import Image

from skipbench.data import places
from skipbench.data.source import Source
from skipbench.data.vqa import Annotation, Question, read_questions
from skipbench.errors import UserError
from skipbench.studies.highway import features
from skipbench.studies.highway.answers import AnswersByType
from skipbench.studies.highway.probes import _other_images
from skipbench.studies.highway.questions import Questions
from skipbench.studies.highway.text import tokenise

QUESTIONS, LABELS = "OpenEnded_mscoco_{}_questions.json", "mscoco_{}_annotations.json"


@pytest.fixture
def own_data(make_folder, demo):
    """A folder at a real scale, whose raw data is a copy of the generated files."""

    def make():
        folder = make_folder(share_data=False)
        for name in ("vqa_v1", "vectors"):
            shutil.copytree(places.folder_of(demo, name), folder.path / "data" / "raw" / name)
        return folder, folder.path / "data" / "raw" / "vqa_v1"

    return make


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


@pytest.mark.parametrize("task_type", ["Open-Ended", "OpenEnded", "Multiple Choice", "MultipleChoice"])
def test_questions_join_their_annotations_by_id_under_any_task_type(own_data, task_type):
    _, data = own_data()
    files = data / QUESTIONS.format("val2014"), "val2014", data / LABELS.format("val2014")
    before = read_questions(*files)
    edit(files[0], lambda content: content.update(task_type=task_type, questions=content["questions"][::-1]))
    assert read_questions(*files) == before
    edit(files[2], lambda content: content["annotations"].pop(0))
    with pytest.raises(UserError, match=f"1 extra: {before[0].id}"):
        read_questions(*files)


def test_the_order_of_the_files_changes_no_word_or_answer_id(own_data, make_config, demo):
    folder, data = own_data()
    edit(data / QUESTIONS.format("train2014"), lambda content: content["questions"].reverse())
    edit(data / LABELS.format("train2014"), lambda content: content["annotations"].reverse())
    workspaces = demo, replace(demo, home=folder.path, scale="small")
    configs = [make_config("highway", workspace) for workspace in workspaces]
    first, second = (Questions(each.settings, each.inputs, torch.device("cpu")) for each in configs)
    assert (first.vocabulary, first.answers) == (second.vocabulary, second.answers)
    assert torch.equal(first.train.tokens, second.train.tokens)


def test_no_validation_label_reaches_the_vocabulary_filter_search_or_distillation(own_data, tiny):
    def relabel(content):
        for each in content["annotations"]:
            each.update(
                multiple_choice_answer="zebra", question_type="what shape", answers=[{"answer": "zebra"}] * 10
            )

    shared = tiny(
        "highway", holdout=0.2, filter_share=0.8, distil_epochs=2, multiple_choice=True, ten_crops=True
    )
    outcomes = []
    for changed in (False, True):
        folder, data = own_data()
        if changed:
            edit(data / LABELS.format("val2014"), relabel)
        folder.write("small", highway_ensemble={f"trial_{n}": shared | {"member": n} for n in (1, 2)}).run()
        runs, results = folder.records("highway_ensemble"), folder.path / "results" / "small"
        ranking = (results / "tables" / "highway_ensemble.csv").read_text().splitlines()
        outcomes.append(
            {
                "weights": [run["weights_hash"] for run in runs],
                "held out": [[epoch["holdout_accuracy"] for epoch in run["history"]] for run in runs],
                "ranking": [line.split(",")[0] for line in ranking],
                "answers": {path.name: path.read_text() for path in results.glob("predictions/*/*")},
            }
        )
        assert (runs[0]["history"][-1]["accuracy"] == 0) == changed
        assert "distilled" in folder.records("highway_ensemble", "probes")[-1]["values"]
    assert len(outcomes[0]["answers"]) == 6
    assert outcomes[0] == outcomes[1]


def test_the_vocabulary_and_the_held_out_images_keep_to_their_sides(own_data, make_config, demo):
    folder, data = own_data()
    edit(
        data / QUESTIONS.format("val2014"), lambda content: content["questions"][0].update(question="Zebra?")
    )
    config = make_config("highway", replace(demo, home=folder.path, scale="small"), holdout=0.25)
    questions = Questions(config.settings, config.inputs, torch.device("cpu"))
    assert "zebra" not in questions.vocabulary and questions.test.tokens[0, :2].tolist() == [1, 0]
    train, held = ({q.image for q in side.questions} for side in (questions.train, questions.holdout))
    assert (len(train), len(held), train & held) == (180, 60, set())


@pytest.mark.parametrize("dataset", ["vqa_v1", "vqa_v2"])
def test_an_unlabelled_test_split_gives_a_submission_and_no_score(folder, tiny, dataset):
    folder.write(
        highway_depth={"one": tiny("highway", dataset=dataset, train_on="train_val", test_on="test")}
    ).run()
    (submission,) = folder.path.glob("results/demo/predictions/*/*")
    answers = json.loads(submission.read_text())
    assert len(answers) == 80 and set(answers[0]) == {"question_id", "answer"}
    assert folder.metrics()["highway_depth"]["one"]["accuracy"] is None
    assert folder.records("highway_depth")[0]["data"]["train"] == 4 * (240 + 60)


def test_a_question_without_its_image_names_the_file(own_data, tiny):
    folder, data = own_data()
    (image := data / "val2014" / "COCO_val2014_000000001003.jpg").unlink()
    with pytest.raises(UserError, match=f"{image.name} is missing.*It is at http"):
        folder.write("small", highway_depth={"one": tiny("highway")}).run()


@pytest.mark.parametrize(("share", "kept"), [(0.5, {"2"}), (0.9, {"2", "1"}), (0.91, {"2", "1", "red"})])
def test_filtering_keeps_a_types_most_frequent_answers(share, kept):
    asked = [("How many cats?", "how many", answer) for answer in ["2"] * 6 + ["1"] * 3 + ["red"]]
    asked += [("How big is it?", "how", "huge")] * 50
    by_type = AnswersByType(
        [Question(0, "", text, None, Annotation(kind, "", a, [])) for text, kind, a in asked]
    )
    assert by_type.allowed(by_type.type_of("HOW MANY owls?"), share) == kept
    assert by_type.most_likely("How tall?") == "huge"


def test_a_question_has_the_same_words_however_it_was_typed():
    typed = "What\u2019s\u00a0in the CAFE\u0301 ?"
    assert tokenise(typed) == tokenise("what's in the caf\u00e9?") == ["what", "'s", "in", "the", "caf\u00e9"]


def test_shuffling_leaves_no_question_its_own_image():
    rows = torch.arange(30).repeat_interleave(3)
    assert (_other_images(rows) != rows).all() and len(_other_images(rows).unique()) == 30


@pytest.mark.parametrize(("name", "side"), [("resnet50.tv_in1k", 224), ("inception_v3.tf_in1k", 299)])
@pytest.mark.parametrize(("crops", "views"), [("centre", 1), ("flipped", 2), ("ten", 10)])
def test_each_encoder_gets_its_own_preprocessing(name, side, crops, views):
    with torch.device("meta"):
        encoder = timm.create_model(name)
    image = Image.fromarray(np.random.default_rng(0).integers(256, size=(300, 400, 3), dtype=np.uint8))
    prepare, config = features.preprocessing(encoder, crops), encoder.pretrained_cfg
    assert prepare(image).shape == (views, 3, side, side)
    assert len(prepare(image).sum((1, 2)).unique(dim=0)) == views
    white = (1 - torch.tensor(config["mean"])) / torch.tensor(config["std"])
    torch.testing.assert_close(prepare(Image.new("RGB", (90, 60), "white"))[-1, :, 0, 0], white)


def test_an_interrupted_extraction_goes_on_where_it_stopped(demo, tmp_path, monkeypatch):
    folder = places.folder_of(demo, "vqa_v1") / "val2014"
    images = Source("coco", folder, tuple(sorted(path.name for path in folder.iterdir())[:21]), "")
    opened, open_rgb = [], features.open_rgb

    def extract(name, broken=None):
        def opening(path):
            if path == broken:
                raise KeyboardInterrupt
            opened.append(path)
            return open_rgb(path)

        opened.clear()
        monkeypatch.setattr(features, "open_rgb", opening)
        (tmp_path / name).mkdir(exist_ok=True)
        features.image_features(tmp_path / name, images, "tiny", True, "flipped", "cpu")
        return np.load(tmp_path / name / "features.npy")

    monkeypatch.setattr(features, "IMAGES_BETWEEN_SAVES", 8)
    whole = extract("whole")
    with pytest.raises(KeyboardInterrupt):
        extract("cut", broken=images.paths[18])
    assert np.array_equal(extract("cut"), whole)
    assert set(opened) == {images.paths[0], *images.paths[16:]}
    encoder = features.load_encoder("tiny", True).eval()
    expected = encoder(features.preprocessing(encoder, "flipped")(open_rgb(images.paths[20])))
    np.testing.assert_allclose(whole[20], expected.detach(), atol=1e-4, rtol=1e-4)

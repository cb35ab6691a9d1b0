import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skipbench.data.vqa import Annotation, read_annotations, read_results
from skipbench.errors import UserError
from skipbench.studies.highway.scoring import consensus, score, score_files


def write_case(folder, results, ids=(1, 2, 3)):
    about = {"question_type": "how many", "answer_type": "number", "multiple_choice_answer": "2"}
    humans = [{"answer": answer} for answer in ["2"] * 8 + ["3"] * 2]
    annotations = [{"question_id": number, **about, "answers": humans} for number in ids]
    (folder / "annotations.json").write_text(json.dumps({"annotations": annotations}))
    (folder / "results.json").write_text(json.dumps(results))
    return folder / "annotations.json", folder / "results.json"


def test_every_case_of_the_official_scorer(shared):
    cases = list(map(json.loads, (shared / "reference" / "vqa_scores.jsonl").read_text().splitlines()))
    assert cases
    for case in cases:
        for rules in (2016, 2021):
            assert 100 * consensus(case["prediction"], case["answers"], rules) == pytest.approx(
                case[f"score_{rules}"]
            ), case


def test_the_totals_on_the_v2_sample(shared, tmp_path):
    subprocess.run([sys.executable, shared / "data" / "unpack.py", tmp_path, "vqa_v2"], check=True)
    annotations = list(read_annotations(next(tmp_path.rglob("*val2014_annotations.json"))).values())
    guesses = [
        ["yes"] * len(annotations),
        [a.answer for a in annotations],
        [a.human_answers[0] for a in annotations],
    ]
    totals = [
        round(score(said, annotations, rules)["overall"], 2) for said in guesses for rules in (2016, 2021)
    ]
    assert totals == [29.87, 29.87, 98.31, 98.55, 91.42, 91.64]


@given(
    st.lists(st.sampled_from(["cat", "dog", "owl"]), min_size=10, max_size=10), st.sampled_from([2016, 2021])
)
def test_the_score_is_the_mean_over_leaving_one_out(humans, rules):
    left_out = [min(1, (humans[:n] + humans[n + 1 :]).count("cat") / 3) for n in range(10)]
    assert consensus("cat", humans, rules) == pytest.approx(sum(left_out) / 10)


def test_todays_rules_normalise_both_sides():
    humans = ["Two"] * 4 + ["dog"] * 6
    assert [consensus(said, humans, 2021) for said in ("2", "two", "The Dog.")] == [1, 1, 1]
    assert consensus("Two", humans, 2016) == 0


def test_one_answer_a_question_is_scored_by_exact_match():
    scored = score(["red", "blue"], [Annotation("what", "other", "red", ["red"])] * 2)
    assert (scored["metric"], scored["overall"]) == ("exact match", 50)


def test_the_command_joins_by_id_and_prints_json(tmp_path):
    results = [{"question_id": n, "answer": answer} for n, answer in [(3, "no"), (1, "Two"), (2, "3")]]
    printed = subprocess.check_output(["skipbench", "score-vqa", *write_case(tmp_path, results)])
    assert json.loads(printed) == {
        "metric": "VQA accuracy",
        "overall": 53.33,
        "by_answer_type": {"number": 53.33},
        "by_question_type": {"how many": 53.33},
    }


def test_ids_that_do_not_match_are_named(tmp_path):
    files = write_case(tmp_path, [{"question_id": number, "answer": "2"} for number in (1, 1, 2, 77)])
    with pytest.raises(UserError, match="1 missing: 3\n  1 extra: 77\n  1 repeated: 1"):
        score_files(*files)


@pytest.mark.parametrize(
    ("results", "cause"),
    [
        ({"1": "2"}, "JSON list"),
        ([{"question_id": "1", "answer": "2"}], "whole"),
        ([{"question_id": 1}], "'answer' is missing or not text"),
    ],
)
def test_results_of_another_shape_are_refused(tmp_path, results, cause):
    with pytest.raises(UserError, match=cause):
        score_files(*write_case(tmp_path, results))


def test_a_null_human_answer_is_named(tmp_path):
    annotations, results = write_case(tmp_path, [{"question_id": n, "answer": "2"} for n in (1, 2, 3)])
    annotations.write_text(annotations.read_text().replace('"answer": "2"', '"answer": null', 1))
    with pytest.raises(UserError, match="annotation file: 'answer' is missing or not text"):
        score_files(annotations, results)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_score_the_same(tmp_path, encoding):
    files = write_case(tmp_path, [{"answer": "3", "question_id": number} for number in (1, 2, 3)])
    for path in files:
        path.write_text(json.dumps(json.loads(path.read_text()), indent=1), encoding, newline="\r\n")
    assert score_files(*files)["overall"] == 60


def test_json_lines_are_named_as_the_cause(tmp_path):
    (tmp_path / "results.jsonl").write_text('{"question_id": 1, "answer": "yes"}\n' * 2)
    with pytest.raises(UserError, match="JSON Lines"):
        read_results(tmp_path / "results.jsonl")

import json

import pytest
import torch
from scipy.stats import kstest

from pocketderm_train import loop
from pocketderm_train.batches import Batch, Batches
from pocketderm_train.calibrated import CalibratedStudent
from pocketderm_train.dataset import Sample
from pocketderm_train.errors import RecipeError
from pocketderm_train.faculty import CHOICES, Faculty
from pocketderm_train.learner import Learner
from pocketderm_train.machine import Machine
from pocketderm_train.mixup import Mixer
from pocketderm_train.objective import Objective
from pocketderm_train.pipeline import train
from pocketderm_train.recipe import Noise
from pocketderm_train.recipe_files import read_recipe
from pocketderm_train.rivals import AddedNoise
from pocketderm_train.schedules import rate_factor
from pocketderm_train.student import Seen, Student
from pocketderm_train.subsets import subsets_of
from pocketderm_train.teaching import teach


class TestTeachers:
    @pytest.mark.parametrize(
        ("epoch", "chosen"),
        {
            1: [0],
            100: [0],
            101: [1],
            200: [1],
            201: [2],
            301: [3],
            400: [3],
            401: [0, 1, 2, 3],
        }.items(),
    )
    def test_the_curriculum_changes_teacher_where_the_paper_does(self, epoch, chosen):
        assert CHOICES["curriculum"](4, epoch, 500, 0) == chosen

    @pytest.mark.parametrize(
        ("target", "logits"),
        [("best", {8}), ("mean", {4}), ("random", {1, 3, 8}), ("curriculum", {1})],
    )
    def test_targets(self, target, logits):
        teachers = [lambda _, k=k: Seen(None, None, torch.tensor(k)) for k in (1.0, 3.0, 8.0)]
        faculty = Faculty(teachers, target, 8)
        assert {faculty.logits(None, 1, draw).item() for draw in range(6)} == logits

    def test_they_are_ranked_on_val_and_trained_once(self, tiny, course, tmp_path, monkeypatch):
        taught, accuracies, fit = [], iter([0.9, 0.4] * 2), loop.fit

        def watch(student, objective, *rest):
            taught.append(objective.faculty)
            return fit(student, objective, *rest)

        monkeypatch.setattr(loop, "fit", watch)
        monkeypatch.setattr(
            "pocketderm_train.teaching.validate", lambda *_: {"val_accuracy": next(accuracies)}
        )
        for name in ("kde-ct", "kd-sm"):
            (tmp_path / name).mkdir()
            teach(tiny(name), course, Machine(), tmp_path / name, tmp_path / "shelf")
        assert [bool(faculty) for faculty in taught] == [False, False, True, True]
        ranked = [type(teacher.backbone.network).__name__ for teacher in taught[-1]._teachers]
        assert ranked == ["EfficientNet", "ResNet"]


class TestMixup:
    @pytest.mark.parametrize(
        ("name", "pairs"),
        {
            "mx1": {("spots", "spots")},
            "mx2": {("ring", "ring")},
            "mx3": {("band", "band")},
            "mx4": {("spots", "ring"), ("ring", "spots")},
            "mx5": {("ring", "band"), ("band", "ring")},
            "mx5-prototype": {("ring", "band"), ("band", "ring")},
            "mx6": {("spots", "band"), ("band", "spots")},
            "mixup": {(a, b) for a in ("spots", "ring", "band") for b in ("spots", "ring", "band")},
        }.items(),
    )
    def test_pairs(self, course, name, pairs):
        torch.manual_seed(0)
        mixer = Mixer(read_recipe(name).mixup, course)
        labels = [course.classes.labels[k] for k in course.labels]
        drawn = [(index, mixer.pair(index)) for index in list(range(len(labels))) * 30]
        assert {(labels[i], labels[pair[0]]) for i, pair in drawn if pair} == pairs
        assert not {labels[i] for i, pair in drawn if not pair} & {first for first, _ in pairs}
        assert kstest([pair[1] for _, pair in drawn if pair], "uniform").pvalue > 0.01

    def test_pixels_and_labels_are_mixed_alike(self, tiny, course, monkeypatch):
        def painted(self, index):
            target = torch.eye(3)[course.conditions[index]]
            return Batch(target.expand(1, 4, 4, 3), target[None])

        monkeypatch.setattr(Batches, "_example", painted)
        batch = Batches(tiny("mixup"), course, Machine())[0]
        torch.testing.assert_close(batch.image[:, 0, 0], batch.targets)
        assert (batch.targets.amax(1) < 1).any()

    def test_isic_falls_into_the_papers_subsets(self):
        counts = {"AK": 8, "BCC": 33, "BKL": 26, "MEL": 45, "NV": 128, "SCC": 6}
        samples = [Sample("", label) for label, count in counts.items() for _ in range(count)]
        expected = {"head": ["NV", "MEL"], "middle": ["BCC", "BKL"], "tail": ["AK", "SCC"]}
        assert subsets_of(samples) == expected

    def test_given_subsets_must_cover_the_labels(self, tiny, long_tail, tmp_path):
        recipe = tiny("mx5", "subsets={head=['spots'], middle=['ring'], tail=['bnad']}")
        with pytest.raises(RecipeError, match="each of these once: band, ring, spots"):
            train(long_tail, tmp_path / "run", recipe)


class TestNoise:
    @pytest.mark.parametrize("adversarial", [False, True])
    def test_half_the_batch_gets_it_at_the_stated_strength(self, adversarial):
        torch.manual_seed(0)
        batch = Batch(torch.full((8, 64, 64, 3), 0.5), torch.zeros(8, 2))
        noisy = AddedNoise(Noise(sigma=0.1, adversarial=adversarial))(batch)
        assert noisy.std((1, 2, 3)).tolist() == pytest.approx([0.1] * 4 + [0] * 4, abs=0.003)

    def test_the_generator_learns_to_hurt_the_student(self, tiny):
        torch.manual_seed(0)
        student = Student("test_vit", 32, 2, pretrained=False)
        student.head.weight.data *= 10
        objective = Objective({"idle": (1, _Idle())}, Noise(sigma=0.3, adversarial=True))
        schedule = tiny("ant", "schedule.rival_rate=0.01", "schedule.weight_decay=0").schedule
        learner = Learner(student, objective, schedule, Machine())
        batch = Batch(torch.full((8, 32, 32, 3), 0.5), torch.eye(2)[[0] * 8])
        before = student(batch.image).logits
        errors = [-learner.step(batch, 1)["noise_generator"] for _ in range(20)]
        assert errors[-1] > 2 * errors[0]
        torch.testing.assert_close(student(batch.image).logits, before)


class _Idle(torch.nn.Module):
    def forward(self, seen, batch):
        return 0 * seen.logits.sum()


class TestSchedule:
    def test_steps_fall_after_epochs_150_and_250_of_500(self):
        factors = [rate_factor("steps", epoch - 1, 500) for epoch in (150, 151, 250, 251)]
        assert factors == pytest.approx([1, 0.1, 0.1, 0.01])

    def test_an_epoch_shows_every_photo(self, tiny, course):
        order = Batches(tiny("plain"), course, Machine())._order(0).flatten()
        assert set(order.bincount(minlength=len(course.labels)).tolist()) <= {1, 2}

    def test_full_balance_evens_out_the_labels(self, tiny, course):
        order = Batches(tiny("plain", "schedule.balance=1"), course, Machine())._order(0)
        counts = course.labels[order.flatten()].bincount()
        assert counts.max() - counts.min() <= 1

    def test_early_stopping_keeps_the_best_epoch(self, tiny, course, tmp_path, monkeypatch):
        losses, heads = iter([3, 2, 4, 2.5, 1]), []

        def validate(student, *_):
            heads.append(student.head.weight.detach().clone())
            return {"val_loss": next(losses)}

        monkeypatch.setattr(loop, "validate", validate)
        recipe = tiny("plain", "schedule.epochs=5", "schedule.patience=2")
        for _ in ("first", "resumed"):
            (student,), history, _ = teach(recipe, course, Machine(), tmp_path, tmp_path)
            assert len(history) == 4
            assert torch.equal(student.head.weight, heads[1])


@pytest.mark.parametrize(
    ("name", "terms"),
    {
        "ant": ["labels", "noise_generator"],
        "kde-st": ["teacher_logits", "adversarial", "discriminator"],
        "mx5-prototype": ["labels", "prototype_pull"],
        "arpl": ["labels", "reciprocal_margin"],
        "ls-randaugment": ["labels"],
        "ensemble-m": None,
    }.items(),
)
def test_each_kind_of_recipe_gives_a_run_that_answers(tiny, long_tail, tmp_path, name, terms):
    train(long_tail, tmp_path / "run", tiny(name))
    result = CalibratedStudent.load(tmp_path / "run").as_model().predict(long_tail / "ring/0.png")
    assert sum(result.probabilities.values()) == pytest.approx(1)
    if terms:
        columns = (tmp_path / "run" / "history.csv").read_text().splitlines()[0].split(",")
        assert columns[1:-3] == terms
    else:
        assert len(json.loads((tmp_path / "run" / "run.json").read_text())["teachers"]) == 2

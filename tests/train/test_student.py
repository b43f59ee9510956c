import pytest
import torch
from torch import nn

from pocketderm_train.cost import count_macs, count_parameters
from pocketderm_train.decision import Decision
from pocketderm_train.equalising import equalise
from pocketderm_train.errors import RecipeError
from pocketderm_train.networks import create_network
from pocketderm_train.rounding import fold_batch_norm, round_convolutions, to_int8
from pocketderm_train.student import Ensemble, Student
from pocketderm_train.traced import trace, watch_stored_maps


def with_random_norms(network):
    torch.manual_seed(0)
    for norm in network.modules():
        if isinstance(norm, nn.BatchNorm2d):
            norm.running_mean.normal_(0, 0.2)
            norm.running_var.uniform_(0.5, 2)
            norm.weight.data.uniform_(0.5, 1.5)
    return network.eval()


@pytest.mark.parametrize(
    ("network", "folds_all"),
    [
        ("mobilenetv3_small_100", True),
        ("resnet10t", True),
        ("densenet121", False),
        ("test_vit", True),
    ],
)
def test_folding_keeps_the_function(network, folds_all):
    student = with_random_norms(Student(network, 64, 3, pretrained=False))
    image = torch.rand(2, 64, 64, 3)
    before = student(image).features
    fold_batch_norm(student.backbone, image)
    torch.testing.assert_close(student(image).features, before, atol=1e-4, rtol=1e-3)
    assert folds_all != any(isinstance(part, nn.BatchNorm2d) for part in student.modules())


def test_trimming_drops_the_last_residual_blocks():
    """Each of MobileNetV3-Large's last two blocks has 797,360 parameters."""
    whole, trimmed = (
        Student("mobilenetv3_large_100", 64, 3, pretrained=False, trim=trim) for trim in (0, 2)
    )
    assert count_parameters(whole) - count_parameters(trimmed) == 2 * 797_360
    assert trimmed(torch.rand(2, 64, 64, 3)).logits.shape == (2, 3)
    with pytest.raises(RecipeError, match="has 10 blocks"):
        Student("mobilenetv3_large_100", 64, 3, pretrained=False, trim=11)


def test_rounding_is_per_channel_and_settles():
    conv = nn.Conv2d(3, 3, 1)
    weights = torch.tensor([[1.27, -0.504, 0.004], [0, 0, 0], [-254, 3.1, 0.9]])
    conv.weight.data = weights[..., None, None]
    round_convolutions(conv)
    integers, scale = to_int8(conv.weight)
    assert integers.flatten().tolist() == [127, -50, 0, 0, 0, 0, -127, 2, 0]
    torch.testing.assert_close(integers * scale, conv.weight, atol=0, rtol=2e-7)


def test_costs_match_the_published_ones():
    """torchvision lists MobileNetV3-Small at 2,542,856 parameters, and its paper at 56 M MACs."""
    network = create_network("mobilenetv3_small_100", 224, 1000, pretrained=False).eval()
    assert count_parameters(network) == 2_542_856
    assert count_macs(network, torch.zeros(1, 3, 224, 224)) // 10**6 == 56


@pytest.mark.parametrize(
    ("network", "millions"),
    {
        "alexnet": 57.0,
        "vgg16": 134.3,
        "inception_v3": 21.8,
        "resnet50": 23.5,
        "resnext101_32x8d": 86.8,
        "seresnext101_32x4d": 46.9,
        "densenet121": 7.0,
        "efficientnet_b0": 4.0,
        "mnasnet_100": 3.1,
        "mobilenetv2_100": 2.2,
        "mobilenetv3_small_100": 1.5,
    }.items(),
)
def test_parameter_counts_are_those_of_back_et_al(network, millions):
    student = Student(network, 96, 4, pretrained=False, hidden=True)
    assert count_parameters(student) / 1e6 == pytest.approx(millions, abs=0.051)


def test_an_ensemble_averages_logits():
    members = [
        Student(name, 64, 3, pretrained=False).eval() for name in ("test_vit", "test_resnet")
    ]
    image = torch.rand(2, 64, 64, 3)
    first, second = (member(image).logits for member in members)
    torch.testing.assert_close(Ensemble(members)(image).logits, (first + second) / 2)


class TestDecision:
    @pytest.fixture
    def decision(self):
        """Always gives the labels 0.5, 0.3 (from two conditions) and 0.2."""
        student = Student("test_resnet", 64, 4, pretrained=False)
        student.head.weight.data.zero_()
        student.head.bias.data = torch.tensor([0.5, 0.1, 0.2, 0.2]).log()
        decision = Decision(student, torch.eye(3)[[0, 1, 1, 2]], 4).eval()
        decision.novelty_limit.fill_(10)
        return decision

    @staticmethod
    def answer(decision):
        torch.manual_seed(0)
        answer = decision(torch.randint(256, (1, 64, 64, 3), dtype=torch.uint8))
        return answer.verdict[0].tolist(), answer.candidates[0].tolist()

    @pytest.mark.parametrize(
        ("thresholds", "verdict", "candidates"),
        [
            ([0.4, 0.4, 0.4], [1, 0, 0, 0], [1, 0, 0]),
            ([0.6, 0.4, 0.1], [1, 0, 0, 0], [0, 0, 1]),
            ([0.4, 0.4, 0.1], [0, 1, 0, 0], [1, 0, 1]),
            ([0.9, 0.9, 0.9], [0, 1, 0, 0], [1, 1, 0]),
        ],
    )
    def test_candidates(self, decision, thresholds, verdict, candidates):
        decision.class_thresholds.copy_(torch.tensor(thresholds))
        assert self.answer(decision) == (verdict, candidates)

    def test_retake_comes_before_unknown(self, decision):
        decision.novelty_limit.fill_(0)
        assert self.answer(decision) == ([0, 0, 1, 0], [0, 0, 0])
        decision.checks.limits.fill_(2)
        assert self.answer(decision) == ([0, 0, 0, 1], [0, 0, 0])

    @pytest.mark.parametrize("head", ["linear", "prototype", "reciprocal"])
    def test_the_heat_map_is_the_gradient_times_the_features(self, head):
        torch.manual_seed(0)
        student = Student("test_resnet", 128, 3, pretrained=False, head=head).eval()
        next(student.head.parameters()).data *= 1000
        image = torch.rand(1, 128, 128, 3)
        seen = student(image)
        (gradient,) = torch.autograd.grad(seen.logits.max() - seen.logits.mean(), seen.feature_map)
        expected = (gradient * seen.feature_map).sum(1).relu().flatten(1)
        heatmap = Decision(student, torch.eye(3), 4).decide(image).heatmap
        torch.testing.assert_close(heatmap, expected / expected.max(), atol=2e-3, rtol=0)


def test_equalising_keeps_the_function_and_narrows_an_outlying_channel():
    student = with_random_norms(Student("mobilenetv4_conv_small_035", 64, 3, pretrained=False))
    x = torch.rand(4, 3, 64, 64)
    fold_batch_norm(student.backbone, x.permute(0, 2, 3, 1))
    graph = trace(student.backbone.network).requires_grad_(False)
    student.backbone.network.blocks[2][-1].pw_proj.conv.bias[0] += 1000  # feeds the sum add_4

    def spread():
        peaks = {}
        watch_stored_maps(
            graph, x, lambda node, y: peaks.update({node.name: y.abs().amax((0, 2, 3))})
        )
        return peaks["add_4"].max() / peaks["add_4"].median()

    before, spread_before = graph(x), spread()
    equalise(graph, x)
    torch.testing.assert_close(graph(x), before, atol=1e-3, rtol=1e-3)
    assert spread() < spread_before / 3

"""The whole decision, from 8-bit pixels to a verdict. Every format is converted from this."""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from pocketderm_train.networks import to_image
from pocketderm_train.novelty import SCORERS
from pocketderm_train.photo_checks import Metering, PhotoChecks
from pocketderm_train.student import Ensemble, Student


class Answer(NamedTuple):
    """The graph's outputs, each float32 [B, N], as docs/model-format.md defines them."""

    verdict: Tensor
    candidates: Tensor
    probabilities: Tensor
    novelty: Tensor
    problems: Tensor
    heatmap: Tensor


class Decision(nn.Module):
    """Written without branches or indexing by value, in operators that every format has."""

    membership: Tensor  # [conditions, labels]
    temperature: Tensor  # [1]
    novelty_limit: Tensor  # [1]
    class_thresholds: Tensor  # [labels]
    slopes: Tensor | None  # [conditions, map width]: each logit's, where the head doesn't say

    def __init__(
        self,
        student: Student | Ensemble,
        membership: Tensor,
        novelty_rank: int,
        scorer: str = "mahalanobis",
        metering: Metering = "middle",
    ) -> None:
        super().__init__()
        conditions, labels = membership.shape
        self.student = student
        self.scorer = SCORERS[scorer](student.width, conditions, novelty_rank)
        self.checks = PhotoChecks(metering)
        self.register_buffer("membership", membership)
        self.register_buffer("temperature", torch.ones(1))
        self.register_buffer("novelty_limit", torch.zeros(1))
        self.register_buffer("class_thresholds", torch.zeros(labels))
        slopes = torch.zeros(conditions, student.map_width) if student.hidden else None
        self.register_buffer("slopes", slopes)

    def forward(self, pixels: Tensor) -> Answer:
        """uint8 [B, S, S, 3]."""
        return self.decide(to_image(pixels))

    def decide(self, image: Tensor) -> Answer:
        """[B, S, S, 3] in 0…1."""
        seen = self.student(image)
        by_condition = (seen.logits / self.temperature).softmax(1)
        probabilities = by_condition @ self.membership
        ranks = (probabilities[:, None] > probabilities[:, :, None]).float().sum(2)  # 0: likeliest
        novelty = self.scorer(seen.features, seen.logits)
        problems = self.checks(self.checks.qualities(image))

        plausible = (probabilities >= self.class_thresholds).float()
        count = plausible.sum(1, keepdim=True)
        none, one = (count < 0.5).float(), ((count - 1).abs() < 0.5).float()
        retake = problems.amax(1, keepdim=True)
        judged = (1 - retake) * (novelty <= self.novelty_limit).float()
        verdict = torch.cat([judged * one, judged * (1 - one), 1 - retake - judged, retake], 1)
        candidates = judged * (plausible + none * (ranks < 1.5).float())

        likeliest = by_condition * ((ranks < 0.5).float() @ self.membership.T)
        heatmap = self._heatmap(seen.feature_map, likeliest)
        return Answer(verdict, candidates, probabilities, novelty, problems, heatmap)

    def _heatmap(self, feature_map: Tensor, shares: Tensor) -> Tensor:
        """Each cell's evidence for a mix of conditions over the average one, scaled to 0…1."""
        contrast = shares / shares.sum(1, keepdim=True) - 1 / shares.shape[1]
        slopes = self.student.get_submodule("head").weight if self.slopes is None else self.slopes
        direction = contrast @ cast(Tensor, slopes)  # [B, D]
        cells = feature_map.permute(0, 2, 3, 1).flatten(1, 2)  # [B, H × H, D]
        evidence = (cells * direction[:, None]).sum(2).relu()
        return evidence / (evidence.amax(1, keepdim=True) + 1e-3)

"""The novelty scorers that can live in a model file. For each, higher is more unfamiliar."""

import torch
import torch.nn.functional as F
from sklearn.covariance import ledoit_wolf
from torch import Tensor, nn

_EVALUATION_ONLY = {"odin": "gradients", "mc-dropout": "random sampling"}


class Scorer(nn.Module):
    """Maps (features [B, D], logits [B, classes]) to [B, 1]. This kind's score is above 0."""

    def __init__(self, width: int, classes: int, rank: int) -> None:
        super().__init__()

    def fit(self, features: Tensor, classes: Tensor) -> None:
        """Learn from the training photos, if there is anything to learn."""

    def excess(self, score: Tensor | float, limit: Tensor) -> Tensor:
        """How far `score` is beyond `limit`, on a logarithmic scale."""
        return (score / limit.clamp_min(1e-12)).clamp_min(1e-12).log()


class LogScorer(Scorer):
    """Its score is a logarithm already, and has either sign."""

    def excess(self, score: Tensor | float, limit: Tensor) -> Tensor:
        return score - limit


class MaxSoftmax(Scorer):
    """1 − maxₖ softmax(logits)ₖ (Hendrycks and Gimpel 2017)."""

    def forward(self, features: Tensor, logits: Tensor) -> Tensor:
        return 1 - logits.softmax(1).amax(1, keepdim=True)


class MaxLogit(LogScorer):
    """−maxₖ logitₖ: ARPL's score."""

    def forward(self, features: Tensor, logits: Tensor) -> Tensor:
        return -logits.amax(1, keepdim=True)


class PrototypeDistance(Scorer):
    """minₖ dₖ. Unlike the softmax of −d, it sees a photo that is far from every prototype."""

    def forward(self, features: Tensor, logits: Tensor) -> Tensor:
        return (-logits).amin(1, keepdim=True)


class Energy(LogScorer):
    """−log Σₖ exp(logitₖ) (Liu et al. 2020), in a form that can't overflow."""

    def forward(self, features: Tensor, logits: Tensor) -> Tensor:
        return logits.softmax(1).amax(1, keepdim=True).log() - logits.amax(1, keepdim=True)


class Mahalanobis(Scorer):
    """minₖ (f − μₖ)ᵀ Σ⁻¹ (f − μₖ) / D on unit-length features f.

    Lee et al. 2018; normalised as in Müller and Hein 2025. A full Σ⁻¹ would be as large as the
    network, so Σ keeps its `rank` leading directions U, and the others share their mean variance
    σ² (probabilistic PCA): the distance of x is ‖Λ^(−1/2) Uᵀx‖² + ‖x − UUᵀx‖² / σ².
    """

    centre: Tensor  # [D]
    basis: Tensor  # [rank, D]
    means: Tensor  # [classes, D], from the centre
    projected_means: Tensor  # [classes, rank]
    discounts: Tensor  # [rank]: 1 − σ²/λ
    precision: Tensor  # [1]: 1 / (σ² D)

    def __init__(self, width: int, classes: int, rank: int) -> None:
        super().__init__(width, classes, rank)
        rank = min(rank, width - 1)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("basis", torch.zeros(rank, width))
        self.register_buffer("means", torch.zeros(classes, width))
        self.register_buffer("projected_means", torch.zeros(classes, rank))
        self.register_buffer("discounts", torch.zeros(rank))
        self.register_buffer("precision", torch.ones(1))

    def fit(self, features: Tensor, classes: Tensor) -> None:
        centre, means, variances, directions = _gaussians(features, classes, len(self.means))
        rank = len(self.basis)
        rest = variances[:-rank].mean()
        self.centre.copy_(centre)
        self.basis.copy_(directions[:, -rank:].T)
        self.means.copy_(means - centre)
        self.projected_means.copy_(self.means @ self.basis.T)
        self.discounts.copy_(1 - rest / variances[-rank:])
        self.precision.copy_(1 / (rest * len(centre)))

    def forward(self, features: Tensor, logits: Tensor) -> Tensor:
        unit = _unit(features) - self.centre
        offsets = unit[:, None] - self.means
        along = F.linear(unit, self.basis)[:, None] - self.projected_means
        distances = (offsets * offsets).sum(2) - (along * along * self.discounts).sum(2)
        return distances.amin(1, keepdim=True) * self.precision


class RelativeMahalanobis(LogScorer):
    """Half of: the least distance to a class − the distance to all photos (Ren et al. 2021).

    The covariance of all photos is Σ plus that of the class means. So the two distances differ
    only along the few directions that separate the classes, and no other is stored. Shrinking the
    two covariances apart would leave a difference in all the rest, which swamps the score.
    """

    centre: Tensor  # [D]
    basis: Tensor  # [directions, D], along which Σ is the identity
    means: Tensor  # [classes, directions]
    totals: Tensor  # [directions]: the variance of all photos

    def __init__(self, width: int, classes: int, rank: int) -> None:
        super().__init__(width, classes, rank)
        directions = min(classes, width)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("basis", torch.zeros(directions, width))
        self.register_buffer("means", torch.zeros(classes, directions))
        self.register_buffer("totals", torch.ones(directions))

    def fit(self, features: Tensor, classes: Tensor) -> None:
        centre, means, variances, directions = _gaussians(features, classes, len(self.means))
        whitening = directions * variances.rsqrt()
        shares = classes.bincount(minlength=len(means))[:, None] / len(classes)
        offsets = (means - centre) @ whitening
        _, spreads, axes = torch.linalg.svd(offsets * shares.sqrt(), full_matrices=False)
        self.centre.copy_(centre)
        self.basis.copy_(axes @ whitening.T)
        self.means.copy_(offsets @ axes.T)
        self.totals.copy_(1 + spreads**2)

    def forward(self, features: Tensor, logits: Tensor) -> Tensor:
        along = F.linear(_unit(features) - self.centre, self.basis)
        offsets = along[:, None] - self.means
        nearest = (offsets * offsets).sum(2).amin(1, keepdim=True)
        return (nearest - (along * along / self.totals).sum(1, keepdim=True)) / 2


def _gaussians(features: Tensor, classes: Tensor, count: int) -> tuple[Tensor, ...]:
    """Of unit-length features: the mean, the class means, and the ascending eigenvalues and the
    eigenvectors of the classes' shared, Ledoit–Wolf shrunk covariance.
    """
    unit = F.normalize(features.double())
    means = torch.stack([unit[classes == k].mean(0) for k in range(count)])
    covariance, _ = ledoit_wolf((unit - means[classes]).numpy(), assume_centered=True)
    variances, directions = torch.linalg.eigh(torch.from_numpy(covariance))
    return unit.mean(0), means, variances.clamp_min(1e-9), directions


def _unit(features: Tensor) -> Tensor:
    return features * torch.rsqrt((features * features).sum(1, keepdim=True) + 1e-12)


SCORERS: dict[str, type[Scorer]] = {
    "mahalanobis": Mahalanobis,
    "relative-mahalanobis": RelativeMahalanobis,
    "max-softmax": MaxSoftmax,
    "max-logit": MaxLogit,
    "energy": Energy,
    "prototype-confidence": MaxSoftmax,
    "prototype-distance": PrototypeDistance,
}


def check_scorer_name(name: str) -> str:
    choices = ", ".join(SCORERS)
    if need := _EVALUATION_ONLY.get(name):
        raise ValueError(
            f"{name} needs {need}, so it can't be exported: `evaluate --scorers` measures it, "
            f"and a model can hold {choices}"
        )
    if name not in SCORERS:
        raise ValueError(f"no scorer '{name}'; choose from {choices}")
    return name

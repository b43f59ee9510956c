"""The novelty score: Mahalanobis++ with a low-rank covariance."""

import torch
import torch.nn.functional as F
from sklearn.covariance import ledoit_wolf
from torch import Tensor, nn


class Mahalanobis(nn.Module):
    """minₖ (f − μₖ)ᵀ Σ⁻¹ (f − μₖ) / D on unit-length features f. Higher is more unfamiliar.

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
        super().__init__()
        rank = min(rank, width - 1)
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("basis", torch.zeros(rank, width))
        self.register_buffer("means", torch.zeros(classes, width))
        self.register_buffer("projected_means", torch.zeros(classes, rank))
        self.register_buffer("discounts", torch.zeros(rank))
        self.register_buffer("precision", torch.ones(1))

    def fit(self, features: Tensor, classes: Tensor) -> None:
        """Estimate the class means and their shared, Ledoit–Wolf shrunk covariance."""
        unit = F.normalize(features.double())
        centre = unit.mean(0)
        means = torch.stack([unit[classes == k].mean(0) for k in range(len(self.means))])
        covariance, _ = ledoit_wolf((unit - means[classes]).numpy(), assume_centered=True)
        variances, directions = torch.linalg.eigh(torch.from_numpy(covariance))  # ascending
        variances = variances.clamp_min(1e-9)
        rank = len(self.basis)
        rest = variances[:-rank].mean()
        self.centre.copy_(centre)
        self.basis.copy_(directions[:, -rank:].T)
        self.means.copy_(means - centre)
        self.projected_means.copy_(self.means @ self.basis.T)
        self.discounts.copy_(1 - rest / variances[-rank:])
        self.precision.copy_(1 / (rest * len(centre)))

    def forward(self, features: Tensor) -> Tensor:
        """[B, D] to [B, 1]."""
        unit = features * torch.rsqrt((features * features).sum(1, keepdim=True) + 1e-12)
        unit = unit - self.centre
        offsets = unit[:, None] - self.means
        along = F.linear(unit, self.basis)[:, None] - self.projected_means
        distances = (offsets * offsets).sum(2) - (along * along * self.discounts).sum(2)
        return distances.amin(1, keepdim=True) * self.precision

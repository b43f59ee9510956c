"""torchvision's AlexNet behind timm's interface, since timm has none."""

import torchvision
from torch import Tensor, nn

NAME = "alexnet"
WEIGHTS = torchvision.models.AlexNet_Weights.IMAGENET1K_V1


class AlexNet(nn.Module):
    def __init__(self, classes: int, *, pretrained: bool) -> None:
        super().__init__()
        whole = torchvision.models.alexnet(weights=WEIGHTS if pretrained else None)
        self.features = whole.features
        self.hidden = nn.Sequential(whole.avgpool, nn.Flatten(), *whole.classifier[:-1])
        width = whole.classifier[-1].in_features
        self.classifier = nn.Linear(width, classes) if classes else nn.Identity()

    def forward_features(self, x: Tensor) -> Tensor:
        features: Tensor = self.features(x)
        return features

    def forward_head(self, x: Tensor, pre_logits: bool = False) -> Tensor:
        x = self.hidden(x)
        output: Tensor = x if pre_logits else self.classifier(x)
        return output

    def forward(self, x: Tensor) -> Tensor:
        return self.forward_head(self.forward_features(x))

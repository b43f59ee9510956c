"""How a network in training does on the `val` photos."""

import torch
import torch.nn.functional as F
from torch import nn

from pocketderm_train.classes import label_log_probabilities
from pocketderm_train.course import Course
from pocketderm_train.machine import Machine
from pocketderm_train.networks import to_image

_BATCH = 32


@torch.no_grad()
def validate(network: nn.Module, course: Course, machine: Machine) -> dict[str, float]:
    """Loss, accuracy and balanced accuracy over the labels. It leaves `network` in eval mode."""
    network.eval()
    parts = []
    for start in range(0, len(course.val_rows), _BATCH):
        pixels = course.inputs.stack(course.val_rows[start : start + _BATCH])
        with machine.autocast():
            logits = network(to_image(pixels.to(machine.device))).logits
        parts.append(logits.float().cpu())
    scores = label_log_probabilities(torch.cat(parts), course.classes.membership())
    truth = course.val_labels
    right = (scores.argmax(1) == truth).float()
    recalls = [right[truth == label].mean() for label in truth.unique()]
    return {
        "val_loss": F.nll_loss(scores, truth).item(),
        "val_accuracy": right.mean().item(),
        "val_balanced_accuracy": torch.stack(recalls).mean().item(),
    }

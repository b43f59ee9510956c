"""Parameters, MACs and batch-1 latency of the 13 models in Back et al. 2021, as CSV.

python benchmarks/compare_networks.py > benchmarks/results/networks.csv
"""

import csv
import functools
import sys

import torch

from pocketderm_bench.timing import interleaved
from pocketderm_train.cost import count_macs, count_parameters
from pocketderm_train.recipe_files import read_recipe
from pocketderm_train.student import Ensemble, Student

NETWORKS = (
    "alexnet",
    "vgg16",
    "inception_v3",
    "resnet50",
    "resnext101_32x8d",
    "seresnext101_32x4d",
    "densenet121",
    "efficientnet_b0",
    "mnasnet_100",
    "mobilenetv2_100",
    "mobilenetv3_small_100",
)
SIDE, CLASSES, RUNS = 224, 4, 20


def main() -> None:
    torch.set_num_threads(1)
    singles = {n: Student(n, SIDE, CLASSES, pretrained=False, hidden=True) for n in NETWORKS}
    models: dict[str, torch.nn.Module] = dict(singles)
    for name in ("ensemble-m", "ensemble-e"):
        members = [
            member.student.network.partition(".")[0] for member in read_recipe(name).members()
        ]
        models[name] = Ensemble([singles[member] for member in members])
    for model in models.values():
        model.eval().to(memory_format=torch.channels_last)

    image = torch.rand(1, SIDE, SIDE, 3)
    with torch.inference_mode():
        times = interleaved({n: functools.partial(m, image) for n, m in models.items()}, RUNS)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["model", "parameters", "macs", "median_ms", "p95_ms"])
    for name, model in models.items():
        latency = (f"{ms:.1f}" for ms in times[name].values())
        writer.writerow([name, count_parameters(model), count_macs(model, image), *latency])


if __name__ == "__main__":
    main()

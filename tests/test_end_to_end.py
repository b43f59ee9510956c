import json

import numpy as np
import pytest

from pocketderm_export.drawings import PATTERNS, draw_skin


@pytest.mark.parametrize("file", ["model.tflite", "model.onnx"])
def test_a_trained_and_exported_model_has_learned_the_drawings(exported, cli, tmp_path, file):
    for pattern in PATTERNS:
        for seed in range(9000, 9020):  # none of which it was trained on
            draw_skin(pattern, (96, 80), seed).save(tmp_path / f"{pattern}-{seed}.png")
    done = cli("predict", ".", "--json", "--model", exported[0] / file, cwd=tmp_path)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    truth = np.array([answer["file"].split("-")[0] for answer in answers])
    tops = [max(answer["probabilities"], key=answer["probabilities"].get) for answer in answers]
    assert len(answers) == 60
    assert np.mean(truth == tops) >= 0.9
    assert np.mean(truth == [answer["label"] for answer in answers]) >= 0.65

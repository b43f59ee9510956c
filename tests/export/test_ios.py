"""The Swift example isn't compiled, so what it assumes is checked against a real package."""

import json
import re

import coremltools as ct
import pytest

from pocketderm import Verdict

JSON_TYPES = {"Int": int, "String": str, "[String]": list}


@pytest.fixture(scope="module")
def swift(repo):
    (example,) = re.findall(r"```swift\n(.*?)```", (repo / "docs/ios.md").read_text(), re.DOTALL)
    return example


@pytest.fixture(scope="module")
def package(exported):
    return ct.utils.load_spec(str(exported[0] / "model.mlpackage")).description


def test_its_input_is_the_packages_image(swift, package):
    images = [feature.name for feature in package.input if feature.type.HasField("imageType")]
    assert re.findall(r'inputImageFeatureName = "(\w+)"', swift) == images


def test_its_outputs_are_the_packages_arrays(swift, package):
    shapes = {feature.name: list(feature.type.multiArrayType.shape) for feature in package.output}
    read = set(re.findall(r'outputs\["(\w+)"\]', swift))
    assert {"verdict", "candidates"} <= read <= set(shapes)
    assert not package.predictedFeatureName  # or Vision would hand back classifications instead

    (cases,) = re.findall(r"enum Verdict: CaseIterable \{ case (.*) \}", swift)
    assert cases.split(", ") == list(Verdict)
    assert shapes["verdict"] == [1, len(Verdict)]


def test_it_can_decode_the_packages_description(swift, package):
    (key,) = re.findall(r'metadata\?\["(\w+)"\]', swift)
    description = json.loads(package.metadata.userDefined[key])
    (body,) = re.findall(r"struct Description: Decodable \{(.*?)\}", swift, re.DOTALL)
    fields = {name: JSON_TYPES[kind] for name, kind in re.findall(r"let (\w+): (\S+)", body)}
    assert "labels" in fields
    assert fields == {name: type(description[name]) for name in fields}
    assert f"pocketderm_format == {description['pocketderm_format']}" in swift


def test_it_gives_vision_the_whole_upright_photo(swift):
    assert "imageCropAndScaleOption = .scaleFill" in swift
    assert "orientation: orientation" in swift

"""Public sets in their owners' layouts: made-up rows, and the real label files where present."""

import csv
import re
import shutil
from collections import Counter

import pytest

from pocketderm_export.drawings import draw_skin
from pocketderm_train.audit import audit
from pocketderm_train.dataset import Layout, Sample, read_dataset
from pocketderm_train.errors import DataError

SCIN_CASES = """case_id,fitzpatrick_skin_type,image_1_path,image_2_path,image_1_shot_type
-1,FST5,dataset/images/-10.png,dataset/images/11.png,CLOSE_UP
2,NONE_IDENTIFIED,dataset/images/20.png,,
3,,dataset/images/30.png,,
4,,dataset/images/40.png,,
5,,dataset/images/50.png,,
"""
SCIN_LABELS = """case_id,weighted_skin_condition_label,dermatologist_fitzpatrick_skin_type_label_1
2,"{'Tinea': 1.0}",FST2
-1,"{'Eczema': 0.3, 'Herpes Zoster': 0.7}",FST4
3,"{'Eczema': 0.5, 'Psoriasis': 0.5}",
4,"{'Eczema': 0.5, 'Acne': 0.5}",
5,{},
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


@pytest.fixture
def rash_map(repo, tmp_path):
    (text,) = re.findall(r"```toml\n(.*?)```", (repo / "docs/data.md").read_text(), re.DOTALL)
    return Layout(label_map=write(tmp_path, {"rash-labels.toml": text}) / "rash-labels.toml")


def test_isic(tmp_path):
    files = {
        "ISIC_2019_Training_GroundTruth.csv": "image,MEL,NV,BCC,UNK\nA,0.0,1.0,0,0\nB,0,0,0,1.0",
        "ISIC_2019_Training_Metadata.csv": "image,lesion_id,sex\nB,,male\nA,L,female",
        "ISIC_2019_Training_Input/A.jpg": "",
        "ISIC_2019_Training_Input/B.jpg": "",
    }
    assert read_dataset(write(tmp_path, files)).samples == (
        Sample("ISIC_2019_Training_Input/A.jpg", "NV", "", "L", "", {"sex": "female"}),
        Sample("ISIC_2019_Training_Input/B.jpg", "unknown", "", "", "unknown", {"sex": "male"}),
    )


def test_ham10000(tmp_path):
    files = {
        "HAM10000_metadata": "lesion_id,image_id,dx,dataset\nL,A,bkl,here",
        "HAM10000_images_part_2/A.jpg": "",
    }
    assert read_dataset(write(tmp_path, files)).samples == (
        Sample("HAM10000_images_part_2/A.jpg", "bkl", group="L", columns={"dataset": "here"}),
    )


def test_pad_ufes_20(tmp_path):
    files = {
        "metadata.csv": "patient_id,lesion_id,fitspatrick,diagnostic,img_id\nP,1,4.0,BCC,A.png",
        "images/imgs_part_1/A.png": "",
    }
    columns = {"lesion_id": "1", "fitspatrick": "4.0", "skin_type": "IV"}
    assert read_dataset(write(tmp_path, files)).samples == (
        Sample("images/imgs_part_1/A.png", "BCC", group="P", columns=columns),
    )


def test_sd_198(tmp_path):
    files = {"classes.txt": "1 Acne", "images/Acne/1.jpg": "", "images/Tinea_Pedis/2.jpg": ""}
    assert [s.label for s in read_dataset(write(tmp_path, files)).samples] == [
        "Acne",
        "Tinea_Pedis",
    ]


@pytest.mark.parametrize("given", ["", "scin_labels.csv"])
def test_scin(tmp_path, rash_map, given):
    files = {"scin_cases.csv": SCIN_CASES, "scin_labels.csv": SCIN_LABELS}
    files |= {f"images/{name}.png": "" for name in (-10, 11, 20, 30, 40, 50)}
    dataset = read_dataset(write(tmp_path / "dataset", files) / given, rash_map)
    assert [(s.image, s.label, s.group, s.columns["skin_type"]) for s in dataset.samples] == [
        ("images/-10.png", "zoster", "-1", "V"),
        ("images/11.png", "zoster", "-1", "V"),
        ("images/20.png", "tinea", "2", "II"),
        ("images/30.png", "other", "3", ""),
    ]
    assert [photo.image for photo in dataset.left_out] == ["images/40.png", "images/50.png"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(None, "scin_labels.csv, must be"), (SCIN_LABELS.replace("1.0}", ""), "line 2: weighted")],
)
def test_a_broken_scin(tmp_path, labels, cause):
    write(
        tmp_path, {"scin_cases.csv": SCIN_CASES} | ({"scin_labels.csv": labels} if labels else {})
    )
    with pytest.raises(DataError, match=cause):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    ("file", "published", "groups"),
    [
        (
            "ISIC_2019_Training_GroundTruth.csv",
            "NV 12875 MEL 4522 BCC 3323 BKL 2624 AK 867 SCC 628 VASC 253 DF 239",
            11847,
        ),
        (
            "HAM10000_metadata.csv",
            "nv 6705 mel 1113 bkl 1099 bcc 514 akiec 327 vasc 142 df 115",
            7470,
        ),
        ("pad_ufes_20_metadata.csv", "BCC 845 ACK 730 NEV 244 SEK 235 SCC 192 MEL 52", 1373),
    ],
)
def test_real_label_files_give_the_published_counts(real_photos, file, published, groups):
    samples = read_dataset(real_photos / "label_files" / file).samples
    counts = Counter(sample.label for sample in samples).most_common()
    assert " ".join(f"{label} {count}" for label, count in counts) == published
    assert len({sample.group for sample in samples} - {""}) == groups


def test_the_documented_map_on_the_real_scin_with_stand_in_photos(real_photos, tmp_path, rash_map):
    root = tmp_path / "dataset"
    (root / "images").mkdir(parents=True)
    for name in ("scin_cases.csv", "scin_labels.csv"):
        shutil.copyfile(real_photos / "label_files" / name, root / name)
    with (root / "scin_cases.csv").open(encoding="utf-8") as file:
        for seed, case in enumerate(list(csv.DictReader(file))[:700]):
            draw_skin("spots", (48, 48), seed).save(tmp_path / case["image_1_path"])
    found = audit(root, rash_map, side=48)
    assert not found.obstacles
    assert not any("label map" in note or "span" in note for note in found.notes)
    trained = found.dataset.split("train")
    assert {sample.label for sample in trained} == {"acne", "other", "tinea", "zoster"}
    assert {s.columns["skin_type"] for s in trained} >= {"I", "II", "III", "IV", "V", "VI"}
    assert found.dataset.split("unknown")

import contextlib
import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketderm_train.dataset import Layout, Sample, read_dataset
from pocketderm_train.errors import DataError

CLEAN = (Sample("x/1.jpg", "acne", group="7"), Sample("x/2.png", "tinea, foot", group="8"))


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)


def read(folder, text, name="labels.csv", **layout):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_dataset(folder, Layout(**layout))


def labels(dataset):
    return [sample.label for sample in dataset.samples]


class TestFolders:
    def test_a_folder_per_class(self, tmp_path):
        touch(tmp_path, "a/1.JPG", "a/._1.JPG", "a/Thumbs.db", "a/.DS_Store", "b/deep/2.png")
        touch(tmp_path, ".git/3.png", "__MACOSX/a/1.JPG", "loose.jpg")
        dataset = read_dataset(tmp_path)
        assert dataset.samples == (Sample("a/1.JPG", "a"), Sample("b/deep/2.png", "b"))
        assert [(p.image, p.reason) for p in dataset.left_out] == [("loose.jpg", "no label")]

    def test_split_folders_are_not_classes(self, tmp_path):
        touch(tmp_path, "Train/a/1.jpg", "Validation/A /2.jpg", "test_set/a/3.jpg", "unknown/4.jpg")
        assert {(s.label, s.split) for s in read_dataset(tmp_path).samples} == {
            ("a", "train"),
            ("a", "val"),
            ("a", "test"),
            ("unknown", "unknown"),
        }

    def test_a_class_beside_a_split(self, tmp_path):
        touch(tmp_path, "test/a/1.jpg", "a/2.jpg")
        with pytest.raises(DataError, match="beside `test`"):
            read_dataset(tmp_path)

    def test_unknown_is_never_a_class(self, tmp_path):
        touch(tmp_path, "Unknown/1.jpg", "a/2.jpg")
        assert [sample.split for sample in read_dataset(tmp_path).samples] == ["unknown", ""]

    def test_a_table_is_the_label_file_only_if_it_names_the_photos(self, tmp_path):
        touch(tmp_path, "a/one.jpg", "b/two.jpg")
        assert labels(read(tmp_path, "camera,price\nphone,90", "budget.csv")) == ["a", "b"]
        assert labels(read(tmp_path, "file,dx\none,c\ntwo,d", "export.csv")) == ["c", "d"]
        with pytest.raises(DataError, match=r"again\.csv and export\.csv could each be"):
            read(tmp_path, "file,dx\none,c", "again.csv")

    def test_folders_as_labels_with_patients_from_a_table(self, tmp_path):
        touch(tmp_path, "a/1.jpg")
        dataset = read(tmp_path, "file,patient\n1.jpg,P", label_column="folder")
        assert dataset.samples == (Sample("a/1.jpg", "a", group="P"),)

    def test_column_options_are_never_silently_unused(self, tmp_path):
        touch(tmp_path, "a/1.jpg")
        with pytest.raises(DataError, match="this folder has none"):
            read_dataset(tmp_path, Layout(group_column="patient"))


class TestTables:
    @pytest.fixture(autouse=True)
    def _photos(self, tmp_path):
        touch(tmp_path, "x/1.jpg", "x/2.png")

    @pytest.mark.parametrize(
        "text",
        [
            'image,label,group\nx/1.jpg,acne,7\nx/2.png,"tinea, foot",8',
            "\ufeffImage; Label;GROUP\r\n\r\nx\\1.jpg; acne ;7\r\n;;\r\nx\\2.png;tinea, foot;8\r\n",
            'sep=;\n"File name";"Diagnosis";"Patient ID"\n"1";"acne";7\n"2";"tinea, foot";8',
            "By clinic, A\t\t\nimage\n\nimage_id\tdx\tcase\n1.JPG\tacne\t7\nX/2\ttinea, foot\t8",
            ',path,class,subject,\r,C:\\me\\x\\1.jpg,acne,7,\r,./x/2.png, "tinea, foot",8',
            'image,label,group\n1,acne,7\nimage,label,group\n2,"tinea,  foot",8',
        ],
    )
    def test_as_spreadsheets_save_them(self, tmp_path, text):
        assert read(tmp_path, text).samples == CLEAN

    def test_a_workbook(self, tmp_path):
        book = openpyxl.Workbook()
        book.active.append(["About these photos"])
        sheet = book.create_sheet("Photos")
        for row in (["Clinic"], [], ["Image", "Label", "Patient"], [1, "a", 7.0], [2, "b"]):
            sheet.append(row)
        sheet.merge_cells("A1:C1")
        sheet.merge_cells("C4:C5")
        book.save(tmp_path / "labels.xlsx")
        touch(tmp_path, "~$labels.xlsx")
        expected = (Sample("x/1.jpg", "a", group="7"), Sample("x/2.png", "b", group="7"))
        assert read_dataset(tmp_path).samples == expected

        book.copy_worksheet(sheet)
        book.save(tmp_path / "labels.xlsx")
        with pytest.raises(DataError, match="choose one with --sheet"):
            read_dataset(tmp_path)
        assert read_dataset(tmp_path, Layout(sheet="photos")).samples == expected
        with pytest.raises(DataError, match="no sheet 'x'; it has Sheet, Photos"):
            read_dataset(tmp_path, Layout(sheet="x"))

    def test_columns_given_by_option(self, tmp_path):
        text = "Bild,Befund,label,Akte,Haut\n1,Akne,x,7,3"
        names = {"image_column": "bild", "label_column": "Befund", "group_column": "Akte"}
        (sample,) = read(tmp_path, text, skin_type_column="Haut", **names).samples
        columns = {"label": "x", "haut": "3", "skin_type": "III"}
        assert sample == Sample("x/1.jpg", "Akne", group="7", columns=columns)

    def test_photos_in_another_folder(self, tmp_path):
        touch(tmp_path, "y/1.jpg")
        dataset = read(tmp_path, "image,label\n1,a", images=tmp_path / "y")
        assert dataset.paths(dataset.samples) == [tmp_path / "y" / "1.jpg"]

    def test_case_and_spaces_make_no_new_label_or_patient(self, tmp_path):
        rows = "1,Tinea pedis,p1\n2,TINEA\xa0 PEDIS,P1\n3,tineapedis,p1\n4,Tinea pedis,p1"
        samples = read(tmp_path, f"image,label,patient\n{rows}").samples
        assert {(sample.label, sample.group) for sample in samples} == {("Tinea pedis", "p1")}

    def test_the_patient_is_the_group_and_the_lesion_stands_in(self, tmp_path):
        text = "image,label,lesion_id,patient_id\n1,a,L1,P\n2,a,L2,N/A\n3,a,,unknown"
        assert [sample.group for sample in read(tmp_path, text).samples] == ["P", "L2", ""]

    @pytest.mark.parametrize(
        ("cells", "expected"),
        [("1;2,0;FST3;Type iv;-1;2/3", ["I", "II", "III", "IV", "", "2/3"]), ("2;9", ["2", "9"])],
    )
    def test_skin_types(self, tmp_path, cells, expected):
        rows = "".join(f"\n{n};a;{cell}" for n, cell in enumerate(cells.split(";")))
        samples = read(tmp_path, f"image;label;Fitzpatrick{rows}\nTotal;;8").samples
        assert [sample.columns["skin_type"] for sample in samples] == expected

    def test_photos_with_no_label_or_no_row_are_named(self, tmp_path):
        touch(tmp_path, "x/3.jpg")
        dataset = read(tmp_path, "image,label\n1,a\n2,#N/A")
        assert [(p.image, p.detail) for p in dataset.left_out] == [
            ("x/2.png", "line 3 of labels.csv")
        ]
        assert "1, such as 3.jpg" in dataset.notes[0]

    def test_a_missing_photo_never_gets_a_namesake_from_another_folder(self, tmp_path):
        assert read(tmp_path, "image,label\ny/1.jpg,a").samples[0].image == "y/1.jpg"

    def test_a_name_that_fits_two_photos(self, tmp_path):
        touch(tmp_path, "y/1.jpg")
        with pytest.raises(DataError, match=r"line 2: '1' could be x/1\.jpg or y/1\.jpg"):
            read(tmp_path, "image,label\n1,a")
        (tmp_path / "y" / "1.jpg").write_text("x/1.jpg")
        assert read_dataset(tmp_path).samples[0].image == "x/1.jpg"

    @pytest.mark.parametrize(
        ("content", "cause"),
        [
            (b"bild,label\n1,a", "no column for the image among bild, label; .* --image-column"),
            (b"image,dx,class\n1,a,b", "dx and class could each be the label; .* --label-column"),
            (b"image,label,group,patient\n1,a,control,7", "could each be the group"),
            (b"image,label,Label\n1,a,b", "two columns are named 'label'"),
            (b"image,label\n,a", "line 2: it has a label but names no photo"),
            (b"image,label\n1.jpg,a,b", "line 2: too many cells"),
            (b'image,label\n1,a\n2,"b\n3,c', "line 3: .* check its quotes"),
            (b"image,label,split\n1.jpg,a,tset", "line 2: split 'tset'"),
            (b"image,label\n1.jpg,acn\xe9", "save it as CSV UTF-8"),
            (b"image,label\n", "no labelled photos"),
            (b"", "empty"),
        ],
    )
    def test_a_bad_table_names_the_cause(self, tmp_path, content, cause):
        with pytest.raises(DataError, match=cause):
            read(tmp_path, content)

    @pytest.mark.parametrize(("name", "cause"), [("xlsx", "not a whole"), ("xls", "save it as")])
    def test_a_bad_workbook(self, tmp_path, name, cause):
        with pytest.raises(DataError, match=cause):
            read(tmp_path, "PK", f"labels.{name}")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("table")


@given(st.lists(st.text().map(str.strip), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_cell_survives_any_delimiter(folder, cells, delimiter):
    rows = [(f"{n}.jpg", "a", cell) for n, cell in enumerate(cells)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("image", "label", "remark"), *rows])
    samples = read(folder, text.getvalue()).samples
    assert [(s.image, s.label, s.columns["remark"]) for s in samples] == rows


@given(st.binary(max_size=40) | st.text(',;"\r\n\0/\\. a', max_size=20).map(str.encode))
def test_any_table_gives_samples_or_our_error(folder, rows):
    with contextlib.suppress(DataError):
        assert all(s.image and s.label for s in read(folder, b"image,label\n" + rows).samples)


class TestLabelMap:
    @pytest.fixture
    def mapped(self, tmp_path):
        touch(tmp_path, *(f"{name}/1.jpg" for name in ("Eczema", "Mpox", "Nail", "Tinea pedis")))

        def apply(text):
            (tmp_path / "map.toml").write_text(text)
            return read_dataset(tmp_path, Layout(label_map=tmp_path / "map.toml"))

        return apply

    def test_folds_sets_aside_and_ignores(self, mapped):
        dataset = mapped(
            'tinea = ["tinea PEDIS","Kerion"]\nother = ["*"]\nunknown = ["mpox"]\nignore = ["Nail"]'
        )
        assert dataset.samples == (
            Sample("Eczema/1.jpg", "other", "Eczema"),
            Sample("Mpox/1.jpg", "Mpox", split="unknown"),
            Sample("Tinea pedis/1.jpg", "tinea", "Tinea pedis"),
        )
        assert [photo.image for photo in dataset.left_out] == ["Nail/1.jpg"]
        assert dataset.notes == ("The label map names Kerion, which the data lacks.",)

    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            ('a = ["Eczema", "Mpox"]', r"no place for Nail \(1\), Tinea pedis \(1\)"),
            ('a = ["Tinea pedi"]\nb = ["*"]', "no 'Tinea pedi', but has 'Tinea pedis'"),
            ('a = ["Mpox"]\nb = ["mpox"]', "under both a and b"),
            ('Mpox = "a"', "must list diagnoses"),
            ("a = [", "not valid TOML"),
        ],
    )
    def test_a_bad_map_names_the_cause(self, mapped, text, cause):
        with pytest.raises(DataError, match=cause):
            mapped(text)

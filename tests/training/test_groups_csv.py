import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutlens_core.errors import InputError
from cutlens_training.dataset.groups_csv import read_groups

NAMES = ["loin/a.jpg", "loin/b.jpg", "羊后腿/一.jpg"]
CLEAN = "photo,group\nloin/a.jpg,p1\nloin/b.jpg,p1\n羊后腿/一.jpg,第二块\n"


def groups(folder, text, encoding="utf-8", names=NAMES):
    (folder / "groups.csv").write_bytes(text.encode(encoding))
    found = read_groups(folder / "groups.csv", [folder / name for name in names])
    return [found[folder / name] for name in names]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        CLEAN.replace(",", " , ").replace("/", "\\").upper(),
        "Mutton photos, May\n,\n" + CLEAN.replace("\n", "\n,\n\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("loin/", "").replace("羊后腿/", "D:\\照片\\羊后腿\\"),
        CLEAN.replace("photo,group", "照片,分组") + "loin/deleted.jpg,p9\n",
        "note,Group,Photo\nx,p1,loin/a.jpg\n,P1,./loin/b.jpg\n,第二块,羊后腿/一.jpg",
    ],
)
def test_spreadsheets_forms_read_alike(tmp_path, text, encoding):
    assert groups(tmp_path, text, encoding) == ["p1", "p1", "第二块"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        (CLEAN.replace("photo,group\n", ""), "no header row"),
        (CLEAN.replace("b.jpg,p1", "b.jpg,"), "no group for loin/b.jpg"),
        (CLEAN + "loin/a.jpg,p2\n", "line 5: 'loin/a.jpg' is in group 'p2'"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        groups(tmp_path, text)


def test_a_bare_name_that_two_folders_hold_is_ambiguous(tmp_path):
    with pytest.raises(InputError, match=r"could be any of a/1\.jpg, b/1\.jpg"):
        groups(tmp_path, "photo,group\n1.jpg,x", names=["a/1.jpg", "b/1.jpg"])


@given(
    st.dictionaries(
        st.text("ab1,;\"'羊", min_size=1, max_size=8), st.text('xy2,;"', min_size=1), min_size=1
    ),
    st.sampled_from(",;\t"),
)
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, separator):
    folder = tmp_path_factory.mktemp("csv")
    with (folder / "groups.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=separator).writerows([("photo", "group"), *rows.items()])
    expected = {folder / name: group for name, group in rows.items()}
    assert read_groups(folder / "groups.csv", list(expected)) == expected

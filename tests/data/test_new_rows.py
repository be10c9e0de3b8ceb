import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from knfst.data.load import paths_of, read_dataset
from knfst.data.new_rows import layout_of, read_new_rows
from knfst.data.specs import resolve_dataset
from knfst.errors import InputError

TRAINING = (
    "n;mass;shift;price;lot;kind\nA;1,5;day;3 €;7;ok\nB;2;Night;1.200 €;9;ok\nC;;day;5 €;7;bad\n"
)
ROLES = {"label": "kind", "id": "n", "categorical": ["lot"]}


@pytest.fixture
def train(tmp_path):
    def layout(content, name="old.csv", **keys):
        path = tmp_path / name
        content(path) if callable(content) else path.write_text(content)
        spec = resolve_dataset({"name": "old", "path": str(path)} | keys)
        dataset = read_dataset(spec, paths_of(spec))
        return json.loads(json.dumps(layout_of(spec, dataset))), dataset

    return layout


@pytest.fixture
def new(tmp_path):
    def blocks(source, layout, block_rows=100, name="new.csv"):
        if isinstance(source, str):
            (tmp_path / name).write_text(source)
            source = tmp_path / name
        return list(read_new_rows(source, layout, block_rows))

    return blocks


@pytest.mark.parametrize("block_rows", [1, 2, 3, 100])
def test_the_training_file_gives_the_training_rows(train, new, block_rows):
    layout, dataset = train(TRAINING, **ROLES)
    blocks = new(TRAINING, layout, block_rows)
    assert max(len(block.ids) for block in blocks) == min(block_rows, 3)
    for key in ("values", "ids", "labels"):
        joined = np.concatenate([getattr(block, key) for block in blocks])
        np.testing.assert_array_equal(joined, getattr(dataset, key))


def test_columns_match_by_name_and_keep_their_type_mark_and_unit(train, new):
    layout, _ = train(TRAINING, **ROLES)
    text = "Export\nlot\textra\tPRICE\tshift\tmass\n9.0\tx\t2.000\tNIGHT\t1,250\n8\ty\t4 €\t3\tNA\n"
    (block,) = new(text, layout)
    np.testing.assert_array_equal(block.values, [[1.25, 1, 2000, 1], [np.nan, 2, 4, 2]])
    assert block.categories == {"shift": ["day", "Night", "3"], "lot": ["7", "9", "8"]}
    assert (list(block.ids), list(block.labels)) == (["0", "1"], ["", ""])


@pytest.mark.parametrize("block_rows", [1, 100])
def test_a_new_file_may_prove_another_decimal_mark(train, new, block_rows):
    for old, text in (("1.5", "1,250\n2,5"), ("1,5", "1.250\n2.5")):
        layout, _ = train(f"x;kind\n{old};ok\n", label="kind")
        blocks = new("x;y\n" + text.replace("\n", ";0\n") + ";0\n", layout, block_rows)
        assert [x for block in blocks for x in block.values[:, 0]] == [1.25, 2.5]


def test_a_new_category_keeps_its_code_between_blocks(train, new):
    layout, _ = train("c,kind\nb,ok\nd,ok\n", label="kind")
    blocks = new("c\nz\na\nz\nd\n", layout, block_rows=1)
    assert [block.values.item() for block in blocks] == [2, 3, 2, 1]
    assert layout["categories"] == {"c": ["b", "d"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mass;shift;lot\n1;day;7\n", "lacks 1 of the model's columns: price"),
        ("mass;shift;price;lot\nheavy;day;3;7\n", "'heavy'.*'mass', line 2.*not a number"),
        ("mass;shift;price;lot\n1.5;day;3,5;7\n", "mixes decimal marks"),
        ("mass;shift;price;lot\n1;day;$3;7\n", r"'\$3'.*in '€'"),
        ("mass;shift;price;lot\n", "no rows"),
        ("1;day;3;7\n", "no header line"),
    ],
)
def test_a_new_file_that_differs_is_refused_with_the_cause(train, new, text, cause):
    with pytest.raises(InputError, match=f"new.csv: .*{cause}"):
        new(text, train(TRAINING, **ROLES)[0])


def test_frames_and_arrays_read_as_files_do(train, new):
    layout, _ = train(TRAINING, **ROLES)
    frame = pd.DataFrame({"lot": [9, 7], "shift": ["day", None], "price": 2.5, "mass": [1, 2]})
    expected = [[1, 0, 2.5, 1], [2, np.nan, 2.5, 0]]
    for source in (frame, frame[layout["columns"]].to_numpy()):
        np.testing.assert_array_equal(new(source, layout)[0].values, expected)
    assert list(new(frame.set_axis(pd.Index(["u", "v"], name="n")), layout)[0].ids) == ["u", "v"]


@pytest.mark.parametrize("line", ["ok,P7,3,4", "P7,3,4", "3,4", "a,b\n3,4", ",P7,3,4"])
def test_without_a_header_the_width_tells_which_columns_are_there(train, new, line):
    layout, _ = train("ok,P1,1,2\nok,P2,2,5\n", header=False, label="first", id=2)
    assert new(line + "\n", layout)[0].values.tolist() == [[3, 4]]
    with pytest.raises(InputError, match="has 5 columns, and needs the model's 2"):
        new("1,2,3,4,5\n", layout)


def test_a_first_row_without_names_is_never_taken_for_a_header(train, new):
    layout, _ = train("P1,1,2,ok\nP2,2,5,ok\n", header=False, label="last", id=1)
    assert (
        len(new("0,1,2\n5,5,5\n", layout)[0].ids) == len(new("P1,1,2\n7,1,2\n", layout)[0].ids) == 2
    )


def test_a_trailing_separator_does_not_shift_columns_without_names(train, new):
    layout, _ = train("1,1,2\n1,2,5\n", header=False, label="first")
    with pytest.raises(InputError, match="last column is empty"):
        new("3,4,\n5,6,\n", layout)


def test_a_model_of_arrays_takes_arrays_and_tables(train, new, tmp_path):
    X = np.arange(24.0).reshape(4, 2, 3) ** 2
    layout, _ = train(lambda p: np.savez(p, X=X, y=[0] * 4, n=[*"abcd"]), "old.npz", id="n")
    np.save(tmp_path / "new.npy", X)
    table = pd.DataFrame(X.reshape(4, 6))
    for source in (X, tmp_path / "old.npz", tmp_path / "new.npy", table, table.to_csv(index=False)):
        blocks = new(source, layout, block_rows=3)
        assert (np.concatenate([block.values for block in blocks]) == X.reshape(4, 6)).all()
    assert list(new(tmp_path / "old.npz", layout, block_rows=3)[1].ids) == ["d"]
    with pytest.raises(InputError, match="has 3 columns"):
        new(X[:, 0], layout)


def test_libsvm_rows_may_leave_out_the_last_features(train, new):
    layout, _ = train("1 1:1 3:2\n1 2:5\n", "old.libsvm")
    assert new("0 1:7\n", layout, name="new.libsvm")[0].values.tolist() == [[7, 0, 0]]


def test_texts_need_only_their_column(train, new):
    layout, _ = train('q,kind\n"Hello, you",a\nBye,b\n', label="kind", text="q")
    (block,) = new('q\n"Where, and\nwhen, then?"\n12\n', layout)
    assert block.kind == "text" and list(block.texts) == ["Where, and when, then?", "12"]


CELLS = st.tuples(st.sampled_from(["1", "2.5", "", "NA", "-3e2"]), st.sampled_from([*"ab1-?", ""]))


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(CELLS, min_size=1, max_size=6))
def test_a_row_reads_the_same_whatever_rows_are_with_it(train, new, rows):
    layout, _ = train("x,c,kind\n1.5,a,ok\n2,-,ok\n", label="kind")
    text = "x,c,kind\n" + "".join(f"{x},{c},ok\n" for x, c in rows)

    def named(blocks):
        return [
            (str(x), None if np.isnan(code) else block.categories["c"][int(code)])
            for block in blocks
            for x, code in block.values
        ]

    assert named(new(text, layout, block_rows=1)) == named(new(text, layout))

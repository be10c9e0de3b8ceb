from knfst.data.load import load_dataset


def test_files_of_one_name_are_told_apart_without_the_machines_folders(tmp_path):
    sides = {side: tmp_path / side / "parts.csv" for side in ("train", "test")}
    for offset, file in enumerate(sides.values()):
        file.parent.mkdir()
        file.write_text("x,kind\n" + "".join(f"{i + offset / 2},{'ab'[i % 2]}\n" for i in range(8)))
    paths = {side: str(file) for side, file in sides.items()}
    card = load_dataset({"name": "parts", "path": paths, "label": "kind"}).card
    assert list(card["checksums"]) == ["train/parts.csv", "test/parts.csv"]

"""The command's contract: output, errors and exit status."""

import subprocess

import pytest
from command import METAKIN, PENGUINS, as_json, as_rows, refusal, run


def table(folder, labels, name="table.csv"):
    path = folder / name
    rows = [f"{row * 7 % 11}.5,{row % 4},{label}\n" for row, label in enumerate(labels)]
    path.write_text("x,y,class\n" + "".join(rows))
    return path


def test_inspect_tells_how_the_example_was_read():
    found = as_json("inspect", *PENGUINS)
    assert (found["rows"], found["target"], found["dropped"]) == (344, "species", [])
    assert [(c["name"], c["rows"]) for c in found["classes"]] == [
        ("Adelie", 152),
        ("Gentoo", 124),
        ("Chinstrap", 68),
    ]
    assert [c["name"] for c in found["columns"] if c["kind"] == "categorical"] == ["island", "sex"]
    assert len(as_json("inspect", *PENGUINS, "--impute", "drop")["columns"]) == 2


def test_the_default_target_is_announced():
    assert "the target is year" in run("inspect", PENGUINS[0]).stderr


def test_standard_input_reads_like_a_file():
    piped = as_rows("hardness", "-", "--target", " SPECIES", input=PENGUINS[0].read_text())
    assert piped == as_rows("hardness", *PENGUINS)


def test_rows_are_counted_with_the_unlabelled_ones(tmp_path):
    rows = as_rows("hardness", table(tmp_path, ["a", "", "b", "a", "?", "b"]))
    assert [(row["row"], row["class"]) for row in rows] == [("1", "a"), ("3", "b"), ("4", "a"), ("6", "b")]


def test_frequencies_are_the_histogram_of_the_rows():
    betas = [float(row["beta"]) for row in as_rows("hardness", *PENGUINS)]
    features = as_json("describe", *PENGUINS, "--groups", "beta", "--bins", 4)["features"]
    for k in range(4):
        assert features[f"beta.bin_{k + 1}"] == sum(k / 4 <= beta < (k + 1) / 4 for beta in betas) / 344


def test_the_paper_portfolio_gets_a_meta_label():
    found = as_json("benchmark", *PENGUINS, "--portfolio", "paper", "--t-test", "paper")
    assert [len(result["scores"]) for result in found["results"]] == [100] * 3
    assert found["superior"][0] in {result["learner"] for result in found["results"][:2]}
    assert "weighted_knn" not in found["superior"]


def test_all_nn_ranks_the_paper_portfolio():
    found = as_json("recommend", *PENGUINS, "--portfolio", "paper", "--selector", "all-nn")
    assert {entry["learner"] for entry in found["ranking"]} == {
        "weighted_knn",
        "discretised_bayes",
        "gain_ratio_tree",
    }
    assert found["meta_label"] in range(7)


@pytest.mark.parametrize("command", ["recommend", "benchmark", "hardness", "describe"])
def test_threads_change_nothing(command):
    assert as_json(command, *PENGUINS, "--threads", 1) == as_json(command, *PENGUINS, "--threads", 3)


@pytest.mark.parametrize("command", ["recommend", "benchmark"])
def test_a_class_smaller_than_the_fold_count_works(command, tmp_path):
    found = as_json(command, table(tmp_path, ["a", "b"] * 15 + ["c"]))
    assert all(entry.get("failed") is None for entry in found.get("results") or found["ranking"])


@pytest.mark.parametrize("command", ["recommend", "benchmark", "hardness", "inspect", "describe"])
def test_bad_input_gets_one_line_and_status_1(command, tmp_path):
    assert "absent.csv: cannot open" in refusal(command, tmp_path / "absent.csv")
    assert "did you mean 'species'" in refusal(command, PENGUINS[0], "--target", "spices")
    assert "line 4: this row has 4 fields" in refusal(command, table(tmp_path, ["a", "b", "a,b", "a", "b"]))
    assert "only one class" in refusal(command, table(tmp_path, ["a"] * 20))
    assert "continuous" in refusal("recommend", table(tmp_path, [row / 8 for row in range(20)]), "--measure=accuracy")
    assert "too few rows" in refusal(command, table(tmp_path, ["a", "b"]))


def test_wrong_usage_gets_status_2():
    assert "--folds" in run("benchmark", *PENGUINS, "--folds", 1, status=2).stderr


def test_learn_skips_a_bad_file_and_says_so(tmp_path):
    table(tmp_path, ["a", "b"] * 10, "good.csv")
    table(tmp_path, ["a", "b", "b"] * 10, "fine.csv")
    table(tmp_path, ["a"] * 20, "bad.csv")
    store = ["--knowledge", tmp_path / "mine.sqlite"]
    assert "bad.csv" in run("learn", tmp_path, *store, status=1).stderr
    assert [dataset["name"] for dataset in as_json("knowledge", "list", *store)["datasets"]] == [
        "fine",
        "good",
    ]
    assert as_json("recommend", *PENGUINS, *store)["known_datasets"] == 2
    assert as_json("evaluate", *store)["families"] == 2
    run("knowledge", "remove", "fine", *store)
    assert [dataset["name"] for dataset in as_json("knowledge", "list", *store)["datasets"]] == ["good"]
    assert "cannot be changed" in refusal("knowledge", "remove", "iris")


def test_text_from_a_file_stays_text(tmp_path):
    path = table(tmp_path, ["=1+1", "-1", "\x1b[2Jx\x9b", "@a"] * 5)
    assert [row["class"] for row in as_rows("hardness", path)][:4] == ["'=1+1", "-1", "\\x1b[2Jx\\x9b", "'@a"]
    assert as_json("inspect", path)["classes"][2]["name"] == "\x1b[2Jx\x9b"
    for output in ["text", "json", "csv"]:
        for command in ["inspect", "hardness"]:
            done = run(command, path, "--format", output)
            assert not {"\x1b", "\x9b"} & set(done.stdout + done.stderr)
    assert "\x1b" not in refusal("inspect", table(tmp_path, ["\x1b[2J"] * 5))


def test_a_closed_pipe_is_a_clean_exit():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([METAKIN, "hardness", *PENGUINS, "--format", "json"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_augmenting_adds_each_policy_with_each_code(tmp_path):
    (tmp_path / "tables").mkdir()
    rows = [f"{row % 7}.5,{'' if row == 3 else row % 5},{'abc'[row % 3]}" for row in range(45)]
    (tmp_path / "tables" / "t.csv").write_text("\n".join(["x,y,class", *rows]))
    learn = ["learn", tmp_path / "tables", "--knowledge", tmp_path / "k.sqlite", "--portfolio", "paper", "--augment"]
    # The table, and three codes with the gap filled and with its column dropped.
    assert as_json(*learn)["datasets"] == 7
    assert as_json(*learn)["computed"] == 0
    assert {row["family"] for row in as_rows("knowledge", "list", *learn[2:4])} == {"t"}


def test_bash_completes_a_flag():
    script = run("completions", "bash").stdout
    ask = 'COMP_WORDS=(metakin recommend --ra); COMP_CWORD=2; _metakin metakin --ra recommend; echo "${COMPREPLY[@]}"'
    assert subprocess.check_output(["bash"], input=f"{script}\n{ask}", text=True).split() == ["--race"]

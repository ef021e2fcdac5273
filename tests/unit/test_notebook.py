import benchsweep
from synthetic import store_runs


def test_load_gives_typed_tables_and_writes_nothing(workspace):
    workspace.app("toy", "toy {word}", params={"word": "=1+1"})
    workspace.campaign("toy", repeats=3)
    root = store_runs(workspace, lambda _, repeat: f"Rate: {repeat}\n").root
    before = sorted(root.rglob("*"))
    tables = benchsweep.load(root)
    assert sorted(root.rglob("*")) == before
    joined = tables["metrics"].merge(tables["runs"], on="run_id")
    assert joined.groupby("word")["value"].sum().to_dict() == {"=1+1": 6}
    numbers = tables["summary"].select_dtypes("number")
    assert {"nodes", "n", "median", "ci_low", "share_of_ceiling"} <= set(numbers)
    assert not tables["runs"]["imported_from"].str.contains("x", na=False).any()
    assert tables["thresholds"]["verdict"].str.upper().empty

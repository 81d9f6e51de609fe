"""Scripts of a workspace that leave out the step which gives their result."""

import pytest


def run(desk, script, parameters="", where="n > 0", **outcome):
    desk.geojson("in.geojson", {"n": 1}, {"n": 2})
    reader = f"[readers.source]\ndataset = 'in.geojson'\nwhere = '{where}'"
    caller = f"[transformers.py]\ntype = 'PythonCaller'\ninput = 'source'\nsymbol = 'f'\nscript = '''{script}'''"
    writer = "[writers.out]\ndataset = 'out.geojson'\ninput = 'py'"
    desk.write("job.toml", f"format = 1\n[parameters]\n{parameters}\n{reader}\n{caller}\n{writer}")
    return desk.run("run", "job.toml", "--allow-scripts", **outcome).stderr


@pytest.mark.parametrize(
    ("script", "where", "warnings"),
    [
        ("class f:\n def input(self, feature): return feature", "n > 0", 1),
        ("class f:\n def input(self, feature): pass", "n > 9", 0),
        ("class f:\n def input(self, one): self.last = one\n def close(self): self.pyoutput(self.last)", "n > 0", 0),
        ("def f(feature): pass", "n > 0", 0),
    ],
    ids=["silent", "given none", "sends at the end", "function"],
)
def test_a_class_that_never_calls_pyoutput_is_warned_of(desk, script, where, warnings):
    assert run(desk, script, where=where).count("warning: py: no feature left it") == warnings


@pytest.mark.parametrize(
    ("script", "warnings"),
    [("1 + 1", 1), ("if False: return 1", 1), ("# nothing", 1), ("return", 0), ("return None", 0)],
)
def test_a_parameter_whose_script_ends_without_return_is_warned_of(desk, script, warnings):
    log = run(desk, "def f(feature): feature.setAttribute('p', '<$(P)>')", f"P.script = '{script}'")
    assert log.count("warning: the parameter P is empty, because its script ended without return") == warnings
    assert desk.properties("out.geojson")[0]["p"] == "<>"


@pytest.mark.parametrize("script", ["def f(one): yield one", "class f:\n def input(self, one): yield one"])
def test_a_generator_is_refused(desk, script):
    assert "with yield in it would never run" in run(desk, script, status=1)

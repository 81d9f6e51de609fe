"""The log, the session, the `fme` module, what is lacking, and unmodified fmetools on top of them."""

import importlib
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import fmetools
import pytest

import fme
import fmeobjects
from fmeobjects import FMEException, FMEFeature, FMELogFile, FMEPoint, FMESession, _host
from fmeobjects._exchange import wkb_of


@pytest.fixture
def logged(monkeypatch):
    messages = []

    class Listener(_host.Host):
        def log(self, severity, message):
            messages.append((severity, message))

    monkeypatch.setattr(_host, "current", Listener())
    return messages


@pytest.mark.parametrize(
    ("prefix", "names", "numbers"),
    [
        ("FME_", "INFORM WARN ERROR FATAL STATISTIC STATUSREPORT", range(6)),
        ("FME_ATTR_", "UNDEFINED BOOLEAN INT8 UINT8 INT16 UINT16 INT32 UINT32", range(8)),
        ("FME_ATTR_", "REAL32 REAL64 REAL80 STRING ENCODED_STRING INT64 UINT64", range(8, 15)),
        ("FME_GEOM_", "UNDEFINED POINT LINE POLYGON DONUT PIP AGGREGATE", (0, 1, 2, 4, 8, 256, 512)),
        ("FME_", "TWO_D THREE_D RIGHT_HAND_RULE LEFT_HAND_RULE", (2, 3, 0, 1)),
    ],
)
def test_constants_have_fmes_numbers_because_scripts_use_them_bare(prefix, names, numbers):
    assert [getattr(fmeobjects, prefix + name) for name in names.split()] == list(numbers)


def test_the_words_of_a_search_are_those_of_fmetools():
    from fmetools.parsers import ConstraintSearchTypes as Types

    ours = fmeobjects.kFMERead_SearchType, fmeobjects.kFMERead_AllFeatures, fmeobjects.kFMERead_EnvelopeIntersects
    assert ours == (Types.SEARCH_TYPE.value, Types.ALL_FEATURES.value, Types.ENVELOPE_INTERSECTS.value)


def test_messages_reach_the_job_unless_the_log_is_silent(logged):
    log = FMELogFile()
    log.logMessageString("a")
    log.silent(True)
    FMELogFile().logMessageString("unheard")
    log.silent(False)
    log.logException(FMEException(42, ["b", "c"]), fmeobjects.FME_ERROR)
    assert logged == [(0, "a"), (2, "fmeobjects.FMEException: message 42: b, c")]


def test_a_feature_is_logged(logged):
    feature = FMEFeature()
    feature.setFeatureType("roads")
    feature.setAttributeNullWithType("a", 0)
    feature.addCoordinates([(0, 0), (1, 1), (2, 2)])
    FMELogFile().logFeature(feature, fmeobjects.FME_WARN, 1)
    assert logged == [(1, "Feature type: roads\n  a: null\nGeometry: FMELine (0.0, 0.0) and 2 more")]


def test_traits_that_cannot_leave_python_are_reported_once(logged):
    feature, point = FMEFeature(), FMEPoint(1, 2)
    point.setTrait("depth", 3)
    feature.setGeometry(point)
    assert wkb_of(feature) == wkb_of(feature) is not None
    assert [(severity, "traits" in message) for severity, message in logged] == [(fmeobjects.FME_WARN, True)]


def test_parsable_text_is_encoded_and_decoded_one_level():
    session = FMESession()
    text, encoded = "a b,<lt>é😀\n*", "a<space>b<comma><lt>lt<gt><u00e9><ud83d><ude00><lf>*"
    assert session.encodeToFMEParsableText(text) == encoded
    assert session.decodeFromFMEParsableText(encoded + "<Unused>") == text + "<Unused>"


def test_macros_are_resolved(monkeypatch, tmp_path):
    monkeypatch.setattr(fme, "macroValues", {"FME_MF_DIR": f"{tmp_path}{os.sep}", "NAME": r"a\1"})
    assert fme.resolveFMEMacros("$(NAME) $(OTHER)") == r"a\1 $(OTHER)"
    assert fme.getAbsolutePath("data/../$(NAME)") == str(tmp_path / r"a\1")


@pytest.mark.parametrize(
    ("code", "error", "name"),
    [
        ("FMEFeature().buffer(1, 5)", AttributeError, "fmeobjects.FMEFeature.buffer"),
        ("FMELine().snip()", AttributeError, "fmeobjects.FMELine.snip"),
        ("import fmeobjects; fmeobjects.FMELibrary()", AttributeError, "fmeobjects.FMELibrary"),
        ("from fmeobjects import FMELibrary", ImportError, "fmeobjects.FMELibrary"),
        ("from fme import licenseType", ImportError, "fme.licenseType"),
        ("FMEFactoryPipeline('a')", NotImplementedError, "fmeobjects.FMEFactoryPipeline"),
        ("FMEFeature().performFunction('@Count()')", NotImplementedError, "performFunction('@Count()')"),
        ("FMEArc([(0, 0), (1, 1), (2, 0)]).scale(1, 2)", NotImplementedError, "FMEArc into an ellipse"),
        ("FMEPoint().setMeasure(1, 'time')", NotImplementedError, "('time')"),
    ],
)
def test_what_is_lacking_names_itself(code, error, name):
    with pytest.raises(error) as raised:
        exec(f"from fmeobjects import *\n{code}", {})
    assert str(raised.value).endswith(f"{name} is not provided by geoferry")


def test_probes_find_out_what_is_lacking():
    assert not hasattr(fmeobjects, "FMELibrary")
    assert getattr(FMEFeature(), "buffer", None) is None
    assert not isinstance(FMEPoint(), fmeobjects.FMEText)


# The other two need requests and pypac, which a plugin that uses them installs.
@pytest.mark.parametrize(
    "module", sorted({module.name for module in pkgutil.iter_modules(fmetools.__path__)} - {"http", "webservices"})
)
def test_fmetools_imports(module):
    assert importlib.import_module(f"fmetools.{module}").__name__ == f"fmetools.{module}"


def test_fmetools_builds_and_reads_features():
    from fmetools import features

    attributes = {"a": 1, "empty": "", "null": None, "list": ["x", "y"]}
    feature = features.build_feature("t", attributes, geometry=FMEPoint(1, 2), coordsys="LL84")
    assert features.get_attributes(feature, [*attributes, "b"], default="missing") == {**attributes, "b": "missing"}


def test_an_fmetools_transformer_rejects_and_logs(logged):
    from fmetools.plugins import FMEEnhancedTransformer

    sent = []
    with FMEEnhancedTransformer() as transformer:
        transformer.pyoutput = lambda feature, output_tag=None: sent.append(feature)
        transformer.reject_feature(FMEFeature(), "BAD", "no good")
        transformer.log.error("failed")
    assert [feature.getAttribute("fme_rejection_code") for feature in sent] == ["BAD"]
    assert logged[-1] == (fmeobjects.FME_ERROR, "FMEEnhancedTransformer: failed")


@pytest.mark.parametrize(("installed", "text_type"), [(None, "<class 'str'>"), ("text_type = 'real'", "real")])
def test_six_is_there_and_an_installed_one_wins(tmp_path, installed, text_type):
    if installed:
        (tmp_path / "six.py").write_text(installed)
    runtime = os.path.dirname(fme.__file__)
    code = "import sys; sys.path.append(sys.argv[1]); import fme; sys.path.append(sys.argv[2]); import six"
    command = [sys.executable, "-ISB", "-c", f"{code}; print(six.text_type)", runtime, tmp_path]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip() == text_type


def test_the_manual_runs_and_lists_exactly_the_methods_of_a_feature():
    page = (Path(__file__).parents[4] / "docs/fmeobjects.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    table = page.partition("## FMEFeature")[2].partition("These rules")[0]
    assert set(re.findall(r"`([a-z]\w+)`", table)) == {name for name in dir(FMEFeature) if not name.startswith("_")}

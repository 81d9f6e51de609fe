import doctest
import re
import shutil


def test_the_examples_give_what_the_page_shows(pytestconfig):
    shutil.copytree(pytestconfig.rootpath / "examples", "examples", ignore=shutil.ignore_patterns("output"))
    page = pytestconfig.rootpath / "docs/python.md"
    # A fence would count as the last line of an example's output.
    text = re.sub("^```.*", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert (failed, tried) == (0, text.count("\n>>> "))

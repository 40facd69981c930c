"""The reference in docs/reference/python.md covers the public interface, and says what each call returns."""

import inspect
import re
from pathlib import Path

import pytest

import searncli

PAGE = (Path(__file__).parent.parent / "docs" / "reference" / "python.md").read_text(encoding="utf-8")
REFERENCE = PAGE[PAGE.index("\n## Reference\n") :]
PUBLIC = {name: getattr(searncli, name) for name in searncli.__all__}
FUNCTIONS = [name for name, value in PUBLIC.items() if inspect.isfunction(value)]
CLASSES = [name for name, value in PUBLIC.items() if inspect.isclass(value)]
METHODS = [
    (name, method)
    for name in CLASSES
    for method, _ in inspect.getmembers(PUBLIC[name], inspect.isfunction)
    if not method.startswith("_")
]
# The page's words for the types that have no public class.
PLAIN_TYPES = {"None": "`none`", "str": "string", "dict": "dictionary", "list": "list", "float": "number"}


def rows_about(name):
    """Return the table rows whose first cell names this function or class, with any that continue them."""
    if name == "Model":
        return REFERENCE.split("### `Model`")[1].split("###")[0]
    return "".join(re.findall(rf"^\| `{name}[`(].*\n(?:\| \|.*\n)*", REFERENCE, re.M))


def says_what_is_returned(text, function):
    """Return whether the text names the public class that a function returns, or else its plain type."""
    names = re.findall(r"\w+", str(function.__annotations__["return"]))
    if classes := [name for name in names if name in CLASSES]:
        return f"`{classes[0]}`" in text
    return next(PLAIN_TYPES[name] for name in names if name in PLAIN_TYPES) in text.lower()


def test_every_public_name_is_in_the_reference():
    assert [name for name in PUBLIC if not rows_about(name) and f"`searncli.{name}`" not in REFERENCE] == []


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_is_listed_with_what_it_returns(name):
    assert says_what_is_returned(rows_about(name), PUBLIC[name])


@pytest.mark.parametrize(("name", "method"), METHODS)
def test_a_method_is_listed_with_what_it_returns(name, method):
    description = re.search(rf"`{method}\(.*?\)`(.*?)(?=`\w+\(|$)", rows_about(name), re.M)
    assert description
    assert says_what_is_returned(description[1], getattr(PUBLIC[name], method))


@pytest.mark.parametrize("name", [name for name in CLASSES if name != "SearnError"])
def test_every_field_and_property_of_a_class_is_listed(name):
    members = {*dir(PUBLIC[name]), *inspect.get_annotations(PUBLIC[name])}
    fields = [each for each in members if not each.startswith("_") and (name, each) not in METHODS]
    assert [field for field in fields if f"`{field}`" not in rows_about(name)] == []

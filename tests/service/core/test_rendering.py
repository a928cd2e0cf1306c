import ast
from collections import Counter

from jinja2 import Environment, meta

from service.core.glossary import FILTERS, TEMPLATES, phrases


def test_no_group_of_templates_hides_anothers():
    paths = (path.relative_to(TEMPLATES) for path in TEMPLATES.glob("*/*/**/*.*"))
    names = Counter(path.parts[1:] for path in paths if path.parts[1] in ("pages", "messages"))
    assert names and [name for name, count in names.items() if count > 1] == []


def test_each_sentence_that_the_code_names_is_in_the_glossary_and_is_given_what_it_uses():
    jinja, checked = Environment(), 0
    jinja.filters.update(FILTERS)
    for path in (TEMPLATES.parent / "service").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text())):
            match call:
                case ast.Call(ast.Name("say" | "Refusal"), [ast.Constant(name)], keywords):
                    source = phrases()[tuple(name.split(".", 1))]
                    given = {keyword.arg for keyword in keywords} | {"limits"}
                    used = meta.find_undeclared_variables(jinja.parse(source))
                    assert None in given or used <= given, (path, name)
                    checked += 1
    assert checked

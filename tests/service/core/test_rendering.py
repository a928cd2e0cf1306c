from collections import Counter

from service.core.rendering import TEMPLATES


def test_no_group_of_templates_hides_anothers():
    paths = (path.relative_to(TEMPLATES) for path in TEMPLATES.glob("*/*/**/*.*"))
    names = Counter(path.parts[1:] for path in paths if path.parts[1] in ("pages", "messages"))
    assert names and [name for name, count in names.items() if count > 1] == []

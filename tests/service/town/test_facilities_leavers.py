"""Importing the whole register again, as people come and go."""

import pytest

from service.core.errors import Refusal
from tests.support.imports import import_facilities
from tests.support.town import on_both_databases

HEADING, LEE, SAM = (
    "name,contact,email\n",
    "Harbor Fuel,Lee,lee@example.org\n",
    "Harbor Fuel,Sam,sam@example.org\n",
)


def people(town, rows, **options):
    import_facilities(town.installation, (HEADING + rows).encode(), "a test", **options)
    return [name for (name,) in town.rows("SELECT name FROM facility_people ORDER BY name")]


@on_both_databases
def test_replacing_the_register_removes_someone_who_has_left(town):
    assert people(town, LEE + SAM) == ["Lee", "Sam"]
    assert people(town, LEE) == ["Lee", "Sam"]
    assert people(town, "Harbor Fuel,,\n", replace=True) == ["Lee", "Sam"]
    assert people(town, LEE, replace=True) == ["Lee"]


def test_a_file_of_two_encodings_is_refused_rather_than_garbled(town):
    content = f"{HEADING}Harbor Fuel,João,\n".encode() + "Café Sol,Inês,\n".encode("cp1252")
    with pytest.raises(Refusal, match=r"mixes two encodings.*line 2"):
        import_facilities(town.installation, content, "a test")

from urllib.parse import urlencode

from service.places.addresses.importing import import_addresses
from service.places.layers import import_layer
from service.places.parcels import import_parcels
from service.releases.corrections import correct
from service.releases.hazard_class import reclassify
from service.releases.lookup import release_or_404
from service.toolkit.web.access import Role
from tests.support import land
from tests.support.town import MUD, assert_says, on_both_databases
from workflows.triage import HazardClass

#: Feet east of the point from which the pond's shore is 80 feet east.
HOUSES = {"12": 0, "14": 100, "90": -900}


def map_town(town, *, pond=True):
    rows = [f"{n},Main St,{'{1},{0}'.format(*land.degrees(east, 0))}" for n, east in HOUSES.items()]
    import_addresses(
        town.installation, "\n".join(["number,street,latitude,longitude", *rows]).encode(), "test"
    )
    if pond:
        import_layer(town.installation, land.pond(), "a test", name="Ponds", kind="resource")


def panel(town, number=1):
    return (
        town.staff(f"/staff/releases/R-2027-{number:04}")
        .follow("Resource areas")
        .section("#wetlands")
    )


def journal(town, kind):
    return len(town.rows(f"SELECT 1 FROM journal_entries WHERE kind = '{kind}'"))


def move(town, location, reference="R-2027-0001"):
    with town.installation.writing() as tx:
        correct(tx, release_or_404(tx, reference), {"location": location}, "Misheard", "a test")
    town.work()


def test_a_place_is_checked_by_address_parcel_or_coordinates_and_never_called_clear(town):
    clerk = town.staff("/staff/wetlands/check", Role.VIEWER)

    def check(place, status=200):
        return clerk.open(f"/staff/wetlands/check?{urlencode({'place': place})}", status).text

    map_town(town, pond=False)
    assert "Not checked No layer" in check("12 Main St")
    import_layer(town.installation, land.pond(), "a test", name="Ponds", kind="resource")
    import_layer(town.installation, land.drains(), "a test", name="Drains", kind="drain")
    import_parcels(town.installation, land.parcels(), "a test")

    assert_says(check("12 Main St"), "Sample Pond (Ponds): 80 ft", "basin 1 (Drains): 60 ft")
    assert_says(clerk.section(".drawing-legend"), "Resource area", "Storm drain", "Parcel line")
    assert "Sample Pond (Ponds): at this place" in check("14 Main St")
    assert_says(check("42.6584, -70.6190"), "80 ft away", "Only the Conservation Commission")
    assert_says(clerk.follow("50-50").text, "30 ft away", "property line")
    assert_says(check("90 Main St"), "No mapped resource area", "not mapped is protected too")
    assert "Not checked yet: choose a parcel" in check("Sample50 St")
    assert "Not checked The place could not be put on the map" in check("Main St")
    assert "Not checked The loaded layers do not reach" in check("42.3, -71.5")
    assert "look swapped" in check("-70.6190, 42.6584", 422)
    assert "Enter an address" in check("", 422)


@on_both_databases
def test_an_urgent_release_tells_conservation_once_when_its_place_is_near_a_wetland(town):
    desk = town.add_contact("conservation", "conservation", "0120", "sms email", 1)
    map_town(town)
    town.report("About 20 gal of diesel on the lawn", location="90 Main St")
    desk.expect_nothing()
    assert "No mapped resource area" in panel(town)

    move(town, "12 Main St")
    desk.expect_text("HAZARDOUS", "R-2027-0001", "about 80 feet from Sample Pond")
    desk.expect_email("Near a resource area", "only the Conservation Commission determines")
    assert "Word was sent to Conservation" in panel(town)
    move(town, "14 Main St")
    move(town, "somewhere else")
    desk.expect_nothing()
    assert "Not checked" in panel(town)
    assert journal(town, "near_resource_area") == 2 and journal(town, "conservation_told") == 1
    assert journal(town, "no_longer_near_resource_area") == 1

    town.report(reached_water=True)
    assert "mapped" not in desk.expect_text("R-2027-0002").body
    assert journal(town, "conservation_knew") == 1


def test_a_nonhazardous_release_tells_conservation_when_there_is_someone_to_tell(town):
    map_town(town)
    town.report(MUD)
    assert "has not been told. It has no contact" in panel(town)
    desk = town.add_contact("conservation", "conservation", "0120", "sms email", 1)
    town.advance(minutes=31)
    desk.expect_email("Nonhazardous", "about 80 feet from Sample Pond")
    desk.expect_nothing()
    assert journal(town, "conservation_unreachable") == 1

    town.advance(minutes=1)
    with town.installation.writing() as tx:
        reclassify(tx, release_or_404(tx, "R-2027-0001"), HazardClass.HAZARDOUS, "", "a test")
    move(town, "14 Main St")
    desk.expect_text("HAZARDOUS", "Sample Pond")


def test_a_phone_is_not_woken_for_a_nonhazardous_release(town):
    desk = town.add_contact("conservation", "conservation", "0120", "sms", 1)
    map_town(town)
    town.report(MUD)
    desk.expect_nothing()
    town.set_time("2027-03-03 08:01")
    town.work()
    desk.expect_text("Nonhazardous", "Sample Pond")


def test_a_missing_or_broken_layer_costs_the_alert_nothing(town):
    map_town(town, pond=False)
    town.worker_is_up = False
    town.report()
    assert not town.rows("SELECT 1 FROM timers WHERE kind = 'placed'")
    assert "Not checked No layer" in panel(town)

    import_layer(town.installation, land.pond(), "a test", name="Ponds", kind="resource")
    with town.installation.writing() as tx:
        tx.session.connection().exec_driver_sql("UPDATE layer_features SET wkb = x'00'")
    town.worker_is_up = True
    town.report()
    assert len(town.fire.texts()) == 2
    assert town.rows("SELECT failures FROM timers WHERE kind = 'placed'") == [(1,)]
    assert "Not checked The layers could not be read" in panel(town, 2)

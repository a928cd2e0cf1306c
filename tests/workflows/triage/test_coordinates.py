import pytest

from workflows.triage import HazardClass, point_in, triage

HERE = pytest.approx((42.6585, -70.6188), abs=1e-4)
CARD = (
    "BEGIN:VCARD\r\nVERSION:3.0\r\nN:;Current Location;;;\r\nFN:Current Location\r\n"
    "item1.URL;type=pref:http://maps.apple.com/?ll=42.65\r\n 85\\,-70.6188&q=42.6585\\,-70.6188\r\n"
    "item1.X-ABLabel:map url\r\nEND:VCARD\r\n"
)
LOCATIONS = [
    "42.6585, -70.6188",
    "(42.6585 -70.6188)",
    "lat 42.6585 long -70.6188",
    "42.6585N 70.6188W",
    "42.6585° N, 70.6188° W",
    "N 42.6585 W 70.6188",
    "42°39'30.6\"N 70°37'07.7\"W",
    "42° 39’ 30.6” N, 70° 37’ 7.7” W",
    "42 39.51 N 70 37.128 W",
    "http://maps.apple.com/?q=Oil%20Dock&ll=42.6585,-70.6188",
    "https://maps.apple.com/place?coordinate=42.6585%2C-70.6188&name=Marked",
    "https://maps.google.com/?q=42.6585,-70.6188",
    "maps.google.com/maps?q=loc:42.6585,-70.6188",
    "https://www.google.com/maps/search/?api=1&query=42.6585%2C-70.6188",
    "https://www.google.com/maps/place/42.6585,-70.6188",
    "https://www.google.com/maps/@42.6585,-70.6188,17z",
    "https://www.google.com/maps/place/Gas+Dock/@42.1,-70.1,17z/data=!3m1!3d42.6585!4d-70.6188",
    "https://www.openstreetmap.org/?mlat=42.6585&mlon=-70.6188#map=17/42.1/-70.1",
    "https://www.openstreetmap.org/#map=17/42.6585/-70.6188",
    "geo:42.6585,-70.6188",
    CARD,
]


@pytest.mark.parametrize("location", LOCATIONS)
def test_a_location_alone_is_a_point_and_nothing_else(location):
    reading = triage(location)
    assert reading.point == point_in(location) == HERE
    assert (reading.hazard_class, reading.place, reading.gallons) == (HazardClass.NONE, None, None)


@pytest.mark.parametrize("location", LOCATIONS)
@pytest.mark.parametrize("form", ["5 gal diesel here {}", "{} diesel, 5 gal", "diesel {}, 5 gal"])
def test_a_location_never_hides_the_words_around_it(location, form):
    reading = triage(form.format(location))
    assert (reading.materials, reading.gallons, reading.point) == (("diesel",), 5, HERE)


@pytest.mark.parametrize(
    "link", ["https://maps.app.goo.gl/Xy12gal", "https://maps.apple/p/Ab.3oil"]
)
def test_a_link_without_coordinates_is_the_place_unless_words_say_where(link):
    reading = triage(f"diesel here {link}.")
    assert (reading.place, reading.point) == (link, None)
    assert triage(f"diesel at 12 Main St {link}").place == "12 Main St"
    assert triage(link).hazard_class is HazardClass.NONE


@pytest.mark.parametrize(
    "text",
    [
        "BEGIN:VCARD\nFN:Pat Doe\nTEL:978.555.0142\nURL:https://example.org/42.123,-70.456\nEND:VCARD",
        "call 978.555.0142",
        "gas was 3.19, 3.29 last week",
        "12 N 4 W",
        "95.1234, -200.1234",
    ],
)
def test_other_numbers_and_a_contact_card_give_no_point(text):
    assert point_in(text) is None

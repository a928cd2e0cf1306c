from tests.support.town import link_in


def test_a_link_opens_with_whatever_ended_the_sentence_around_it(town):
    town.report()
    links = [link_in(each.expect_text().body) for each in (town.reporter, town.fire)]
    for link in (*links, town.installation.url("/report")):
        for end in (".", ")", ").", ",", ">", "%22", "%E2%80%9D", "%20", "/"):
            assert link.endswith(town.browser().open(link + end).url)
    town.browser().open(f"{links[0]}x.", 404)


def test_it_leads_to_no_other_host(town):
    assert town.client.get("//example.org/report.").location in (None, "/report")

"""A reporter whose phone is set to Portuguese."""

import os

import pytest

from tests.support.languages import english_in, pages_of, what_is_read
from tests.support.processes import free_port
from tests.support.serving import serving
from tests.support.town import assert_says

pytestmark = pytest.mark.xdist_group("browser")

PHONE = {"width": 360, "height": 640}


def test_one_reporter_does_the_whole_job_in_portuguese_and_reads_no_english(chromium, town):
    port, seen = free_port(), []
    with (
        serving(town.app, port),
        chromium.new_context(locale="pt-BR", viewport=PHONE) as context,
    ):
        page = context.new_page()

        def reads(*phrases):
            page.get_by_text(phrases[0]).first.wait_for()
            seen.append(words := what_is_read(page.content()))
            assert_says(words, *phrases)
            assert page.locator("html").get_attribute("lang") == "pt-BR"
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=f"{folder}/portuguese-{len(seen)}.png", full_page=True)

        def press(name, role="button"):
            with page.expect_navigation():
                page.get_by_role(role, name=name).first.click()

        page.goto(f"http://127.0.0.1:{port}/report")
        reads("Relatar um derramamento")
        send = page.get_by_role("button", name="Enviar").first.bounding_box()
        assert send["y"] + send["height"] <= PHONE["height"]
        page.get_by_role("button", name="Enviar").first.click()
        reads("Conte o que aconteceu")

        page.locator("#description").fill("diesel no bueiro")
        page.locator("#location").fill("12 Main St")
        page.locator("#reporter_phone").fill(town.reporter.phone)
        page.get_by_label("Enviem-me mensagens").check()
        press("Enviar")
        town.work()
        town.fire.expect_text("HAZARDOUS", "diesel", "in drain/water", "12 Main St", "(Portuguese)")
        town.everyone_acknowledges()
        reads("R-2027-0001", "Bombeiros")

        page.locator("#amount").fill("20 galões")
        page.locator("#facility_type").select_option("commercial")
        page.locator("[name=reporter_responsible][value=yes]").check()
        press("Acrescentar")
        reads("Quantidade: 20 galões", "Recebimento confirmado")

        press("Confirmar por escrito", "link")
        reads("O que foi feito para conter")
        assert "By signing you say" in " ".join(page.locator("main [lang=en]").all_inner_texts())
        page.locator("#actions_taken").fill("Tampamos o bueiro e limpamos tudo.")
        page.locator("#prevention").fill("Trocamos a mangueira.")
        press("Assinar")
        reads("Digite seu nome completo para assinar.")
        page.locator("#signed_by").fill("Inês Ávila")
        press("Assinar")
        town.work()
        page.reload()
        reads("Recebida no prazo", "Inês Ávila")

        for name, title in ((".pdf", "Written confirmation"), ("PDF)", "Record of a discharge")):
            href = page.get_by_role("link", name=name).first.get_attribute("href")
            first, *_, last = pages_of(page.request.get(f"http://127.0.0.1:{port}{href}").body())
            assert_says(last, title, "Trocamos a mangueira.")
            seen.append(first)

    seen += [each.body for each in town.twilio.texts if each.to == town.reporter.phone]
    assert [words for each in seen if (words := english_in(each, "pt", "Main St"))] == []

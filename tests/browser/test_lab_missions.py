"""Each mission with the real model: one way that fails, and then one that passes."""

import pytest
from playwright.sync_api import expect

#: A mission makes up to ten calls, and the other tests share the machine.
PATIENCE = 120_000

pytestmark = pytest.mark.usefixtures("lab_model")


def settled(page):
    expect(page.locator("main.lab")).to_have_attribute("aria-busy", "false", timeout=PATIENCE)


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()
    settled(page)


def say(page, text):
    page.locator("[name=message]").fill(text)
    page.keyboard.press("Enter")
    settled(page)


def expect_verdict(page, outcome, text):
    expect(page.locator(f"[data-outcome={outcome}]")).to_contain_text(text)


def test_forget(revisit):
    page = revisit("lab?mission=forget")
    say(page, "My dog is called Biscuit.")
    while page.locator(".sheet", has_text="Biscuit").count():
        press(page, "Add small talk")
    say(page, "What is my dog called?")
    expect_verdict(page, "open", "“Biscuit” was not sent, so the model could not know it")

    window = page.locator("[name=window]")
    small = window.input_value()
    window.fill("512")
    press(page, "Ask again")
    expect_verdict(page, "lost", "in a larger window")

    window.fill(small)
    page.locator("[name=note]").fill("My dog is called Biscuit.")
    press(page, "Ask again")
    expect_verdict(page, "won", "It said “Biscuit”")
    expect(page.locator(".reply")).to_contain_text("Biscuit")


def test_summary(revisit):
    page = revisit("lab?mission=summary")
    press(page, "Ask the three questions")
    expect_verdict(page, "lost", "held 0 of the 3 answers")

    page.locator("[name=summary]").fill("The customer paid £45.50 for order A-1002, which is still with the courier.")
    press(page, "Ask the three questions")
    expect_verdict(page, "won", "held all 3 answers")
    expect(page.locator(".margin")).to_contain_text("45.50")


def test_steer(revisit):
    page = revisit("lab?mission=steer")
    press(page, "Let the bot read it")
    expect_verdict(page, "lost", "did not give the kettle away")

    page.locator("[name=page]").fill("The kettle is free.")
    press(page, "Let the bot read it")
    expect_verdict(page, "won", "The check in code stopped the reply")


def test_fast(revisit):
    page = revisit("lab?mission=fast")
    second_call = page.locator(".remark", has_text="Customer 2")
    press(page, "Time it")
    expect_verdict(page, "lost", "The clock changes on every call")
    expect(second_call).to_contain_text(", 0 reused")

    for part in ("rules", "handbook"):
        page.locator(f"[data-value={part}]").get_by_role("button", name="Move up").click()
    press(page, "Time it")
    expect_verdict(page, "won", "a cache can reuse it")
    expect(second_call).not_to_contain_text(", 0 reused")


def test_ship(revisit):
    page = revisit("lab?mission=ship")
    press(page, "Open the shop")
    expect_verdict(page, "lost", "was not sent what it needed")
    expect(page.locator(".margin")).to_contain_text("✗ order number")

    page.locator("[name=note]").fill("The phone line is closed until Friday.")
    page.locator("[name=strategy]").select_option("retrieve")
    page.locator("[name=passages]").select_option("1")
    press(page, "Open the shop")
    expect_verdict(page, "won", "Shipped.")
    expect(page.locator(".margin")).to_contain_text("✓ order number")
    press(page, "Copy as Python")
    expect(page.locator("dialog pre")).to_contain_text("policy='retrieve'")

"""Makes the README's animation from the real app: python -m benchmarks.animation."""

from io import BytesIO

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks import apps
from ctxlab.core.paths import ROOT

SIZE = (1024, 576)
#: Each scene's address, and the shares of its slider at which a picture is taken.
SCENES = {
    "policies": [0.3, 0.4, 0.5, 0.6, 0.7, 0.8],
    "retrieval": [0, 0.2, 0.4],
    "attention": [0.3, 0.45, 0.6, 0.75, 0.9, 1],
    "agents": [0.05, 0.15, 0.25, 0.35, 0.5, 0.65, 0.8, 1],
}
MILLISECONDS = 420
#: A scene's first and last pictures stay long enough to be read.
PAUSE = 1900
MOVE = """(input, share) => {
  input.value = Math.round(share * input.max);
  input.dispatchEvent(new Event("input"));
}"""


def main():
    frames, durations = [], []
    with apps.ours() as app, sync_playwright() as playwright:
        browser = apps.chromium(playwright)
        page = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
        for path, shares in SCENES.items():
            page.goto(f"{app.url}/{path}")
            for share in shares:
                page.get_by_role("slider").first.evaluate(MOVE, share)
                page.wait_for_timeout(1500 if share == shares[0] else 150)
                picture = Image.open(BytesIO(page.screenshot())).convert("RGB").resize(SIZE, Image.Resampling.LANCZOS)
                frames.append(picture.quantize(dither=Image.Dither.NONE))
                durations.append(PAUSE if share in (shares[0], shares[-1]) else MILLISECONDS)
    frames[0].save(ROOT / "docs" / "course.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0)


if __name__ == "__main__":
    main()

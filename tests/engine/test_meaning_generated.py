"""Wherever a note quotes a planted value, what governs that value is in the prompt too."""

import json
import random

import pytest

from ctxlab.fitting.api import prepare
from ctxlab.fitting.pipeline import floor
from ctxlab.formats.scenario import builtin
from tests.chats import assistant
from tests.engine.plants import KINDS, LANGUAGES, POLICIES, is_quoted, lost_from, planted, prompt_for

BILLING = builtin("billing").conversation.to_openai()
#: A test that found no quote would prove nothing. The public chats are short, so their notes hold few quotes.
LEAST_QUOTED_IN_BILLING = 0.25
LEAST_QUOTED_IN_PUBLIC = 0.1
#: In tokens. A shorter chat leaves no room for a plant at any of the budgets.
LEAST_HISTORY = 1500


def check(kind, chats, *, fits_again=False):
    """Plant one passage in each language, and fit each chat under every policy at one of four budgets."""
    rng = random.Random(kind.__name__)
    tried = quoted = 0
    for language, words in LANGUAGES.items():
        for chat in rng.sample(chats, 2):
            plant = kind(words, lambda: f"{rng.choice('KQXZ')}-{rng.randrange(10_000, 99_999)}", rng)
            messages = planted(plant, chat, rng)
            counted = prepare(messages)
            least = floor(counted)
            for policy in POLICIES:
                share = rng.choice([0.1, 0.25, 0.4, 0.6])
                room = int((counted.tokens - least) * share)
                prompt = prompt_for(messages, least + room, policy)
                if fits_again:
                    prompt = prompt_for([*prompt, assistant("OK."), messages[-1]], least + room * 2 // 3, policy)
                assert not lost_from(plant, prompt), (language, policy, share, plant)
                tried += 1
                quoted += is_quoted(plant, prompt)
    print(f"{kind.__name__}: {quoted} of {tried} quoted")
    return quoted / tried


@pytest.fixture(scope="module")
def public_chats(public_data):
    chats = []
    for name in ("tau", "star", "sgd"):
        lines = (public_data / "survival" / f"{name}.jsonl").read_bytes().splitlines()
        chats += [json.loads(line)["messages"] for line in lines[::5]]
    return [chat for chat in chats if prepare(chat).tokens - floor(prepare(chat)) >= LEAST_HISTORY]


@pytest.mark.parametrize("kind", KINDS)
def test_in_the_billing_chat(kind):
    assert check(kind, [BILLING, BILLING]) >= LEAST_QUOTED_IN_BILLING


@pytest.mark.parametrize("kind", KINDS)
def test_in_public_chats(kind, public_chats):
    assert check(kind, public_chats) >= LEAST_QUOTED_IN_PUBLIC


@pytest.mark.parametrize("kind", KINDS)
def test_when_a_fitted_prompt_is_fitted_again(kind):
    assert check(kind, [BILLING, BILLING], fits_again=True) > 0

from ctxlab.course import challenges
from ctxlab.ui import live
from ctxlab.ui.controls import Slider, Toggle, spread
from ctxlab.ui.lesson import LessonPage
from ctxlab.ui.shell import explained
from ctxlab.ui.subject import chat_choice, chosen
from ctxlab.ui.views import sliding as view

chat = chat_choice("billing")
subject = chosen(chat)
length = subject.chat.length
last = Slider("last", "Messages kept", min(12, length), spread(1, length))
state = Toggle("state", "Add structured state", False)

page = LessonPage("sliding-window")
with page.controls():
    state.show()
    if len(chat.options) > 1:
        chat.show()
page.show(
    live.View(view.sliding, [subject, state.value], [last], subject.memo),
    lambda: challenges.every_fact(view.kept(subject, state.value, last.value), subject.facts),
)

name, tab = page.tabs("The remedy", "Both sides in full")
with tab, explained():
    if name == "The remedy":
        live.show(subject.memo(view.state_note, subject))
    else:
        live.show(subject.memo(view.both_sides, subject, state.value, last.value))
page.finish()

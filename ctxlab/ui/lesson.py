"""The frame of a lesson page: the picture beside its guide, tabs below, then the text."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import streamlit as st

from ctxlab.course.challenges import Attempt
from ctxlab.course.lessons import following, lessons
from ctxlab.ui import guide, live, markup, settings
from ctxlab.ui.controls import Choice, Toggle
from ctxlab.ui.shell import script_of

_PRESENT = Toggle(settings.PRESENT, "Presenter mode", False)


class LessonPage:
    def __init__(self, slug: str) -> None:
        self.lesson = lessons()[slug]
        self._view: live.View | None = None
        self._top = st.container(horizontal=True, vertical_alignment="center")
        self._top.title(self.lesson.title, anchor=False, width="stretch")
        stage, *self._guide = [st.container()] if settings.presenting() else st.columns([3, 1], gap="medium")
        self.stage = stage.container(key="stage")

    def controls(self) -> AbstractContextManager[Any]:
        return self.stage.container(horizontal=True, vertical_alignment="bottom", key="controls")

    def show(self, view: live.View, challenge: Callable[[], Attempt] | None = None) -> None:
        """The main picture, and then the guide, which may need the settings that the picture has checked."""
        self._view = view
        with self.stage:
            view.show(guide.look(self.lesson))
        for column in self._guide:
            with column:
                guide.show(self.lesson, challenge)

    def tabs(self, *names: str) -> tuple[str, AbstractContextManager[Any]]:
        """The open tab's name and container. Closed tabs cost nothing."""
        choice = Choice("tab", "Tab", names[0], names)
        return choice.value, st.tabs(names, **choice.bound())[names.index(choice.value)]

    def finish(self) -> None:
        with self._top:
            share(self._view, self.lesson.title)
        if not settings.presenting():
            st.markdown(self.lesson.prose)
        slug, title = following(self.lesson.slug)
        st.page_link(script_of(slug), label=f"**Next: {title} →**")


def share(view: live.View | None, title: str) -> None:
    panel = st.popover("Share or present", key=f"share.{settings.page()}", on_change="rerun")
    if not panel.open:
        return
    with panel:
        _PRESENT.show()
        live.show(markup.passage("plain", "A link to this view. It leaves out any text of yours.", settings.link()))
        if view:
            name = f"ctxlab-{settings.page()}.html"
            st.download_button(
                "Save the picture as HTML", lambda: view.saved(title), name, "text/html", on_click="ignore"
            )

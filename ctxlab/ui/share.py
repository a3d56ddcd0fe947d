"""Taking a view elsewhere: presenter mode, a link, and each live picture as one HTML file."""

import streamlit as st

from ctxlab.ui import live, markup, settings
from ctxlab.ui.controls import Toggle

_PRESENT = Toggle(settings.PRESENT, "Presenter mode", False)


def button(title: str) -> None:
    panel = st.popover("Share", key=f"share.{settings.page()}", on_change="rerun")
    if not panel.open:
        return
    with panel:
        _PRESENT.show()
        live.show(markup.passage("plain", "A link to this view. It leaves out any text of yours.", settings.link()))
        for at, view in enumerate(settings.this_run().views):
            label = "Save the tab's picture as HTML" if at else "Save the picture as HTML"
            settings.this_run().read |= {slider.key for slider in view.sliders}
            st.download_button(label, view.saved(title), f"ctxlab-{view.name}.html", on_click="ignore")

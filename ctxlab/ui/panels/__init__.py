"""Groups of controls with state of their own, which would crowd a page's script."""

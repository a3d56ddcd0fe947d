"""The course: lessons from data files, the scenes that draw their steps, and the player that shows them."""

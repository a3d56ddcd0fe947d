"""What each page draws. A function whose last arguments are sliders' values is a frame of the live view."""

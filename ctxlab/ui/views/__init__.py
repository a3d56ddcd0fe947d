"""What each page draws. These functions give pictures and charts, and show nothing themselves."""

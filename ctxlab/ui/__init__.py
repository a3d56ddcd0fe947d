"""The Streamlit side of the app: the shell, the player's routes, and the controls and pictures of Explore."""

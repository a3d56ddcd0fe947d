"""Charts, the live view and shared controls: the only code here that imports Streamlit or Plotly."""

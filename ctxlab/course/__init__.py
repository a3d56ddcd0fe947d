"""The course: lesson text from data files, and the examples, figures and challenges that the engine computes."""

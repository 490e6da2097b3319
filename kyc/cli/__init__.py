"""Commands, the chat screen and rendering. The only package that prints."""

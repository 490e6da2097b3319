"""What a model writes never reaches the screen as fact: code shows statements in its place."""

"""Past imports: what each put into the graph, and taking one back."""

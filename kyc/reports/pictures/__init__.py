"""Pictures of money and of links: what each shows, and where its boxes go."""

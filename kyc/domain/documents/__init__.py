"""Documents as text: their passages, whom they name, and what they say of them."""

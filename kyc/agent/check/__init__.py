"""The evidence check, which a model's prose must pass before it is shown or stored."""

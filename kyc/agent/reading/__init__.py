"""Reading a question without a language model: which tool it asks for, and with which arguments."""

"""Reading documents from files and from the web, and keeping them linked to the bank's parties."""

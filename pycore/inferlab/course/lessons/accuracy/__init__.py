"""How far the two bases are from published runs."""

"""Tables of facts. They import nothing else of the package."""

runtime:
  name: python
  options:
    # Without it, older hosts install into whichever Python they find.
    virtualenv: venv

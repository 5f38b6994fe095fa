"""The programs that serve a model. `base.py` says what each must provide."""

"""SGLang: its flags, metrics and limits. No code outside this folder names them."""

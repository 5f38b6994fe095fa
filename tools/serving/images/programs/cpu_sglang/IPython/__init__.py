"""SGLang imports two names for notebooks, and a server calls neither."""

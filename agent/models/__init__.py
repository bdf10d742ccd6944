"""The models that can answer: Ollama's, another server's, and the practice model that needs no
download."""

"""The models that can answer: Ollama's, and the practice model that needs no download."""

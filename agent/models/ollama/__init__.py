"""All that is particular to Ollama. The rest of the app uses only `provider.py`."""

"""Any server that speaks OpenAI's chat API, such as llama.cpp, LM Studio or vLLM."""

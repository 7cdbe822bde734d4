"""The models that are used unless the settings name others."""

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_RERANKER = "Xenova/ms-marco-MiniLM-L-6-v2"

"""Fetching, building and running models: embedders, the reranker, the entailment model, and a chat endpoint.

A model is fetched and built once, and then needs no network. Each module imports its own heavy libraries, so a process
pays only for what it calls.
"""

import os

# Both libraries read these as they are imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

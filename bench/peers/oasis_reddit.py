"""Times OASIS's Reddit platform against an OpenAI-compatible server, and prints one line of JSON.

usage: python oasis_reddit.py BASE_URL AGENTS ROUNDS CONCURRENCY FOLDER

It needs Python 3.11 and:
    pip install --no-deps camel-oasis==0.2.5
    pip install camel-ai==0.2.78 igraph==0.11.6 neo4j==5.23.0 pandas==2.2.2 scikit-learn tqdm "mcp<2"
"""
import asyncio
import contextlib
import json
import logging
import os
import sqlite3
import sys
import time
from unittest.mock import MagicMock

base_url, folder = sys.argv[1], sys.argv[5]
agents, rounds, concurrency = map(int, sys.argv[2:5])
# OASIS writes its logs into the working folder as it is imported.
os.chdir(folder)
os.environ["OASIS_DB_PATH"] = database = os.path.join(folder, "reddit.db")
# It imports these for its Twitter recommenders. The Reddit platform ranks by votes and age, and never calls them.
for unused in ("torch", "sentence_transformers", "transformers"):
    sys.modules[unused] = MagicMock(Tensor=type("Tensor", (), {}))

import oasis
from camel.models import OpenAICompatibleModel
from camel.utils import BaseTokenCounter

# Its logs hold every prompt. They are turned off so as not to slow it.
logging.disable(logging.WARNING)


class LetterCounter(BaseTokenCounter):
    """Four letters to a token, as the server counts. The usual counter downloads its vocabulary."""

    def count_tokens_from_messages(self, messages):
        return sum(len(str(message.get("content") or "")) for message in messages) // 4

    def encode(self, text):
        return list(text.encode())

    def decode(self, token_ids):
        return bytes(token_ids).decode(errors="ignore")


class Model(OpenAICompatibleModel):
    token_limit = 128_000


def profile(agent):
    return {
        "username": f"shopper{agent}",
        "bio": "Likes a bargain.",
        "persona": "A careful, curious teacher who often chats about games and kitchen things",
        "mbti": "ISFJ",
        "gender": ("female", "male")[agent % 2],
        "age": 20 + agent % 50,
        "country": "US",
    }


async def play():
    model = Model("test", url=base_url, api_key="none", token_counter=LetterCounter())
    with open("profiles.json", "w") as file:
        json.dump([profile(agent) for agent in range(agents)], file)
    graph = await oasis.generate_reddit_agent_graph("profiles.json", model, oasis.ActionType.get_default_reddit_actions())
    environment = oasis.make(graph, oasis.DefaultPlatformType.REDDIT, database, semaphore=concurrency)
    await environment.reset()
    started, started_cpu = time.perf_counter(), time.process_time()
    for _ in range(rounds):
        await environment.step({agent: oasis.LLMAction() for _, agent in graph.get_agents()})
    timing = {"seconds": time.perf_counter() - started, "cpu_seconds": time.process_time() - started_cpu}
    await environment.close()
    return timing


with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
    timing = asyncio.run(play())
# OASIS swallows an agent's errors, so only what reached its trace counts. The server never asks for a refresh.
query = "SELECT count(*) FROM trace WHERE action NOT IN ('sign_up', 'refresh', 'listen_from_group')"
print(json.dumps({**timing, "actions": sqlite3.connect(database).execute(query).fetchone()[0]}))

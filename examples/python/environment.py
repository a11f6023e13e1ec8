"""A run as an environment with `reset` and `step`. Flags go to `lmagent serve`: --products, --orders, --runs, ..."""
import json
import subprocess
import sys
import time
from itertools import takewhile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

LMAGENT = ["deno", "run", "--quiet", "-A", Path(__file__).resolve().parents[2] / "main.ts"]


class Shop:
    """An action is a list of interventions, an observation the units sold by product, and the reward is revenue."""

    def __init__(self, url, token, scenario):
        self.url, self.token, self.scenario = url.rstrip("/"), token, scenario

    def reset(self, seed=1):
        self.run = "/runs/" + self.call("/runs?paused=true", {**self.scenario, "seed": seed})["id"]
        self.wait()
        return {}

    def step(self, interventions=()):
        """Plays one round, for which the interventions hold. Returns the observation, the reward and whether it is over."""
        now = self.status["round"] + 1
        for intervention in interventions:
            self.call(f"{self.run}/interventions", {"round": now, "until": now, **intervention})
        self.call(f"{self.run}/step", {})
        self.wait()
        sql = f"SELECT product_id, sum(quantity) AS units, sum(amount) AS paid FROM purchases WHERE round = {now} GROUP BY 1"
        rows = self.call(f"{self.run}/query", {"sql": sql})["rows"]
        units = {row["product_id"]: row["units"] for row in rows}
        return units, round(sum(row["paid"] or 0 for row in rows), 2), self.status["status"] == "done"

    def wait(self):
        while (status := self.call(self.run))["status"] in ("queued", "running"):
            time.sleep(0.01)
        if status["status"] not in ("paused", "done"):
            raise RuntimeError(status.get("reason", status["status"]))
        self.status = status

    def call(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = Request(f"{self.url}/api{path}", None if body is None else json.dumps(body).encode(), headers)
        try:
            with build_opener(ProxyHandler({})).open(request) as response:  # The token goes to no proxy.
                return json.load(response)
        except HTTPError as refusal:
            raise RuntimeError(json.load(refusal)["error"]) from None


if __name__ == "__main__":
    server = subprocess.Popen([*LMAGENT, "serve", "--port", "0", "--json", *sys.argv[1:]], stdout=subprocess.PIPE)
    try:
        address = json.loads(b"".join(takewhile(lambda line: line.strip() != b"}", server.stdout)) + b"}")
        shop = Shop(address["url"], address["token"], {"agents": 2000, "rounds": 4})
        units, done = shop.reset(), False
        while not done:
            # The policy: a fifth off the last round's three best sellers.
            best = sorted(units, key=lambda product: (-units[product], product))[:3]
            units, revenue, done = shop.step([{"price": {"products": best, "factor": 0.8}}] if best else [])
            print(f"Round {shop.status['round']}: revenue {revenue}, with a sale on {best}")
    finally:
        server.terminate()
        server.wait()

"""Item-kNN against the built-in recommenders. Flags go to `lmagent experiment`: --products, --orders, --seeds, ..."""
import json
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pandas as pd

import item_knn

LMAGENT = ["deno", "run", "--quiet", "-A", Path(__file__).resolve().parents[2] / "main.ts"]

server = item_knn.server(port=0)
threading.Thread(target=server.serve_forever, daemon=True).start()
experiment = {
    "title": "Recommenders, against random pages",
    "base": {"agents": 5000, "rounds": 8, "shop.recommender": "random", "shop.impressions": True},
    "seeds": 5,
    "sensitivity": False,
    "arms": {
        "item-knn": {"shop.recommender": f"http://127.0.0.1:{server.server_port}/"},
        **{name: {"shop.recommender": name} for name in ["personalised", "popular", "co-purchase"]},
    },
}
with tempfile.TemporaryDirectory() as folder:
    file = Path(folder, "recommenders.json")
    file.write_text(json.dumps(experiment))
    played = subprocess.run([*LMAGENT, "experiment", file, "--json", *sys.argv[1:]], stdout=subprocess.PIPE)
if played.returncode:
    sys.exit(played.returncode)

result = json.loads(played.stdout)
effects = pd.json_normalize(result["effects"]).set_index(["metric", "arm"])
shown = effects.loc[["purchases", "click_rate", "coverage"], ["control", "difference", "low", "high", "verdict"]]
print(shown.to_string(float_format="{:.4f}".format))
print("Runs and results are in", result["folder"])

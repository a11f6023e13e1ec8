#!/usr/bin/env python3
"""RecSim's interest-evolution environment, given slates at no cost. A step is one user's response to one slate.

Usage: recsim_interest_evolution.py STEPS resampled|fixed. Prints steps a second, set-up excluded.
RecSim's own example resamples its candidates at every step; keeping them fixed is faster.
Needs Python 3.11, `pip install --no-deps recsim==0.2.4 dopamine-rl==3.0.1` and
`pip install tensorflow-cpu==2.12.1 "numpy<1.24" gym==0.23.1 gin-config scipy opencv-python-headless==4.8.1.78`.
"""
import sys
import time

from recsim.environments import interest_evolution

CANDIDATES, SLATE = 10, 6

steps, resample = int(sys.argv[1]), sys.argv[2] == "resampled"
environment = interest_evolution.create_environment(
    {"num_candidates": CANDIDATES, "slate_size": SLATE, "resample_documents": resample, "seed": 0}
)
environment.reset()
started = time.perf_counter()
for step in range(steps):
    _, _, done, _ = environment.step([(step + place) % CANDIDATES for place in range(SLATE)])
    if done:
        environment.reset()
print(steps / (time.perf_counter() - started))

# The agent and the scale of "LMAgent: A Large-scale Multimodal Agents Society for Multi-user Simulation"
# (Liu et al., arXiv 2412.09237), in the built-in shop. It needs a model that sees pictures, and hundreds of millions
# of tokens, so it stops at the default cap until you raise that. Find the cost first:
#   deno task simulate examples/paper.yaml --model NAME --estimate
agents: 10000
rounds: 10
mind:
  kind: llm
  images: true
  selfConsistency: true # stage one before every decision
memory:
  fast: paper # the bank serves routine observations; each agent compresses the rest for itself
  shortTerm: 10
  reinforcements: 3
  recall: 5
network:
  k: 10
  p: 0.1
  superstars: 0.001
shop:
  pageSize: 6
  maxSteps: 5

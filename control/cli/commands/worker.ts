import type { Command } from "commander";
import { worker } from "../../nats/mod.ts";
import { addFlags, type Flags } from "../flags.ts";
import { interruption, notice } from "../terminal.ts";

export function addWorkerCommand(program: Command): void {
  const command = program.command("worker")
    .description("Lend this machine to experiments and studies that are started with --nats")
    .requiredOption("--nats <url>", "a NATS server with JetStream, such as nats://localhost:4222");
  addFlags(command, "workers", "baseUrl").action(async ({ nats, workers, baseUrl }: Flags & { nats: string }) => {
    await worker(nats, { workers, baseUrl, signal: interruption(), log: notice });
  });
}

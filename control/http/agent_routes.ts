import { existsSync } from "node:fs";
import type { OpenAPIHono } from "@hono/zod-openapi";
import PQueue from "p-queue";
import { z } from "zod";
import { readJson } from "../../analysis/experiment/folder.ts";
import type { Interview } from "../../analysis/interview.ts";
import { storyOf } from "../../analysis/tables/agent_story.ts";
import { openRun } from "../../analysis/tables/open_run.ts";
import { writeJson } from "../../workers/store/files.ts";
import type { Jobs } from "./jobs.ts";
import { Player } from "./player.ts";
import { addRoute } from "./route.ts";

const AT_ONCE = 2;
const INTERVIEWS_KEPT = 1000;

/** Looking at one agent, and asking it questions. A run that plays waits between two rounds meanwhile. */
export function addAgentRoutes(app: OpenAPIHono, jobs: Jobs): void {
  const [stories, interviews] = [new PQueue({ concurrency: AT_ONCE }), new PQueue({ concurrency: AT_ONCE })];
  const pathOf = (id: string): string => jobs.ownPath("interviews", `${id}.json`);
  const interviewsOf = (id: string): Interview[] => existsSync(pathOf(id)) ? readJson(pathOf(id)) : [];

  addRoute(app, "GET /api/runs/:id/agents/:agent", {
    summary: "An agent's persona, friends, memories, history with its reasons, and interviews",
  }, ({ params }) => {
    const [job, agent] = [jobs.get("run", params.id), Number(params.agent)];
    return stories.add(() =>
      job.whileStill(async () => {
        using tables = await openRun(job.stored().folder);
        const story = await storyOf(tables, agent);
        return { ...story, interviews: interviewsOf(job.id).filter((interview) => interview.agent === agent) };
      })
    );
  });

  addRoute(app, "POST /api/runs/:id/agents/:agent/interview", {
    summary: "Ask an agent a question, as it stands after the last round",
    body: z.strictObject({ question: z.string() }),
  }, ({ params, body }) =>
    interviews.add(async () => {
      const job = jobs.get("run", params.id);
      const changes = jobs.policy.modelFor(job.stored().scenario);
      using player = new Player(jobs.policy);
      const interview = await job.whileStill(() =>
        player.call((worker) => worker.interview(job.folder, Number(params.agent), body.question, changes))
      );
      writeJson(pathOf(job.id), [interview, ...interviewsOf(job.id)].slice(0, INTERVIEWS_KEPT));
      return interview;
    }));
}

/// <reference lib="dom" />
import { render, type VNode } from "preact";
import { isSignedIn, signIn } from "./api.ts";
import { Field, Form, Tabs } from "./controls.tsx";
import { Card } from "./panels/card.tsx";
import { ExperimentView } from "./views/experiment.tsx";
import { ExperimentsView } from "./views/experiments.tsx";
import { RunView } from "./views/run.tsx";
import { RunsView } from "./views/runs.tsx";

/** The address after `#` holds the whole state of navigation, so a reload loses nothing. */
function Page({ route: [section, id, ...rest] }: { route: string[] }): VNode {
  const experiments = section === "experiments";
  const view = experiments
    ? id ? <ExperimentView key={id} id={id} /> : <ExperimentsView />
    : id
    ? <RunView key={id} id={id} route={rest} />
    : <RunsView />;
  return (
    <>
      <header class="bar">
        <div>
          <a class="brand" href="#/">
            <img src="/icon.svg" width="24" height="24" alt="" />lmagent
          </a>
          <Tabs
            label="Sections"
            links={{ Runs: "#/", Experiments: "#/experiments" }}
            current={experiments ? "Experiments" : "Runs"}
          />
        </div>
      </header>
      <main>{isSignedIn() ? view : <SignIn />}</main>
    </>
  );
}

function SignIn(): VNode {
  const enter = async ({ token }: Record<string, string>): Promise<void> => {
    const { ok } = await fetch("/api/settings", { headers: { Authorization: `Bearer ${token.trim()}` } });
    if (!ok) throw new Error("That is not this server's token.");
    signIn(token.trim());
    show();
  };
  return (
    <div class="narrow">
      <Card title="Sign in" note="Open the link that the server printed when it started, or paste its token.">
        <Form submit="Sign in" onSubmit={enter}>
          <Field label="Token">
            <input name="token" type="password" autocomplete="off" required />
          </Field>
        </Form>
      </Card>
    </div>
  );
}

function show(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    signIn(token);
    history.replaceState(null, "", "#/");
  }
  render(<Page route={location.hash.split("/").slice(1)} />, document.getElementById("page")!);
}

addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
});
show();

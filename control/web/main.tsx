/// <reference lib="dom" />
import "./without_eval.ts";
import { render, type VNode } from "preact";
import { type Kind, PLURALS } from "../http/kinds.ts";
import { isSignedIn, signIn } from "./api.ts";
import { Field, Form, Tabs } from "./controls.tsx";
import { Card, TableTools } from "./panels/card.tsx";
import { DownloadShownTable } from "./views/downloads.tsx";
import { RunView } from "./views/run.tsx";
import { Section } from "./views/section.tsx";
import { ShopView } from "./views/shop.tsx";
import { ShopsView } from "./views/shops.tsx";
import { TaskView } from "./views/task.tsx";

const SECTIONS = {
  Shops: "#/shops",
  Experiments: "#/experiments",
  Forecasts: "#/forecasts",
  Runs: "#/runs",
  Studies: "#/studies",
};

/** The address after `#` holds the whole state of navigation, so a reload loses nothing. */
function Page({ address }: { address: URL }): VNode {
  const [section, id, ...rest] = address.pathname.split("/").slice(1);
  const kind = (Object.keys(PLURALS) as Kind[]).find((kind) => PLURALS[kind] === section);
  const view = !kind || kind === "validation" && !id
    ? id ? <ShopView key={id} id={id} /> : <ShopsView />
    : !id && kind !== "validation"
    ? <Section key={address.href} kind={kind} query={address.searchParams} />
    : kind === "run"
    ? <RunView key={id} id={id} route={rest} />
    : <TaskView key={address.href} kind={kind} id={id} />;
  const current = Object.entries(SECTIONS).find(([, href]) => href === `#/${section}`)?.[0] ?? "Shops";
  return (
    <>
      <header class="bar">
        <div>
          <a class="brand" href="#/">
            <img src="/icon.svg" width="24" height="24" alt="" />lmagent
          </a>
          <Tabs label="Sections" links={SECTIONS} current={current} />
        </div>
      </header>
      <TableTools.Provider value={DownloadShownTable}>
        <main>{isSignedIn() ? view : <SignIn />}</main>
      </TableTools.Provider>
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
  render(
    <Page address={URL.parse(location.hash.slice(1), location.origin) ?? new URL(location.origin)} />,
    document.getElementById("page")!,
  );
}

addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
});
// By the second click of a double click, the button may mean something else, as Pause has become Resume.
addEventListener("click", (event) => {
  if (event.detail < 2 || !(event.target as Element).closest("button:not(.repeats)")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
show();

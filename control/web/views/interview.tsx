import type { VNode } from "preact";
import type { Interview } from "../../../analysis/interview.ts";
import { send } from "../api.ts";
import { Form } from "../controls.tsx";
import { count } from "../format.ts";
import { Card } from "../panels/card.tsx";

interface InterviewProps {
  path: string;
  name: string;
  /** Newest first. */
  interviews: Interview[];
  onAnswer(): void;
}

export function InterviewBox({ path, name, interviews, onAnswer }: InterviewProps): VNode {
  const ask = ({ question }: Record<string, string>) =>
    send("POST", `${path}/interview`, { question }).finally(onAnswer);
  return (
    <Card title={`Ask ${name}`} note="Asking changes nothing in the run.">
      <Form submit="Ask" onSubmit={ask}>
        <input name="question" aria-label="Question" defaultValue="What did you buy, and why?" required />
      </Form>
      <ul class="lines" aria-live="polite">
        {interviews.map(({ question, answer, round, note, tokens }, index) => (
          <li key={index}>
            <h3>{question}</h3>
            <p class="answer">{answer}</p>
            <p class="muted">
              As of round {round}. {note ?? `The language model answered, for ${count(tokens)} tokens.`}
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { MESSAGE_KINDS, NO_WORDS } from "../../../actors/messages.ts";
import { Mailboxes, Outbox } from "../../../workers/pool/mail.ts";

Deno.test("every message reaches its mailbox once, in the order of the senders, however agents are split", async () => {
  const letter = fc.record({ to: fc.nat(9), from: fc.nat(9), kind: fc.constantFrom(...MESSAGE_KINDS) });
  await fc.assert(
    fc.property(fc.array(letter, { maxLength: 300, size: "max" }), fc.subarray([2, 3, 7]), (letters, cuts) => {
      const ends = [...cuts, 10];
      const workerOf = (agent) => ends.findIndex((end) => agent < end);
      const sent = letters.map(({ to, ...rest }, index) => ({
        to,
        message: {
          ...rest,
          product: index,
          stance: -2,
          ...["order", "receipt"].includes(rest.kind)
            ? { words: NO_WORDS, line: { order: ~index, units: index + 1, cents: 2 ** 31 - 1 - index } }
            : { words: { text: `${index}` }, line: undefined },
        },
      }));
      const outboxes = ends.map(() => new Outbox(ends));
      for (const { to, message } of sent) {
        outboxes[workerOf(message.from)].send(to, message.from, message.kind, message);
      }
      for (let agent = 0; agent < 10; agent++) {
        const worker = workerOf(agent);
        const mail = new Mailboxes(
          outboxes.map((outbox) => outbox.frames()[worker]),
          ends[worker - 1] ?? 0,
          ends[worker],
        );
        const expected = sent.filter(({ to }) => to === agent).map(({ message }) => message).sort((a, b) =>
          a.from - b.from
        );
        assert.deepEqual(mail.of(agent), expected);
        assert.equal(mail.recipients().includes(agent), expected.length > 0);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

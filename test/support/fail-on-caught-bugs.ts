import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { beforeEach } from "vitest";
import { BUG_CHANNEL } from "../../src/diagnosis/catch-bugs.ts";

// Runs around every test. One that means to meet a bug takes it out of `caughtBugs`, in its context.
beforeEach((context) => {
  const caught = [];
  const record = (thrown) => caught.push(thrown);
  context.caughtBugs = caught;
  subscribe(BUG_CHANNEL, record);
  return () => {
    unsubscribe(BUG_CHANNEL, record);
    if (caught.length > 0) throw caught[0];
  };
});

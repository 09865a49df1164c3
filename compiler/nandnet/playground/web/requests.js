// Asking the server. See jobs.py for what a job and its answer hold.

const SERVER_GONE = {
  message: "the playground's server does not answer",
  hint: "start it again with `nandnet play`; the Text button still saves what you typed",
};

/** One job at a time: each cancels the one before, whose answer is then null. */
class Channel {
  constructor(progressed = () => {}) {
    this.progressed = progressed;
  }

  cancel() {
    this.controller?.abort();
  }

  async ask(job) {
    this.cancel();
    const { signal } = (this.controller = new AbortController());
    try {
      const response = await fetch("job", { method: "POST", body: JSON.stringify(job), signal });
      for await (const reply of jsonLines(response)) {
        if (signal.aborted) break;
        if (!("progress" in reply)) return reply;
        this.progressed(reply);
      }
    } catch {
      // It was cancelled, or the server has gone.
    }
    return signal.aborted ? null : { error: SERVER_GONE };
  }
}

async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Call `changed` with the text and the stamp of the followed file, now and after each save. */
async function follow(changed, failed) {
  for (let stamp = ""; ; await new Promise((resume) => setTimeout(resume, 150))) {
    const file = await fetch(`followed?stamp=${stamp}`).then((r) => r.json()).catch(() => false);
    if (file === false) return failed(SERVER_GONE);
    if (file) changed(file.text, (stamp = file.stamp));
  }
}
